//! An estimate of what a text costs a model.

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    Space,
    Break,
    /// Punctuation, and the bytes of whatever is not ASCII.
    Mark,
}

fn class(byte: u8) -> Class {
    match byte {
        b'a'..=b'z' | b'A'..=b'Z' => Class::Letter,
        b'0'..=b'9' => Class::Digit,
        b' ' | b'\t' => Class::Space,
        b'\n' | b'\r' => Class::Break,
        _ => Class::Mark,
    }
}

/// A run's length, in which each capital after the first counts as four: vocabularies have few words in capitals.
fn weight(run: &[u8]) -> usize {
    run.len() + 3 * run.iter().skip(1).filter(|byte| byte.is_ascii_uppercase()).count()
}

/// Splits a text as byte-pair tokenizers do before they merge, and prices each run by its length. Bytes alone would
/// be a third off between deeply indented code and dense code.
pub(crate) fn tokens(text: &str) -> usize {
    let is_one_run = |a: &u8, b: &u8| class(*a) == class(*b) && !(a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let mut runs = text.as_bytes().chunk_by(is_one_run).map(|run| (class(run[0]), weight(run))).peekable();
    let (mut total, mut before) = (0, Class::Break);
    while let Some((this, length)) = runs.next() {
        let after = runs.peek().map(|&(class, _)| class);
        total += match this {
            Class::Letter => length.div_ceil(8),
            Class::Digit => length.div_ceil(3),
            Class::Space => usize::from(length > 1) + usize::from(after == Some(Class::Digit)),
            Class::Break => usize::from(before != Class::Mark),
            Class::Mark if length == 1 && before != Class::Space && after == Some(Class::Letter) => 0,
            Class::Mark => length.div_ceil(2),
        };
        before = this;
    }
    total
}
