//! The two things that an agent may write: a page, and a correction of its voice.

use girder_index::read_text;

use crate::page::{language_of, one_line};
use crate::store::CORRECTIONS;
use crate::upkeep::{log, today};
use crate::{Error, Locator, Memory, Page, Pin, Result, Upkeep};

const MAX_NAME_BYTES: usize = 100;
const MAX_TITLE_BYTES: usize = 300;
const MAX_CONTENT_BYTES: usize = 256 << 10;
const MAX_CORRECTION_BYTES: usize = 500;

/// What is not given stays as the page has it.
pub struct Note<'a> {
    pub page: &'a str,
    pub title: Option<&'a str>,
    pub content: &'a str,
    pub status: Option<&'a str>,
    pub pins: Option<Vec<Pin>>,
}

impl Memory {
    /// Gives whether the page is new.
    pub fn ingest(&self, note: &Note, locator: Option<&Locator>) -> Result<(bool, Upkeep)> {
        let (name, title, status) = (note.page, note.title.unwrap_or_default(), note.status.unwrap_or_default());
        let fields =
            [("page", name, MAX_NAME_BYTES), ("title", title, MAX_TITLE_BYTES), ("status", status, MAX_NAME_BYTES)];
        fields
            .into_iter()
            .chain([("content", note.content, MAX_CONTENT_BYTES)])
            .try_for_each(|(field, text, most)| self.check(field, text, most))?;
        check_name(name)?;
        if note.content.trim().is_empty() {
            return Err(Error::Invalid(
                "`content` is empty, and pages are never deleted; say that it no longer holds".into(),
            ));
        }
        let path = format!("pages/{name}.md");
        let mut is_new = false;
        let upkeep = self.writing(&format!("Write {name}"), locator, |repository| {
            let earlier = read_text(&self.folder().join(&path)).map(|text| Page::parse(&path, &text));
            let given = Page::parse(&path, note.content.trim_start_matches('\u{feff}'));
            is_new = earlier.is_none();
            let mut page = Page { content: given.content.clone(), ..earlier.unwrap_or(given) };
            page.title = note.title.map_or(page.title, one_line);
            page.status = note.status.map_or(page.status, one_line);
            (page.date, page.language) = (Some(today().to_string()), language_of(&page.content));
            page.pins = note.pins.clone().map_or_else(|| renewed(page.pins.clone(), locator), Ok)?;
            repository.write(&path, &page.render())?;
            log(repository, &format!("{} [[{name}]]: {}", if is_new { "wrote" } else { "rewrote" }, page.title))
        })?;
        Ok((is_new, upkeep))
    }

    /// Adds a line to the layer of the core that outranks the voice.
    pub fn correct_voice(&self, correction: &str, locator: Option<&Locator>) -> Result<Upkeep> {
        self.check("correction", correction, MAX_CORRECTION_BYTES)?;
        let correction = one_line(correction);
        if correction.is_empty() {
            return Err(Error::Invalid("`correction` is empty".into()));
        }
        self.writing("Correct the voice", locator, |repository| {
            if self.corrections().contains(&correction) {
                return Ok(());
            }
            repository.append(CORRECTIONS, "# Voice corrections\n\n", &format!("- {correction}"))?;
            log(repository, "corrected the voice")
        })
    }

    fn check(&self, field: &str, text: &str, most_bytes: usize) -> Result<()> {
        if text.len() > most_bytes {
            return Err(Error::Invalid(format!("`{field}` has {} bytes, and the limit is {most_bytes}", text.len())));
        } else if text.contains('\0') {
            return Err(Error::Invalid(format!("`{field}` has a NUL character")));
        }
        self.settings.check_privacy(field, text)
    }
}

/// A page that is written again speaks of the code as it is now.
fn renewed(mut pins: Vec<Pin>, locator: Option<&Locator>) -> Result<Vec<Pin>> {
    let Some(locator) = locator else { return Ok(pins) };
    for pin in pins.iter_mut().filter(|pin| pin.is_in(locator.graph.snapshot().root())) {
        if let (Some(id), _) = locator.locate(pin)? {
            *pin = locator.pin(id)?;
        }
    }
    Ok(pins)
}

/// With no dot and no slash, it is one file's name in `pages/`.
fn check_name(name: &str) -> Result<()> {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let kebab = words.collect::<Vec<_>>().join("-").to_lowercase();
    if kebab == name && !name.is_empty() {
        return Ok(());
    }
    let example = if kebab.is_empty() { "release-steps" } else { &kebab };
    Err(Error::Invalid(format!("`page` must be lower-case words with hyphens between, such as `{example}`")))
}
