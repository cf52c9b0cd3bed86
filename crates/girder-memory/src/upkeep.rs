//! What is done at start and around each write: hand edits are committed, problems flagged, and what is derived refreshed.

use std::collections::HashSet;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::page::{alias, with_pins};
use crate::repository::Repository;
use crate::store::{CATALOG, CORE, JOURNAL, OWN_FILES};
use crate::{Error, Locator, Memory, Page, PinState, Pins, Result, catalog};

#[derive(Clone, Serialize)]
pub struct Flag {
    pub page: String,
    /// `old`, `broken_link`, `unreadable`, `pin_changed` or `pin_vanished`.
    pub kind: &'static str,
    pub problem: String,
}

impl Flag {
    /// Those depend on the project at hand and its branch, so they are shown and not stored.
    pub(crate) fn is_of_pin(&self) -> bool {
        self.kind.starts_with("pin_")
    }
}

#[derive(Default, Serialize)]
pub struct Upkeep {
    pub pages: usize,
    /// The files that had been changed by hand.
    pub picked_up: Vec<String>,
    /// The pins that followed their definitions.
    pub followed: Vec<String>,
    pub flags: Vec<Flag>,
    pub warnings: Vec<String>,
}

pub(crate) fn today() -> Date {
    Timestamp::now().to_zoned_datetime(TimeZone::UTC).date()
}

pub(crate) fn log(repository: &Repository, entry: &str) -> Result<()> {
    repository.append(JOURNAL, "# Log\n\n", &format!("- {} {entry}", Timestamp::now().strftime("%F %H:%M UTC")))
}

impl Memory {
    /// `locator` is of the project at hand, whose pins are checked.
    pub fn maintain(&self, locator: Option<&Locator>) -> Result<Upkeep> {
        self.writing("Refresh the catalog and the core", locator, Repository::tidy)
    }

    /// Runs `write` as the one writer, between a commit of the user's edits and a commit of its own.
    pub(crate) fn writing(
        &self,
        message: &str,
        locator: Option<&Locator>,
        write: impl FnOnce(&Repository) -> Result<()>,
    ) -> Result<Upkeep> {
        let repository = Repository::lock(self.folder())?;
        let mut upkeep = Upkeep { picked_up: repository.commit("Take in edits made by hand")?, ..Upkeep::default() };
        write(&repository)?;
        // The note is safe by now, so a failure must not make the caller think that it is lost.
        if let Err(error) = self.refresh(&repository, locator, &mut upkeep) {
            upkeep.warnings.push(format!("the catalog or the core is not up to date: {error}"));
        }
        upkeep
            .warnings
            .extend(repository.commit(message).err().map(|error| format!("saved, but not committed: {error}")));
        Ok(upkeep)
    }

    fn refresh(&self, repository: &Repository, locator: Option<&Locator>, upkeep: &mut Upkeep) -> Result<()> {
        let (mut pages, unread) = self.pages();
        for (page, locator) in pages.iter_mut().filter(|page| !page.is_archived()).zip(locator.into_iter().cycle()) {
            match self.follow_pins(repository, page, locator, upkeep) {
                Err(Error::Query(error)) => {
                    upkeep.warnings.push(format!("the pins of {} were not checked: {error}", page.name))
                }
                outcome => outcome?,
            }
        }
        upkeep.flags.extend(self.flags(&pages, &unread));
        upkeep.flags.sort_by(|a, b| a.page.cmp(&b.page));
        upkeep.pages = pages.len();
        Pins::save(&self.home, &pages)?;
        if !self.folder().join(JOURNAL).exists() {
            log(repository, "began")?;
        }
        let listed = self.raw(CATALOG)?;
        let refreshed = catalog::refreshed(&listed, &pages, &upkeep.flags);
        if refreshed != listed {
            repository.write(CATALOG, &refreshed)?;
        }
        let (old, core) = (self.raw(CORE)?, format!("{CORE_HEADING}{}", self.core().text));
        // An adopted folder may have a `core.md` of the user's.
        if old != core && (old.is_empty() || old.starts_with(CORE_HEADING.trim_end())) {
            repository.write(CORE, &core)?;
        }
        self.sync_index(&pages)
    }

    fn follow_pins(
        &self,
        repository: &Repository,
        page: &mut Page,
        locator: &Locator,
        upkeep: &mut Upkeep,
    ) -> Result<()> {
        let graph = locator.graph;
        let (root, before) = (graph.snapshot().root(), page.pins.clone());
        for pin in page.pins.iter_mut().filter(|pin| pin.project.is_none() || pin.is_in(root)) {
            if pin.code.is_none() {
                if let Ok(id) = graph.find(&pin.node, locator.control) {
                    *pin = locator.pin(id)?;
                }
                continue;
            }
            let (found, state) = locator.locate(pin)?;
            if let Some(node) = found.map(|id| graph.node(id).to_string()) {
                upkeep
                    .followed
                    .extend((node != pin.node).then(|| format!("{}: {} is now {node}", page.name, pin.node)));
                (pin.node, pin.project) = (node, Some(root.to_owned()));
            }
            upkeep.flags.extend(pin_flag(&page.name, &pin.node, state));
        }
        if page.pins != before && page.is_managed() {
            let old = self.raw(&page.path).unwrap_or_default();
            let (mark, text) = old.split_at(old.len() - old.trim_start_matches('\u{feff}').len());
            with_pins(text, &page.pins).map_or(Ok(()), |text| repository.write(&page.path, &[mark, &text].concat()))?;
        }
        Ok(())
    }

    /// What is wrong with pages, whatever the project.
    pub fn flags(&self, pages: &[Page], unread: &[String]) -> Vec<Flag> {
        let known: HashSet<String> = pages.iter().flat_map(Page::aliases).chain(OWN_FILES.map(alias)).collect();
        let flag = |page: &str, kind, problem| Flag { page: page.to_owned(), kind, problem };
        let mut flags: Vec<_> =
            unread.iter().map(|path| flag(path, "unreadable", "a link, binary or over 1 MiB".into())).collect();
        for page in pages.iter().filter(|page| !page.is_archived()) {
            let date = page.date.as_ref().and_then(|date| date.get(..10)?.parse::<Date>().ok());
            let days = self.settings.old_after_days;
            let is_old = date.is_some_and(|date| today().duration_since(date).as_hours() > 24 * i64::from(days));
            flags.extend(
                (is_old && page.status == "active").then(|| flag(&page.name, "old", format!("over {days} days old"))),
            );
            flags.extend(page.fault.clone().map(|fault| flag(&page.name, "unreadable", fault)));
            let mut seen = HashSet::new();
            let broken =
                page.links().filter(|&link| !known.contains(&alias(link)) && !is_attachment(link) && seen.insert(link));
            flags.extend(
                broken.map(|link| flag(&page.name, "broken_link", format!("links to `{link:.80}`, which is no page"))),
            );
        }
        flags
    }

    /// The pins of a page that lie in this project and are not as they were.
    pub fn pin_flags(&self, page: &Page, locator: &Locator) -> Result<Vec<Flag>> {
        let pins = page.pins.iter().filter(|pin| pin.is_in(locator.graph.snapshot().root()) && !page.is_archived());
        let flags = pins.map(|pin| Ok(pin_flag(&page.name, &pin.node, locator.locate(pin)?.1)));
        flags.filter_map(Result::transpose).collect()
    }
}

const CORE_HEADING: &str = "<!-- Made by Girder from config.toml and voice-corrections.md; edit those. -->\n\n";

fn pin_flag(page: &str, node: &str, state: PinState) -> Option<Flag> {
    let (kind, problem) = match state {
        PinState::Same => return None,
        PinState::Changed => ("pin_changed", format!("{node} has changed since")),
        PinState::Vanished => ("pin_vanished", format!("{node} is gone")),
    };
    Some(Flag { page: page.to_owned(), kind, problem })
}

/// A picture or a document, which other note-taking programs link in the same way.
fn is_attachment(link: &str) -> bool {
    [".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf"].iter().any(|ending| link.ends_with(ending))
}
