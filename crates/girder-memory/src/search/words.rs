//! Finding pages by their words, in an index that is made from them and may be deleted.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use girder_index::create_private_folder;
use rusqlite::{Connection, TransactionBehavior};
use rust_stemmers::{Algorithm, Stemmer};
use sha2::{Digest, Sha256};

use crate::{Page, Result};

/// `stems` is for the languages that Porter's English stemmer does not suit. A change takes a new file name.
pub(super) const EXTENSION: &str = "v1.sqlite";
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, name TEXT NOT NULL, hash BLOB NOT NULL);
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, content, stems, tokenize = 'porter unicode61 remove_diacritics 2');
    CREATE VIRTUAL TABLE IF NOT EXISTS trigrams USING fts5(title, content, tokenize = 'trigram');";
const MAX_TERMS: usize = 32;

pub(super) struct Index(Connection);

/// How many of a query's terms a page has, and how strongly.
pub(super) type Strength = (usize, f64);

impl Index {
    /// One that cannot be used is made again, and failing that is kept in memory.
    pub(super) fn of(pages: &[Page], path: &Path) -> Result<Self> {
        path.parent().map(create_private_folder);
        let on_disk = || Self::filled(Connection::open(path)?, pages);
        let index = on_disk().or_else(|error| {
            let is_busy = error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy);
            if !is_busy && fs::remove_file(path).is_ok() { on_disk() } else { Err(error) }
        });
        Ok(index.or_else(|_| Self::filled(Connection::open_in_memory()?, pages))?)
    }

    fn filled(mut connection: Connection, pages: &[Page]) -> rusqlite::Result<Self> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction.execute_batch(SCHEMA)?;
        let mut select = transaction.prepare("SELECT hash, id FROM pages")?;
        let mut stale: HashMap<Vec<u8>, i64> = select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        drop(select);
        for page in pages {
            let pins: Vec<&str> = page.pins.iter().map(|pin| &*pin.node).collect();
            let (title, content) = (
                folded(&format!("{} {}", page.title, page.name)),
                folded(&format!("{}\n{}", page.content, pins.join(" "))),
            );
            let hash =
                Sha256::digest([&*page.name, &title, &content, page.language.as_deref().unwrap_or("")].join("\0"))
                    .to_vec();
            if stale.remove(&hash).is_none() {
                let stemmer = stemmer(page.language.as_deref());
                let stems = stemmer.map(|it| {
                    terms(&content).chain(terms(&title)).map(|term| it.stem(term)).collect::<Vec<_>>().join(" ")
                });
                transaction.execute("INSERT INTO pages (name, hash) VALUES (?, ?)", (&page.name, hash))?;
                let id = transaction.last_insert_rowid();
                transaction.execute(
                    "INSERT INTO words (rowid, title, content, stems) VALUES (?, ?, ?, ?)",
                    (id, &title, &content, stems),
                )?;
                if title.contains(has_no_spaces) || content.contains(has_no_spaces) {
                    transaction.execute(
                        "INSERT INTO trigrams (rowid, title, content) VALUES (?, ?, ?)",
                        (id, &title, &content),
                    )?;
                }
            }
        }
        for (id, table) in stale.into_values().flat_map(|id| ["pages", "words", "trigrams"].map(|table| (id, table))) {
            transaction.execute(&format!("DELETE FROM {table} WHERE rowid = ?"), [id])?;
        }
        transaction.commit()?;
        // So that all of a query's terms are sought in the same pages.
        connection.execute_batch("BEGIN")?;
        Ok(Self(connection))
    }

    /// By page name. A query is words, and never FTS5's own syntax.
    pub(super) fn search(&self, query: &str, pages: &[Page]) -> Result<HashMap<String, Strength>> {
        let languages: HashSet<_> = pages.iter().map(|page| page.language.as_deref()).collect();
        let stemmers: Vec<Stemmer> = languages.into_iter().filter_map(stemmer).collect();
        let (query, mut seen, mut found) = (folded(query), HashSet::new(), HashMap::<String, Strength>::new());
        for term in terms(&query).filter(|&term| seen.insert(term)).take(MAX_TERMS) {
            let mut stems: Vec<_> =
                stemmers.iter().map(|stemmer| format!(" OR stems : \"{}\"", stemmer.stem(term))).collect();
            stems.sort();
            stems.dedup();
            let (source, argument) = match (term.starts_with(has_no_spaces), term.chars().count()) {
                (false, _) => (
                    "-bm25(words, 5, 1, 0.5) AS score, rowid AS id FROM words(?1)",
                    format!("\"{term}\"{}", stems.concat()),
                ),
                (true, 3..) => ("-bm25(trigrams, 5, 1) AS score, rowid AS id FROM trigrams(?1)", format!("\"{term}\"")),
                (true, _) => (
                    "0.5 + (instr(title, ?1) > 0) AS score, rowid AS id FROM trigrams WHERE instr(title || ' ' || content, ?1)",
                    term.to_owned(),
                ),
            };
            let mut select =
                self.0.prepare_cached(&format!("SELECT name, score FROM (SELECT {source}) JOIN pages USING (id)"))?;
            for row in select.query_map([argument], |row| <(String, f64)>::try_from(row))? {
                let (name, score) = row?;
                let (terms, strength) = found.entry(name).or_default();
                (*terms, *strength) = (*terms + 1, *strength + score);
            }
        }
        Ok(found)
    }
}

/// In lower case, with the letters that Unicode does not count as accented made plain too, and a space wherever a
/// script without spaces meets one with them.
pub(super) fn folded(text: &str) -> String {
    let (mut folded, mut last) = (String::with_capacity(text.len()), false);
    for letter in text.chars().flat_map(char::to_lowercase) {
        folded.extend((std::mem::replace(&mut last, has_no_spaces(letter)) != last).then_some(' '));
        match letter {
            'ł' => folded.push('l'),
            'ø' => folded.push('o'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ß' => folded += "ss",
            'æ' => folded += "ae",
            'œ' => folded += "oe",
            '\u{300}'..='\u{36f}' => {}
            _ => folded.push(letter),
        }
    }
    folded
}

pub(super) fn terms(folded: &str) -> impl Iterator<Item = &str> {
    folded.split(|letter: char| !letter.is_alphanumeric() && !has_no_spaces(letter)).filter(|term| !term.is_empty())
}

/// Thai, Lao, Myanmar, Khmer, kana and Han; and Hangul, whose words run into their particles.
fn has_no_spaces(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}' | '\u{3040}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3134f}')
}

fn stemmer(language: Option<&str>) -> Option<Stemmer> {
    Some(Stemmer::create(match language? {
        "ara" => Algorithm::Arabic,
        "dan" => Algorithm::Danish,
        "deu" => Algorithm::German,
        "ell" => Algorithm::Greek,
        "fin" => Algorithm::Finnish,
        "fra" => Algorithm::French,
        "hun" => Algorithm::Hungarian,
        "ita" => Algorithm::Italian,
        "nld" => Algorithm::Dutch,
        "nob" => Algorithm::Norwegian,
        "por" => Algorithm::Portuguese,
        "ron" => Algorithm::Romanian,
        "rus" => Algorithm::Russian,
        "spa" => Algorithm::Spanish,
        "swe" => Algorithm::Swedish,
        "tur" => Algorithm::Turkish,
        _ => return None,
    }))
}
