//! What must not be written down. A refusal names the rule and the line, and never the text.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::{Error, Result, Settings};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Builtin {
    Keys,
    Cards,
}

const KEY_SHAPES: [&str; 12] = [
    r"-----BEGIN [A-Z ]*PRIVATE KEY",
    r"\b(AKIA|ASIA)[0-9A-Z]{16}\b",
    r"\b(gh[pousr]|npm|hf)_[A-Za-z0-9]{30,}",
    r"\b(github_pat_|glpat-|pypi-AgE)[A-Za-z0-9_-]{20,}",
    r"\bsk-[a-z0-9-]*[A-Za-z0-9_]{20,}",
    r"\bsk-(ant|proj)-[A-Za-z0-9_-]{20,}",
    r"\b[sr]k_(live|test)_[A-Za-z0-9]{16,}",
    r"\bxox[abprs]-[A-Za-z0-9-]{10,}",
    r"\bAIza[A-Za-z0-9_-]{35}",
    r"\beyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{10,}\.",
    r"\bBearer [A-Za-z0-9._~+/=-]{24,}",
    r"://[^\s/:@]+:[^\s/@$<{*]{6,}@",
];

static KEY: LazyLock<Regex> = LazyLock::new(|| compiled(&KEY_SHAPES.join("|")));
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r#"(?i)(api[ _-]?key|access[ _-]?key|secret|token|passw(or)?d)\w*["']?(\s*[:=]| is)\s*["'`]?(?<value>[\w/+!@#%^&*=-]{8,})"#,
    )
});
/// In fours, as American Express groups them, or unbroken.
static CARD: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r"\b[2-6][0-9]{3}([ -][0-9]{4}[ -][0-9]{4}[ -][0-9]{1,4}|[ -][0-9]{6}[ -][0-9]{4,5}|[0-9]{10,15})\b")
});

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

impl Settings {
    pub(crate) fn check_privacy(&self, field: &str, text: &str) -> Result<()> {
        let refuse = |found: Option<usize>, what: &str| {
            found.map_or(Ok(()), |at| {
                let line = text[..at].split('\n').count();
                Err(Error::Refused(format!("nothing was saved: line {line} of `{field}` has {what}; leave it out")))
            })
        };
        for rule in &self.forbid {
            match rule {
                Builtin::Keys => {
                    refuse(key_in(text), "what looks like a key, a token or a password (the rule `keys`)")?
                }
                Builtin::Cards => refuse(card_in(text), "what looks like a card number (the rule `cards`)")?,
            }
        }
        let words = self.private_words.iter().map(|word| regex::escape(word.trim()).replace(' ', r"[\s_-]+")).collect();
        for (list, patterns) in [("private_words", &words), ("private_patterns", &self.private_patterns)] {
            for (pattern, number) in patterns.iter().zip(1..).filter(|(pattern, _)| !pattern.is_empty()) {
                let rule = RegexBuilder::new(pattern).case_insensitive(true).build();
                let rule =
                    rule.map_err(|_| Error::Invalid(format!("entry {number} of `{list}` in config.toml is no regex")))?;
                refuse(rule.find(text).map(|it| it.start()), &format!("entry {number} of the user's `{list}`"))?;
            }
        }
        Ok(())
    }
}

fn key_in(text: &str) -> Option<usize> {
    // A variable's name or a word has no digits among lower-case letters.
    let is_secret = |value: &regex::Match| {
        let value = value.as_str();
        value.contains(|it: char| it.is_ascii_digit()) && value.contains(char::is_lowercase)
    };
    let assigned = || ASSIGNED.captures_iter(text).filter_map(|found| found.name("value")).find(is_secret);
    KEY.find(text).or_else(assigned).map(|found| found.start())
}

fn card_in(text: &str) -> Option<usize> {
    let has_check_digit = |found: &regex::Match| {
        let digits = found.as_str().chars().rev().filter_map(|it| it.to_digit(10));
        let doubled = digits.zip([1, 2].into_iter().cycle()).map(|(digit, factor)| digit * factor);
        doubled.map(|value| value / 10 + value % 10).sum::<u32>().is_multiple_of(10)
    };
    CARD.find_iter(text).find(has_check_digit).map(|found| found.start())
}
