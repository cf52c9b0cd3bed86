//! A vector at one byte a dimension.

use crate::{Error, Result};

/// Rounding to a byte moves a cosine by about a thousandth, and takes a quarter of the room.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    scale: f32,
    steps: Box<[i8]>,
}

impl Vector {
    /// With `unit`, its length becomes 1, so that [`Self::similarity`] is the cosine.
    pub(crate) fn new(values: &[f32], unit: bool) -> Result<Self> {
        if values.is_empty() || !values.iter().all(|value| value.is_finite()) {
            return Err(Error::Model("it gave a vector that is empty or not finite".into()));
        }
        let step = values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / f32::from(i8::MAX);
        let steps: Box<[i8]> = values.iter().map(|value| (value / step).round() as i8).collect();
        let scale = if unit { (dot(&steps, &steps).max(1) as f32).sqrt().recip() } else { step };
        Ok(Self { scale, steps })
    }

    /// None if the two differ in dimensions, and so cannot be of one model.
    pub fn similarity(&self, other: &Self) -> Option<f32> {
        (self.steps.len() == other.steps.len())
            .then(|| dot(&self.steps, &other.steps) as f32 * self.scale * other.scale)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.scale.to_le_bytes().into_iter().chain(self.steps.iter().map(|step| step.cast_unsigned())).collect()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (scale, steps) = bytes.split_first_chunk()?;
        Some(Self { scale: f32::from_le_bytes(*scale), steps: steps.iter().map(|step| step.cast_signed()).collect() })
    }
}

fn dot(a: &[i8], b: &[i8]) -> i32 {
    a.iter().zip(b).fold(0, |sum, (&a, &b)| sum.wrapping_add(i32::from(a) * i32::from(b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_is_the_cosine_or_the_dot_product() {
        let similarity = |unit| {
            let [a, b] = [[3.0, -4.0], [8.0, -6.0]].map(|values| Vector::new(&values, unit).unwrap());
            Vector::from_bytes(&a.to_bytes()).unwrap().similarity(&b).unwrap()
        };
        assert!((similarity(true) - 0.96).abs() < 0.005);
        assert!((similarity(false) - 48.0).abs() < 0.25);
        assert!(Vector::new(&[f32::NAN], true).is_err());
    }
}
