//! The tools of the `memory` set.

mod reports;

use std::path::PathBuf;

use girder_memory::{Choices, Flag, Locator, Memory, Note, Page, Persona, PinState, Pins, Upkeep};
use girder_query::NodeId;
use serde::Serialize;
use serde_json::json;

use self::reports::{Listed, Listing, Read, Tended};
use crate::call::Call;
use crate::error::{Outcome, plainly};
use crate::host::Errand;
use crate::reply::{Page as Paging, Stated};
use crate::views::tokens;
use crate::{Host, Reply, ToolError, ToolSet};

const MAX_PINS: usize = 20;

impl Host {
    fn memory(&self) -> Result<Memory, ToolError> {
        Memory::open(&self.home, tokens).map_err(plainly)
    }

    /// Where the notes are, and the persona.
    pub fn memory_settings(&self) -> Result<(PathBuf, Option<Persona>), ToolError> {
        self.memory().map(|memory| (memory.folder().to_owned(), memory.settings.persona))
    }

    pub fn choose_memory(&self, choices: &Choices) -> Result<(), ToolError> {
        choices.save(&self.home).map_err(plainly)
    }

    /// What agents are told of the notes and the persona.
    pub fn core(&self) -> Result<String, ToolError> {
        Ok(self.memory()?.core().text)
    }

    pub fn migrate(&self) -> Result<Reply, ToolError> {
        let (version, backup) = girder_memory::migrate(&self.home).map_err(plainly)?;
        let text = match &backup {
            Some(backup) => {
                format!("migrated config.toml to version {version}; the earlier one is {}", backup.display())
            }
            None => format!("there is nothing to migrate; the configuration's version is {version}"),
        };
        Ok(Reply::new(Stated::new(json!({"version": version, "migrated": backup.is_some(), "backup": backup}), text)))
    }
}

/// Gives `work` the project at hand if one of the pages is pinned. Otherwise nothing is indexed for it.
fn with_project<T>(
    errand: &Errand,
    pages: &[Page],
    work: impl Fn(Option<&Locator>) -> Outcome<T>,
) -> Result<T, ToolError> {
    let is_here =
        |root: &PathBuf| pages.iter().flat_map(|page| &page.pins).any(|pin| pin.project.is_none() || pin.is_in(root));
    match errand.root.as_ref().is_ok_and(is_here) {
        true => errand.session()?.answer(errand.control, |graph| work(Some(&Locator::new(graph, errand.control)))),
        false => work(None).map_err(plainly),
    }
}

/// The part of a list that is asked for, each page with its problems.
fn listing(
    errand: &Errand,
    memory: &Memory,
    all: (&[Page], &[String]),
    rows: Vec<(Page, Option<String>)>,
    limit: u32,
) -> Result<Listing, ToolError> {
    let paging = Paging { total: rows.len(), offset: errand.arguments.integer("offset").unwrap_or(0) as usize };
    let shown = rows.into_iter().skip(paging.offset).take(errand.arguments.bound("limit", limit) as usize);
    let (pages, snippets): (Vec<Page>, Vec<_>) = shown.unzip();
    let flags = flags(errand, memory, all, &pages)?;
    let listed = |(page, snippet): (Page, _)| Listed {
        flags: flags.iter().filter(|it| it.page == page.name).cloned().collect(),
        page,
        snippet,
    };
    let notes = all.1.iter().take(5).map(|path| format!("not read: {path} (a link, binary or over 1 MiB)")).collect();
    Ok(Listing { pages: pages.into_iter().zip(snippets).map(listed).collect(), paging, notes })
}

fn flags(
    errand: &Errand,
    memory: &Memory,
    (pages, unread): (&[Page], &[String]),
    shown: &[Page],
) -> Result<Vec<Flag>, ToolError> {
    let of_pins = with_project(errand, shown, |locator| {
        let each = shown.iter().zip(locator.into_iter().cycle()).map(|(page, locator)| memory.pin_flags(page, locator));
        Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
    })?;
    Ok([of_pins, memory.flags(pages, unread)].concat())
}

pub(crate) fn search(errand: &Errand) -> Result<Reply, ToolError> {
    let (memory, text) = (errand.host.memory()?, |name| errand.arguments.text(name));
    let (pages, unread) = memory.pages();
    let mode = text("mode").and_then(|mode| mode.parse().ok());
    let (hits, warning) =
        memory.search(&pages, text("query").unwrap_or_default(), mode, errand.control).map_err(plainly)?;
    let rows = hits.into_iter().map(|hit| (hit.page, Some(hit.snippet))).collect();
    Ok(Reply::new(listing(errand, &memory, (&pages, &unread), rows, 10)?).with_note(warning))
}

pub(crate) fn list(errand: &Errand) -> Result<Reply, ToolError> {
    let memory = errand.host.memory()?;
    let (pages, unread) = memory.pages();
    let mut rows: Vec<_> = pages.iter().map(|page| (page.clone(), None)).collect();
    rows.sort_by(|(a, _), (b, _)| a.is_archived().cmp(&b.is_archived()).then(b.date.cmp(&a.date)));
    Ok(Reply::new(listing(errand, &memory, (&pages, &unread), rows, 50)?))
}

pub(crate) fn read(errand: &Errand) -> Result<Reply, ToolError> {
    let memory = errand.host.memory()?;
    let (pages, unread) = memory.pages();
    let (page, linked_from) =
        memory.page(&pages, &unread, errand.arguments.text("page").unwrap_or_default()).map_err(plainly)?;
    let mut flags = flags(errand, &memory, (&pages, &unread), std::slice::from_ref(&page))?;
    flags.retain(|flag| flag.page == page.name);
    let offset = errand.arguments.integer("offset").unwrap_or(0) as usize;
    let content = page.content.split_inclusive('\n').skip(offset).collect();
    Ok(Reply::new(Read { listed: Listed { page, snippet: None, flags }, content, offset, linked_from }))
}

pub(crate) fn ingest(errand: &Errand) -> Result<Reply, ToolError> {
    let (memory, control, text) = (errand.host.memory()?, errand.control, |name| errand.arguments.text(name));
    let (name, written) = (text("page").unwrap_or_default(), errand.arguments.texts("pins"));
    let mut note = Note {
        page: name,
        title: text("title"),
        content: text("content").unwrap_or_default(),
        status: text("status"),
        pins: None,
    };
    if written.len() > MAX_PINS {
        return Err(ToolError::invalid(format!("`pins` has {} items, and the limit is {MAX_PINS}", written.len())));
    } else if !written.is_empty() {
        // A name that is not found is repeated in the error.
        memory.check_privacy("pins", &written.join("\n")).map_err(plainly)?;
        let pins = errand.session()?.answer(control, |graph| {
            let locator = Locator::new(graph, control);
            written.iter().map(|node| Ok(locator.pin(graph.find(node, control)?)?)).collect()
        });
        note.pins = Some(pins?);
    } else if errand.arguments.has("pins") {
        note.pins = Some(Vec::new());
    }
    let (is_new, upkeep) = with_project(errand, &memory.pages().0, |locator| Ok(memory.ingest(&note, locator)?))?;
    let pinned = note.pins.iter().flatten().map(|pin| format!("\npinned to {}", pin.node));
    let heading = format!(
        "{} {name}{}",
        if is_new { "saved" } else { "replaced" },
        if is_new { "" } else { "; its earlier text is in git" }
    );
    let result = json!({"page": name, "created": is_new, "pins": note.pins});
    Ok(written_reply(result, [heading].into_iter().chain(pinned).collect(), name, upkeep))
}

pub(crate) fn correct_voice(errand: &Errand) -> Result<Reply, ToolError> {
    let (memory, correction) = (errand.host.memory()?, errand.arguments.text("correction").unwrap_or_default());
    let upkeep = with_project(errand, &memory.pages().0, |locator| Ok(memory.correct_voice(correction, locator)?))?;
    let text = "saved; it is in get_core now, and `girder memory sync` puts it in the agents' instruction files";
    Ok(written_reply(json!({"saved": true}), text.to_owned(), "", upkeep))
}

/// Tells of the page's own problems, and only counts the others.
fn written_reply(mut result: serde_json::Value, mut text: String, page: &str, upkeep: Upkeep) -> Reply {
    let (own, others): (Vec<_>, Vec<_>) = upkeep.flags.iter().partition(|flag| flag.page == page);
    text.extend(
        own.iter().map(|flag| &flag.problem).chain(&upkeep.warnings).map(|problem| format!("\nwarning: {problem}")),
    );
    text.extend(
        (!others.is_empty())
            .then(|| format!("\nproblems in other notes: {}; memory_maintenance lists them", others.len())),
    );
    (result["flags"], result["warnings"]) = (json!(own), json!(upkeep.warnings));
    Reply::new(Stated::new(result, text))
}

pub(crate) fn core(errand: &Errand) -> Result<Reply, ToolError> {
    let core = errand.host.memory()?.core();
    let (text, dropped) = (core.text.clone(), core.dropped.join(", "));
    Ok(Reply::new(Stated::new(core, text))
        .with_note((!dropped.is_empty()).then(|| format!("(left out for `core_tokens`: {dropped})"))))
}

pub(crate) fn maintenance(errand: &Errand) -> Result<Reply, ToolError> {
    let memory = errand.host.memory()?;
    let mut upkeep = with_project(errand, &memory.pages().0, |locator| Ok(memory.maintain(locator)?))?;
    let paging = Paging { total: upkeep.flags.len(), offset: errand.arguments.integer("offset").unwrap_or(0) as usize };
    upkeep.flags =
        upkeep.flags.into_iter().skip(paging.offset).take(errand.arguments.bound("limit", 50) as usize).collect();
    Ok(Reply::new(Tended { store: memory.folder().to_owned(), upkeep, paging }))
}

/// A note that is pinned to what an answer shows.
#[derive(Serialize)]
pub(crate) struct Pinned {
    page: String,
    title: String,
    node: String,
    state: PinState,
    #[serde(skip)]
    pub line: String,
}

/// None unless the caller has the `memory` set.
pub(crate) fn pinned(call: &Call, nodes: &[NodeId]) -> Outcome<Vec<Pinned>> {
    let Some(errand) = call.errand.filter(|errand| errand.sets.contains(&ToolSet::Memory)) else {
        return Ok(Vec::new());
    };
    let pins = Pins::read(&errand.host.home);
    let describe = |(note, id, state): (&girder_memory::PinnedNote, NodeId, PinState)| {
        let place = call.place(id);
        Pinned {
            page: note.page.clone(),
            title: note.title.clone(),
            line: note.mention(place.short(), state),
            node: place.node,
            state,
        }
    };
    Ok(pins.on(&Locator::new(call.graph, call.control), nodes)?.into_iter().map(describe).collect())
}
