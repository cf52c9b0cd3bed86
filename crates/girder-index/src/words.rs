//! Cutting code into the words that search knows.

/// The lower-cased words of identifiers or prose: `parseHTTPHeader_v2` gives `parse`, `http`, `header`, `v2`.
pub fn split_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for_each_word(text, |_, word| words.push(word.to_lowercase()));
    words
}

/// Visits each word with its offset.
pub(crate) fn for_each_word<'a>(text: &'a str, mut visit: impl FnMut(usize, &'a str)) {
    let mut start = None;
    let mut after_capital = false;
    for (offset, letter) in text.char_indices() {
        if !letter.is_alphanumeric() {
            if let Some(start) = start.take() {
                visit(start, &text[start..offset]);
            }
            continue;
        }
        let is_capital = letter.is_uppercase();
        match start {
            None => start = Some(offset),
            Some(from) if is_capital && (!after_capital || ends_acronym(&text[offset + letter.len_utf8()..])) => {
                visit(from, &text[from..offset]);
                start = Some(offset);
            }
            Some(_) => {}
        }
        after_capital = is_capital;
    }
    if let Some(start) = start {
        visit(start, &text[start..]);
    }
}

/// Whether the capital before `rest` starts a word. The `s` of `URLs` is a plural, not a word's second letter.
fn ends_acronym(rest: &str) -> bool {
    let mut letters = rest.chars().take_while(|letter| letter.is_lowercase());
    letters.next().is_some_and(|first| first != 's' || letters.next().is_some())
}
