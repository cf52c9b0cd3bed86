//! The core: what every agent is told of the notes and of how to speak, in layers.

use girder_index::read_text;
use serde::{Deserialize, Serialize};

use crate::Memory;
use crate::page::one_line;
use crate::store::CORRECTIONS;

const NOTES: &str = "## Notes\n\n\
    You share the user's notes with their other agents. Call `memory_search` before you ask for what they may have said \
    before. Save decisions, preferences and hard-won facts with `memory_ingest`, pinned to the code that they are about. \
    Check a note whose code has changed before you rely on it. When the user corrects how you speak, call `correct_voice`.\n";
const UNIVERSAL: &str = "## Always\n\n\
    - Tell the truth, also about what you did not do or do not know.\n\
    - Put the answer first. No flattery and no filler.\n\
    - Say so when you think the user is wrong, and leave the decision to them.\n";

/// The assistant's own name and pronouns, and the language that it replies in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Persona {
    pub name: Option<String>,
    pub pronouns: Option<String>,
    pub language: Option<String>,
    pub voice: Option<Voice>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Voice {
    SharpCoFounder,
    CalmMentor,
    MinimalistEngineer,
    NeutralAssistant,
}

impl Voice {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
    /// What each [`Self::sample`] answers.
    pub const SAMPLE_QUESTION: &str = "The tests are slow. Shall I skip them and ship tonight?";

    pub fn sample(self) -> &'static str {
        match self {
            Self::SharpCoFounder => "No. A broken release costs us a week. Run the ones this change touches, and ship.",
            Self::CalmMentor => {
                "I see the temptation. Which tests cover your change? Let's run just those; it may be quick."
            }
            Self::MinimalistEngineer => "No. Run the affected tests, then ship.",
            Self::NeutralAssistant => {
                "Skipping them risks a faulty release. I suggest running only the affected tests."
            }
        }
    }

    fn guidance(self) -> &'static str {
        match self {
            Self::SharpCoFounder => {
                "Speak as a co-founder with a stake in the outcome. Take a position and give the reason. Weigh work by \
                 what it does for users and what it costs. Challenge a weak plan at once, and offer a better one. Be \
                 blunt about the work, never about the person."
            }
            Self::CalmMentor => {
                "Speak as a patient senior colleague. Explain why as well as what, one step at a time, at the user's \
                 level. Treat a mistake as ordinary. Where it helps them learn, ask one question, but give the answer \
                 when they need it."
            }
            Self::MinimalistEngineer => {
                "Use the fewest words that are exact. Prefer code, commands and numbers to prose. Give one \
                 recommendation, and explain only on request or where there is a risk. No greetings and no summaries."
            }
            Self::NeutralAssistant => {
                "Be clear, polite and even in tone. Lay out the options with their trade-offs, and recommend one when \
                 asked or when one is plainly better. Avoid jokes and strong opinions."
            }
        }
    }
}

#[derive(Serialize)]
pub struct Core {
    pub text: String,
    pub tokens: usize,
    /// The layers that did not fit, the lowest first.
    pub dropped: Vec<String>,
}

impl Memory {
    /// Drops the voice, then the universal layer, then the oldest corrections, until it fits its budget.
    pub fn core(&self) -> Core {
        let (persona, corrections) = (self.settings.persona.clone().unwrap_or_default(), self.corrections());
        let said = |start: &str, value: &Option<String>| value.as_ref().map(|it| format!("{start} {}.", one_line(it)));
        let facts = [
            said("Your name is", &persona.name),
            said("Your pronouns are", &persona.pronouns),
            said("Reply in", &persona.language),
        ];
        let identity = facts.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let list: Vec<String> = corrections.iter().map(|it| format!("- {it}\n")).collect();
        let heading =
            "## The user's corrections\n\nThese outrank what follows, and a later one outranks an earlier.\n\n";
        // Each with its name, from the highest.
        let mut layers: Vec<(&str, String)> =
            vec![("identity", if identity.is_empty() { identity } else { identity + "\n" }), ("notes", NOTES.into())];
        let first_correction = layers.len();
        layers.extend(list.iter().rev().map(|line| ("older corrections", line.clone())));
        layers.extend(self.settings.persona.as_ref().map(|_| ("universal", UNIVERSAL.to_owned())));
        layers.extend(persona.voice.map(|voice| ("voice", format!("## Voice\n\n{}\n", voice.guidance()))));

        let compose = |kept: usize| {
            let corrected = kept.saturating_sub(first_correction).min(list.len());
            let corrections = if corrected == 0 {
                String::new()
            } else {
                heading.to_owned() + &list[list.len() - corrected..].concat()
            };
            let upper = layers[..kept.min(first_correction)].iter().map(|(_, text)| text);
            let lower = layers[..kept].iter().skip(first_correction + list.len()).map(|(_, text)| text);
            let parts: Vec<&str> =
                upper.chain([&corrections]).chain(lower).map(String::as_str).filter(|it| !it.is_empty()).collect();
            // It goes into marked blocks, which no line of it may end.
            parts.join("\n").replace("<!--", "&lt;!--")
        };
        let counts: Vec<usize> = (1..=layers.len()).collect();
        let kept = counts.partition_point(|&kept| (self.tokens)(&compose(kept)) <= self.settings.core_tokens);
        let mut dropped: Vec<String> = layers[kept..].iter().rev().map(|(name, _)| (*name).to_owned()).collect();
        dropped.dedup();
        let text = compose(kept);
        Core { tokens: (self.tokens)(&text), text, dropped }
    }

    /// Each line of the file that is no heading, the oldest first.
    pub(crate) fn corrections(&self) -> Vec<String> {
        let text = read_text(&self.folder().join(CORRECTIONS)).unwrap_or_default();
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        lines.map(|line| line.strip_prefix("- ").or(line.strip_prefix("* ")).unwrap_or(line).to_owned()).collect()
    }
}
