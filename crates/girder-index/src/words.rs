//! Cutting code into the words that search knows.

use std::ops::Range;

use girder_model::{DefFlags, DefKey, DefKind, Definition, Outline};
use rustc_hash::FxHashMap;

/// BM25 gains little from more repeats of a word, and every one costs time and space.
const MAX_REPEATS: u8 = 2;
/// Longer words in a body are data: hashes, keys and encoded blobs.
const MAX_WORD_BYTES: usize = 32;

/// The lower-cased words of identifiers or prose: `parseHTTPHeader_v2` gives `parse`, `http`, `header`, `v2`.
pub fn split_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for_each_word(text, |word| words.push(word.to_lowercase()));
    words
}

fn for_each_word<'a>(text: &'a str, mut visit: impl FnMut(&'a str)) {
    let mut start = None;
    let mut after_capital = false;
    for (offset, letter) in text.char_indices() {
        if !letter.is_alphanumeric() {
            if let Some(start) = start.take() {
                visit(&text[start..offset]);
            }
            continue;
        }
        let is_capital = letter.is_uppercase();
        match start {
            None => start = Some(offset),
            Some(from) if is_capital && (!after_capital || ends_acronym(&text[offset + letter.len_utf8()..])) => {
                visit(&text[from..offset]);
                start = Some(offset);
            }
            Some(_) => {}
        }
        after_capital = is_capital;
    }
    if let Some(start) = start {
        visit(&text[start..]);
    }
}

/// Whether the capital before `rest` starts a word. The `s` of `URLs` is a plural, not a word's second letter.
fn ends_acronym(rest: &str) -> bool {
    let mut letters = rest.chars().take_while(|letter| letter.is_lowercase());
    letters.next().is_some_and(|first| first != 's' || letters.next().is_some())
}

/// One definition as search sees it. Each column is words with spaces between.
#[derive(Default)]
pub(crate) struct SearchRow {
    pub(crate) name: String,
    pub(crate) context: String,
    pub(crate) doc: String,
    pub(crate) body: String,
}

pub(crate) fn search_rows(path: &str, text: &str, outline: &Outline) -> Vec<(DefKey, SearchRow)> {
    let definitions = &outline.definitions;
    // The parts of each definition that are not its own body.
    let mut holes: Vec<Vec<Range<usize>>> = definitions.iter().map(|definition| vec![definition.doc.range()]).collect();
    for definition in definitions.iter().filter(|definition| has_row(definition) && !is_name_only(definition)) {
        if let Some(parent) = definition.parent {
            holes[parent.index()].push(definition.span.range());
        }
    }

    let mut place = String::new();
    for_each_word(path.rsplit_once('.').map_or(path, |(stem, _)| stem), |word| push_word(&mut place, word));
    let mut repeats = FxHashMap::default();
    let mut rows = Vec::new();
    for (definition, mut holes) in definitions.iter().zip(holes).filter(|(definition, _)| has_row(definition)) {
        let mut row = SearchRow::default();
        for_each_word(&definition.name, |word| push_word(&mut row.name, word));
        let owner = definition.qualified.rfind(&definition.name).map_or("", |end| &definition.qualified[..end]);
        for_each_word(owner, |word| push_word(&mut row.context, word));
        row.context.push_str(&place);

        let add = |column: &mut String, repeats: &mut FxHashMap<_, u8>, range: Range<usize>| {
            for_each_word(text.get(range).unwrap_or_default(), |word| {
                if (2..=MAX_WORD_BYTES).contains(&word.len()) {
                    let count = repeats.entry(word).or_default();
                    if *count < MAX_REPEATS {
                        *count += 1;
                        push_word(column, word);
                    }
                }
            });
        };
        forget(&mut repeats);
        add(&mut row.doc, &mut repeats, definition.doc.range());
        if !is_name_only(definition) {
            forget(&mut repeats);
            holes.sort_unstable_by_key(|hole| hole.start);
            let Range { mut start, end } = definition.span.range();
            for hole in holes {
                add(&mut row.body, &mut repeats, start..hole.start.min(end));
                start = start.max(hole.end);
            }
            add(&mut row.body, &mut repeats, start..end);
        }
        rows.push((definition.key, row));
    }
    rows
}

/// Clearing costs as much as the capacity, which one long definition would otherwise make every later one pay.
fn forget(repeats: &mut FxHashMap<&str, u8>) {
    repeats.clear();
    repeats.shrink_to(256);
}

fn has_row(definition: &Definition) -> bool {
    let is_value = matches!(definition.kind, DefKind::Variable | DefKind::Constant | DefKind::Field);
    !(is_value && definition.flags.contains(DefFlags::LOCAL))
}

/// Their text counts towards the type that holds them.
fn is_name_only(definition: &Definition) -> bool {
    matches!(definition.kind, DefKind::Field | DefKind::Variant)
}

fn push_word(column: &mut String, word: &str) {
    // The tokenizer folds the case of ASCII, and of nothing else.
    if word.is_ascii() {
        column.push_str(word)
    } else {
        column.push_str(&word.to_lowercase())
    }
    column.push(' ');
}

/// An FTS5 query in which every word is a quoted string, and so never an operator. None if there are no words.
pub(crate) fn match_expression(words: &[String], all: bool) -> Option<String> {
    let mut words: Vec<_> = words.iter().flat_map(|word| split_words(word)).map(|word| format!("\"{word}\"")).collect();
    words.sort_unstable();
    words.dedup();
    (!words.is_empty()).then(|| words.join(if all { " AND " } else { " OR " }))
}
