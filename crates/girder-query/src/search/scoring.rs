//! How well each definition's words, and those around it, match a query: BM25F with priors.

use girder_index::{Counts, Field, FileTerms, Row, TermSet};
use girder_model::{DefFlags, DefKind};

use super::corpus::{Corpus, Place};
use super::query::Query;

/// By [`Field`]: its weight, and how much a long one is marked down.
const FIELDS: [(f32, f32); Field::COUNT] = [(5.0, 0.0), (1.5, 0.5), (1.2, 0.5), (0.15, 0.75), (1.0, 0.6), (1.1, 0.6)];
const OWNER_NAME: f32 = 2.5;
/// The weighted count at which a word gives half of what it can.
const SATURATION: f32 = 1.4;
/// Below one, since a word that is rare in code may be common in speech.
const RARITY_POWER: f32 = 0.8;
const WEAK_WORD: f32 = 0.6;
/// The rarer a word is in the project, the likelier that the project has another word for it.
const USUAL_RARITY: f32 = 4.0;
const SYNONYM_PER_RARITY: f32 = 0.15;
/// For a second form of one word.
const FURTHER_FORM: f32 = 0.2;
/// For a word in the name, as a share of its rarity, which counts up to a bound.
const IN_NAME: f32 = 0.08;
const MOST_RARITY_IN_NAME: f32 = 3.0;

/// What differs between a search for one function and a search for an area.
struct Style {
    synonym: f32,
    owner_summary: f32,
    path: f32,
    file_summary: f32,
    /// For words that much of the file has.
    file_spread: f32,
    /// A description starts with the verb that a name starts with.
    first_word_in_name: f32,
    /// For a name, or a file's name, that the query says all of.
    whole_name: f32,
    whole_file_name: f32,
    coverage_power: f32,
    types: f32,
    /// A constructor names all that its type holds, and does little with it.
    constructors: f32,
    tiny_functions: f32,
    length_power: f32,
}

const DESCRIPTION: Style = Style {
    synonym: 0.65,
    owner_summary: 1.1,
    path: 1.5,
    file_summary: 0.1,
    file_spread: 0.15,
    first_word_in_name: 0.15,
    whole_name: 0.05,
    whole_file_name: 0.1,
    coverage_power: 0.5,
    types: 0.55,
    constructors: 0.8,
    tiny_functions: 0.8,
    length_power: -0.03,
};

const TOPIC: Style = Style {
    synonym: 0.25,
    owner_summary: 0.7,
    path: 3.0,
    file_summary: 0.3,
    file_spread: 0.4,
    first_word_in_name: 0.0,
    whole_name: 0.3,
    whole_file_name: 0.3,
    coverage_power: 0.3,
    types: 1.1,
    constructors: 1.0,
    tiny_functions: 0.8,
    length_power: 0.0,
};

/// A form of the query in a row.
pub(super) struct Occurrence {
    pub(super) form: usize,
    pub(super) row: usize,
    pub(super) counts: Counts,
}

/// Ordered by form.
pub(super) fn occurrences(query: &Query) -> impl Fn(&FileTerms) -> Vec<Occurrence> + use<> {
    let wanted: TermSet = query.forms.iter().map(|form| form.term).collect();
    move |terms| {
        let mut found = Vec::new();
        terms.rows_with(&wanted).for_each(|(form, row, counts)| found.push(Occurrence { form, row, counts }));
        found.sort_by_key(|found| found.form);
        found
    }
}

pub(super) struct Scored {
    pub(super) strength: f32,
    /// Its strength as a share of the query's rarity.
    pub(super) fit: f32,
    /// It has each word as written, in its own text or its type's name.
    pub(super) has_all_words: bool,
}

pub(super) struct Scorer<'a> {
    query: &'a Query,
    corpus: &'a Corpus,
    style: &'static Style,
    /// By form.
    rarities: Vec<f32>,
    /// By word.
    word_rarities: Vec<f32>,
}

/// What one file has of one form.
struct Column {
    word: usize,
    is_synonym: bool,
    rarity: f32,
    /// By row; empty if only the path has it.
    counts: Vec<Counts>,
    in_path: bool,
    /// What the file's summary gives to each row.
    from_file: f32,
}

pub(super) struct FileScorer<'a> {
    scorer: &'a Scorer<'a>,
    place: &'a Place,
    rows: &'a [Row],
    /// Ordered by form.
    columns: Vec<Column>,
    spread: f32,
    factor: f32,
}

impl<'a> Scorer<'a> {
    /// `frequencies` says how many rows outside tests have each form.
    pub(super) fn new(query: &'a Query, corpus: &'a Corpus, frequencies: &[u32]) -> Self {
        let rarity = |&rows: &u32| ((corpus.rows + 1.0) / (rows as f32 + 0.5)).max(1.1).ln().powf(RARITY_POWER);
        let (mut rarities, mut word_rarities): (Vec<_>, Vec<f32>) = (frequencies.iter().map(rarity).collect(), vec![]);
        for (form, rarity) in query.forms.iter().zip(&mut rarities) {
            *rarity *= if query.is_weak(form.word) { WEAK_WORD } else { 1.0 };
            match word_rarities.get(form.word) {
                None => word_rarities.push(*rarity),
                Some(&own) if form.is_synonym => *rarity = rarity.min(own),
                Some(_) => {}
            }
        }
        Self { query, corpus, style: if query.is_topic { &TOPIC } else { &DESCRIPTION }, rarities, word_rarities }
    }

    pub(super) fn in_file(&'a self, place: &'a Place, rows: &'a [Row], found: &[Occurrence]) -> FileScorer<'a> {
        let (mut columns, mut spread, mut named) = (Vec::new(), 0.0, 0);
        let mut runs = found.chunk_by(|a, b| a.form == b.form).peekable();
        let mut last_word = None;
        for (position, form) in self.query.forms.iter().enumerate() {
            let run = runs.next_if(|run| run[0].form == position).unwrap_or_default();
            let mut counts = vec![Counts::default(); if run.is_empty() { 0 } else { rows.len() }];
            run.iter().for_each(|found| counts[found.row] = found.counts);
            if last_word.replace(form.word) != Some(form.word) {
                let having = run.len() as f32;
                spread += self.rarities[position] * having / (having + 1.0 + rows.len() as f32 / 40.0);
                named += usize::from(place.name.contains(&form.term));
            }
            let in_path = place.path.contains(&form.term);
            if in_path || !run.is_empty() {
                let from_file = self.style.file_summary * counts.first().map_or(0.0, summary);
                let (word, is_synonym, rarity) = (form.word, form.is_synonym, self.rarities[position]);
                columns.push(Column { word, is_synonym, rarity, counts, in_path, from_file });
            }
        }
        let named = (named as f32 / place.name.len().max(1) as f32).min(1.0);
        let factor = (1.0 + self.style.whole_file_name * named) * if place.is_aside { 0.5 } else { 1.0 };
        FileScorer { scorer: self, place, rows, columns, spread: spread * self.style.file_spread, factor }
    }
}

fn summary(counts: &Counts) -> f32 {
    f32::from(counts[Field::Summary as usize]).sqrt()
}

impl FileScorer<'_> {
    /// `each_word` is told what each word of the query adds.
    pub(super) fn score(&self, position: usize, mut each_word: impl FnMut(usize, f32)) -> Scored {
        let Scorer { query, corpus, style, word_rarities, .. } = self.scorer;
        let row = &self.rows[position];
        let weights: [f32; Field::COUNT] = std::array::from_fn(|field| {
            let (weight, slope) = FIELDS[field];
            weight / (1.0 - slope + slope * f32::from(row.lengths[field]) / corpus.mean_lengths[field])
        });
        let (mut sum, mut covered, mut named, mut literal) = (self.spread, 0.0, 0.0, 0);
        for columns in self.columns.chunk_by(|a, b| a.word == b.word) {
            let word = columns[0].word;
            let synonym = style.synonym * (1.0 + SYNONYM_PER_RARITY * (word_rarities[word] - USUAL_RARITY));
            let (mut best, mut found, mut in_name, mut is_literal) = (0.0_f32, 0.0_f32, 0.0_f32, false);
            for column in columns {
                let counts = |row: usize| column.counts.get(row).copied().unwrap_or_default();
                let own = counts(position);
                let owner = if row.owner == 0 { Counts::default() } else { counts(row.owner as usize) };
                if (own == Counts::default())
                    & (owner == Counts::default())
                    & !column.in_path
                    & (column.from_file == 0.0)
                {
                    continue;
                }
                let in_owner = owner[Field::Name as usize] > 0;

                let count = own.iter().zip(weights).map(|(&count, weight)| f32::from(count) * weight).sum::<f32>()
                    + OWNER_NAME * f32::from(in_owner)
                    + style.owner_summary * summary(&owner)
                    + style.path * f32::from(column.in_path)
                    + column.from_file;
                let is_synonym = column.is_synonym;
                let trust = if is_synonym { synonym.min(1.0) } else { 1.0 };
                let gain = trust * column.rarity * count / (count + SATURATION);
                best = best.max(gain) + FURTHER_FORM * best.min(gain);
                let (is_own, presence) = (own != Counts::default() || in_owner, (1.4 * trust).min(1.0));
                found = found.max(presence * f32::from(is_own || column.in_path));
                in_name = in_name.max(presence * f32::from(own[Field::Name as usize] > 0));
                is_literal |= is_own && !is_synonym;
            }
            let for_name = IN_NAME + if word == 0 { style.first_word_in_name } else { 0.0 };
            best += for_name * in_name * word_rarities[word].min(MOST_RARITY_IN_NAME);
            each_word(word, best);
            (sum, covered, named) = (sum + best, covered + found * word_rarities[word], named + in_name);
            literal += usize::from(is_literal);
        }
        let rarity: f32 = word_rarities.iter().sum();
        let named = (named / f32::from(row.lengths[Field::Name as usize].max(1))).min(1.0);
        let wholeness = (1.0 + style.whole_name * named) * (covered / rarity + 0.05).powf(style.coverage_power);
        let strength = sum * wholeness * self.prior(row);
        Scored { strength, fit: strength / rarity, has_all_words: literal == query.words.len() }
    }

    /// How likely a kind of code is to be what a search is after.
    fn prior(&self, row: &Row) -> f32 {
        let style = self.scorer.style;
        let kind = match row.kind {
            Some(kind) if kind.is_function() && row.lines <= 3 => style.tiny_functions,
            Some(DefKind::Constructor) => style.constructors,
            Some(kind) if kind.is_function() => 1.0,
            Some(kind) if kind.is_type() => style.types,
            Some(DefKind::Constant | DefKind::Variable | DefKind::Test) => 0.6,
            _ => 0.4,
        };
        let is_minor = row.flags.intersects(DefFlags::LOCAL | DefFlags::ABSTRACT | DefFlags::OVERLOAD);
        let body = f32::from(row.lengths[Field::Prose as usize]) + f32::from(row.lengths[Field::Code as usize]);
        self.factor
            * kind
            * if is_minor { 0.7 } else { 1.0 }
            * if self.place.is_for_tests(row) { 0.35 } else { 1.0 }
            * (10.0 + body).powf(style.length_power)
    }
}
