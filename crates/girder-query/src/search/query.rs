//! From what a person wrote to the terms that may stand for it in code.

use std::sync::LazyLock;

use girder_index::{Term, split_words};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

/// The words of a description that say nothing about code.
const FILLER: &str = "a an and are as at be by do does for from how in into is it its of on or that the this to what \
                      when where which with";
/// These say little, though they are rare enough in code to seem to say much.
const WEAK: &str = "about after again all also another any because been before being between both but can could did each \
                    else every given had has have here if instead just like may might more most much must my no nor \
                    not now off once one only other otherwise our out over own same should since so some such than \
                    their them then there these they those through too under unless until up upon very was we were \
                    whether while who whose why will within without would yet you your";
const QUESTION_WORDS: [&str; 4] = ["how", "what", "where", "why"];
/// A topic is written as a heading is, with none of these.
const ARTICLES: [&str; 3] = ["a", "an", "the"];
const MOST_WORDS_OF_A_TOPIC: usize = 5;
/// A long text has enough words of its own.
const MOST_WORDS_WITH_SYNONYMS: usize = 32;

/// One group of synonyms a line. It is general to programming: add no word for the sake of one query.
const THESAURUS: &str = include_str!("thesaurus.txt");

static SYNONYMS: LazyLock<FxHashMap<Term, Vec<&str>>> = LazyLock::new(|| {
    let mut synonyms = FxHashMap::<_, Vec<_>>::default();
    for group in THESAURUS.lines() {
        for word in group.split_ascii_whitespace() {
            synonyms.entry(Term::of(word)).or_default().extend(group.split_ascii_whitespace());
        }
    }
    synonyms
});

pub(super) struct Query {
    pub(super) words: Vec<String>,
    /// Ordered by word, and each word's own comes first.
    pub(super) forms: Vec<Form>,
    /// The words that are written as code is: `safeParse`, `from_str`, a capital in mid-sentence.
    pub(super) identifiers: Vec<String>,
    /// It names an area, as `session handling` does, rather than saying what one function does.
    pub(super) is_topic: bool,
}

/// A term that counts for one of the words.
pub(super) struct Form {
    pub(super) word: usize,
    pub(super) term: Term,
    pub(super) text: String,
    pub(super) is_synonym: bool,
}

impl Query {
    pub(super) fn is_weak(&self, word: usize) -> bool {
        WEAK.split_ascii_whitespace().any(|weak| weak == self.words[word])
    }

    pub(super) fn new(text: &str, wants_synonyms: bool) -> Self {
        let mut written = split_words(text);
        let is_sentence = written.iter().skip(1).any(|word| ARTICLES.contains(&word.as_str()));
        written.retain(|word| word.len() > 1);
        let is_filler = |word: &String| FILLER.split_ascii_whitespace().any(|filler| filler == word);
        let is_all_filler = written.iter().all(is_filler);
        let words: IndexSet<&String> = written.iter().filter(|word| is_all_filler || !is_filler(word)).collect();
        let own: IndexSet<Term> = words.iter().map(|word| Term::of(word)).collect();

        let form = |word, text: String, is_synonym| Form { word, term: Term::of(&text), text, is_synonym };
        let mut forms: Vec<_> = words.iter().enumerate().map(|(word, &text)| form(word, text.clone(), false)).collect();
        // Code writes `subcommand` where prose has two words.
        for pair in written.windows(2) {
            let halves = pair.iter().filter_map(|half| words.get_index_of(half));
            forms.extend(halves.map(|word| form(word, pair.concat(), false)));
        }
        for (word, text) in
            words.iter().enumerate().filter(|_| wants_synonyms && words.len() <= MOST_WORDS_WITH_SYNONYMS)
        {
            let synonyms = SYNONYMS.get(&Term::of(text)).into_iter().flatten();
            let synonyms = synonyms.map(|&synonym| form(word, synonym.to_owned(), true));
            forms.extend(synonyms.filter(|synonym| !own.contains(&synonym.term)));
        }
        let mut seen = FxHashSet::default();
        forms.retain(|form| seen.insert((form.word, form.term)));
        forms.sort_by_key(|form| form.word);

        let tokens = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|it| !it.is_empty());
        let is_identifier = |&(position, token): &(usize, &str)| {
            split_words(token).len() > 1 || position > 0 && token.starts_with(char::is_uppercase)
        };
        Self {
            identifiers: tokens.enumerate().filter(is_identifier).map(|(_, token)| token.to_owned()).collect(),
            is_topic: words.len() <= MOST_WORDS_OF_A_TOPIC && !is_sentence
                || written.first().is_some_and(|first| QUESTION_WORDS.contains(&first.as_str())),
            words: words.into_iter().cloned().collect(),
            forms,
        }
    }
}
