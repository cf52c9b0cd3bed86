//! How near each definition is to a query. Similarities are counted in standard deviations from the project's mean, as
//! models differ in their range.

use girder_embed::Vector;
use girder_query::NodeId;

use super::Row;

/// For being near each word of a description. The vector of the whole is often ruled by one or two of them.
const EACH_WORD: f64 = 1.5;
/// A method's own text seldom says what its type is for.
const OWNER: f64 = 0.25;
/// For what has the words of the work without doing it: a type, a value, a constructor, a stub or a local function.
const NOT_THE_WORK: f64 = 0.7;

/// Above zero for what is nearer than most. `words` is empty for a topic. None if the vectors are not of one model.
pub(super) fn nearness(rows: &[Row], query: &Vector, words: &[Vector]) -> Option<Vec<(NodeId, f64)>> {
    let whole = deviations(rows, query)?;
    let mut near = whole.clone();
    if !words.is_empty() {
        let share = EACH_WORD / words.len() as f64;
        for word in words {
            near.iter_mut().zip(deviations(rows, word)?).for_each(|(near, to_word)| *near += share * to_word.tanh());
        }
        for (position, (near, Row { subject, .. })) in near.iter_mut().zip(rows).enumerate() {
            *near += OWNER * whole[position.wrapping_add_signed(subject.to_owner)];
            *near *= if subject.does_work { 1.0 } else { NOT_THE_WORK };
        }
    }
    Some(rows.iter().map(|row| row.subject.node).zip(near).collect())
}

fn deviations(rows: &[Row], query: &Vector) -> Option<Vec<f64>> {
    let similarities: Vec<f64> =
        rows.iter().map(|row| query.similarity(&row.vector).map(f64::from)).collect::<Option<_>>()?;
    let mean = similarities.iter().sum::<f64>() / rows.len() as f64;
    let spread = (similarities.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / rows.len() as f64).sqrt();
    Some(similarities.iter().map(|it| (it - mean) / spread.max(f32::EPSILON.into())).collect())
}
