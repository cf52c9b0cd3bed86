//! SQL statements, in strings and in scripts.

use girder_model::RegionKinds;

use super::{Code, PatternKind, Patterns};
use crate::Words;

const SHOWN_BYTES: usize = 200;
const VERBS: Words = Words("SELECT INSERT REPLACE MERGE UPDATE DELETE CREATE ALTER DROP TRUNCATE WITH");
const OBJECTS: Words = Words("TABLE INDEX VIEW TRIGGER");
/// What may follow a table. In a sentence, something else does.
const CLAUSES: Words = Words("WHERE JOIN LEFT RIGHT INNER ORDER GROUP LIMIT AS SET VALUES SELECT ADD ON ( , ; )");
/// What may stand between a keyword and its table.
const FILLERS: Words = Words("IF NOT EXISTS ONLY TABLE");

pub(super) fn in_strings(code: &Code, patterns: &mut Patterns) {
    let mut read_to = 0;
    for region in code.regions().iter().filter(|region| region.kinds.contains(RegionKinds::STRING_LITERAL)) {
        let start = region.span.start as usize;
        let opening = code.text.get(region.span.range()).and_then(|it| it.split_once(['"', '\'', '`']));
        let first =
            opening.and_then(|(_, rest)| rest.split(|it: char| !it.is_ascii_alphabetic()).find(|it| it.len() > 1));
        if start >= read_to && first.is_some_and(|first| VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(first))) {
            let joined = code.strings_from(start);
            read_to = joined.end;
            add(start, &joined.literal().unwrap_or_default(), false, patterns);
        }
    }
}

pub(crate) fn in_script(code: &Code, patterns: &mut Patterns) {
    let mut start = 0;
    for statement in code.masked().split_inclusive(';') {
        let begins = start + statement.len() - statement.trim_start().len();
        start += statement.len();
        add(begins, &code.text[begins..start], true, patterns);
    }
}

fn add(offset: usize, statement: &str, is_known: bool, patterns: &mut Patterns) {
    let written = words(statement);
    let upper: Vec<String> = written.iter().map(|word| word.to_uppercase()).collect();
    let word = |position: usize| upper.get(position).map_or("", String::as_str);
    let has = |wanted: &str| upper.iter().any(|word| word == wanted);
    let is_statement = match word(0) {
        "SELECT" => has("FROM"),
        "INSERT" | "REPLACE" | "MERGE" => (1..4).any(|position| word(position) == "INTO"),
        "UPDATE" => (2..5).any(|position| word(position) == "SET"),
        "DELETE" => word(1) == "FROM",
        "WITH" => upper.windows(3).any(|three| three == ["AS", "(", "SELECT"]),
        verb => VERBS.contains(verb) && (1..4).any(|position| OBJECTS.contains(word(position))),
    };
    let mut places = Vec::new();
    for position in (0..upper.len()).filter(|_| is_statement) {
        let names_table = match word(position) {
            "FROM" | "JOIN" | "INTO" | "TABLE" | "VIEW" => true,
            "UPDATE" => position == 0,
            "ON" => word(0) == "CREATE" && places.is_empty(),
            _ => false,
        };
        let next = (position + 1..upper.len()).take(5).find(|&next| !FILLERS.contains(word(next)));
        places.extend(next.filter(|&next| names_table && word(next) != "("));
    }
    let reads_as_sql = places.first().is_some_and(|&table| {
        CLAUSES.contains(word(table + 1)) || word(table + 1).is_empty() && (table <= 3 || has("*") || has(","))
    });
    let is_shouted = written.first().copied() == Some(word(0));
    let is_whispered = written.first().is_some_and(|first| first.starts_with(char::is_lowercase));
    if !is_statement || !(is_known || is_shouted || is_whispered && reads_as_sql) {
        return;
    }
    let mut tables: Vec<String> =
        places.iter().map(|&at| written[at].replace(['"', '`', '[', ']', '\\'], "")).collect();
    tables.sort_unstable();
    tables.dedup();
    let mut shown = statement.split_whitespace().collect::<Vec<_>>().join(" ");
    shown.truncate(shown.floor_char_boundary(SHOWN_BYTES));
    let operation = if word(0) == "WITH" { "SELECT" } else { word(0) };
    let fields = vec![("operation", operation.to_owned()), ("tables", tables.join(",")), ("text", shown)];
    patterns.add(PatternKind::Sql, offset, fields);
}

fn words(statement: &str) -> Vec<&str> {
    let is_sign = |letter: char| matches!(letter, '(' | ')' | ',' | ';' | '*');
    let parts = statement.split_whitespace().flat_map(|word| word.split_inclusive(is_sign));
    let split = parts.flat_map(|part| <[&str; 2]>::from(part.split_at(part.trim_end_matches(is_sign).len())));
    split.filter(|word| !word.is_empty()).collect()
}
