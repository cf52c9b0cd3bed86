//! Stores each site's place as its distance from the one before, which mostly takes one byte.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Link, Site};

pub(crate) trait Placed: Copy + Serialize + DeserializeOwned {
    /// Its line and its offset.
    fn place(&mut self) -> [&mut u32; 2];
}

impl Placed for Site {
    fn place(&mut self) -> [&mut u32; 2] {
        [&mut self.line, &mut self.offset]
    }
}

impl Placed for Link {
    fn place(&mut self) -> [&mut u32; 2] {
        [&mut self.line, &mut self.offset]
    }
}

pub(crate) fn serialize<T: Placed, S: Serializer>(sites: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    let mut last = [0_u32; 2];
    serializer.collect_seq(sites.iter().copied().map(|mut site| {
        for (own, last) in site.place().into_iter().zip(&mut last) {
            (*own, *last) = (own.wrapping_sub(*last), *own);
        }
        site
    }))
}

pub(crate) fn deserialize<'de, T: Placed, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let (mut sites, mut last) = (Vec::<T>::deserialize(deserializer)?, [0_u32; 2]);
    for site in &mut sites {
        for (own, last) in site.place().into_iter().zip(&mut last) {
            *own = own.wrapping_add(*last);
            *last = *own;
        }
    }
    Ok(sites)
}
