//! The edited files, and what differs in them.

use std::collections::HashSet;
use std::thread;

use girder_lang::{Digested, Language};
use girder_model::{DefFlags, DefKind, Definition};
use girder_query::{ChangeKind, Graph, Result, Side, compare, shared_name};

use crate::event::{Before, Edit};
use crate::parsing_thread;

/// An edit with its paths from the root, and both of its texts parsed.
pub(crate) struct EditedFile {
    pub(crate) old_path: String,
    pub(crate) path: String,
    pub(crate) edit: Edit,
    old: Option<Digested>,
    new: Option<Digested>,
}

/// A changed definition, or with none a changed file.
pub(crate) struct Change<'a> {
    pub(crate) kind: ChangeKind,
    pub(crate) old: Option<Version<'a>>,
    pub(crate) new: Option<Version<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub(crate) file: &'a EditedFile,
    pub(crate) path: &'a str,
    pub(crate) definition: Option<&'a Definition>,
    pub(crate) parent: Option<&'a Definition>,
    /// Empty if only the index remembers it.
    pub(crate) header: &'a str,
}

impl EditedFile {
    pub(crate) fn parse(old_path: String, path: String, edit: Edit) -> Option<Self> {
        let digest = |text: Option<&str>| text.map(|text| edit.language.digest(text));
        let (old, new) = thread::scope(|scope| {
            let old = parsing_thread().spawn_scoped(scope, || digest(edit.before.text())).ok()?;
            let new = digest(edit.after.as_deref());
            Some((old.join().ok()?, new))
        })?;
        let is_refused = old.iter().chain(&new).any(|digested| digested.is_too_complex);
        (!is_refused).then_some(Self { old_path, path, edit, old, new })
    }

    pub(crate) fn language(&self) -> &'static Language {
        self.edit.language
    }

    /// As they are now.
    pub(crate) fn definitions(&self) -> &[Definition] {
        self.new.as_ref().map_or(&[], |new| &new.outline.definitions)
    }

    /// The line of a syntax error that the edit brought.
    pub(crate) fn new_error(&self, graph: &Graph) -> Result<Option<u32>> {
        let Some(new) = &self.new else { return Ok(None) };
        let old: &[u32] = match (&self.old, graph.file_at(&self.old_path)) {
            (Some(old), _) => &old.outline.broken_lines,
            (None, Some(indexed)) if self.is_uncertain() => &graph.outline(indexed)?.broken_lines,
            _ => &[],
        };
        let new = &new.outline.broken_lines;
        Ok(new.iter().find(|line| !old.contains(line)).copied().filter(|_| new.len() > old.len()))
    }

    /// Whether the old text is unknown, so that only the index can say what changed.
    pub(crate) fn is_uncertain(&self) -> bool {
        matches!(self.edit.before, Before::Unknown)
    }

    /// A line of the new text, as a reader can find it.
    pub(crate) fn place(&self, line: u32) -> String {
        match self.edit.cells.partition_point(|&start| start <= line) {
            0 => format!("{}:{line}", self.path),
            cell => format!("{} cell {cell}", self.path),
        }
    }

    fn sides(&self) -> [Option<Side<'_>>; 2] {
        [(&self.old_path, self.edit.before.text(), &self.old), (&self.path, self.edit.after.as_deref(), &self.new)]
            .map(|(path, text, digested)| Some(Side { path, text: text?, digested: digested.as_ref()? }))
    }

    /// The last resort. An outline shows which definitions came and went, and how many arguments each takes.
    fn changes_since_index<'a>(&'a self, graph: &'a Graph) -> Result<Vec<Change<'a>>> {
        let version = |path, text: &'a str, all: &'a [Definition], definition: Option<&'a Definition>| Version {
            file: self,
            path,
            definition,
            parent: definition.and_then(|definition| Some(&all[definition.parent?.index()])),
            header: definition.and_then(|definition| text.get(definition.signature.range())).unwrap_or(""),
        };
        let indexed = graph.file_at(&self.old_path).map(|file| graph.outline(file)).transpose()?;
        let olds = indexed.map_or(&[][..], |outline| &outline.definitions);
        let old = |definition| Some(version(&self.old_path, "", olds, definition));
        let Some(text) = &self.edit.after else {
            let definitions = olds.iter().map(Some).chain([None]);
            return Ok(definitions.map(|it| Change { kind: ChangeKind::Removed, old: old(it), new: None }).collect());
        };
        let new = |definition| Some(version(&self.path, text, self.definitions(), definition));
        let mut changes = Vec::new();
        if self.path != self.old_path {
            changes.push(Change { kind: ChangeKind::Moved, old: old(None), new: new(None) });
        }
        let mut news: std::collections::HashMap<_, _> = self.definitions().iter().map(|it| (it.key, it)).collect();
        for was in olds {
            match news.remove(&was.key) {
                None => changes.push(Change { kind: ChangeKind::Removed, old: old(Some(was)), new: None }),
                Some(is) if is.arity == was.arity => {}
                is => changes.push(Change { kind: ChangeKind::Signature, old: old(Some(was)), new: new(is) }),
            }
        }
        let added = self.definitions().iter().filter(|it| indexed.is_some() && news.contains_key(&it.key));
        changes.extend(added.map(|it| Change { kind: ChangeKind::Added, old: None, new: new(Some(it)) }));
        Ok(changes)
    }
}

impl Before {
    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// By path and line, without those that the change of the definition or file around them implies.
pub(crate) fn changes<'a>(files: &[&'a EditedFile], graph: &'a Graph) -> Result<Vec<Change<'a>>> {
    let (uncertain, known): (Vec<&EditedFile>, Vec<_>) = files.iter().partition(|file| file.is_uncertain());
    let sides: Vec<_> = known.iter().map(|file| file.sides()).collect();
    let version = |spot: girder_query::Spot<'a>| Version {
        file: known[spot.file],
        path: spot.side.path,
        definition: spot.definition,
        parent: spot.parent(),
        header: spot.header(),
    };
    let differences = compare(&sides).into_iter();
    let mut changes: Vec<_> =
        differences.map(|it| Change { kind: it.kind, old: it.old.map(version), new: it.new.map(version) }).collect();
    for file in uncertain {
        changes.extend(file.changes_since_index(graph)?);
    }

    let is_whole = |kind| matches!(kind, ChangeKind::Added | ChangeKind::Removed | ChangeKind::Moved);
    let wholes: HashSet<_> = (changes.iter())
        .filter(|change| is_whole(change.kind) || change.kind == ChangeKind::Renamed)
        .map(|change| (change.subject(), change.new.is_some()))
        // An `impl` block is no more than its members, which have users of their own.
        .filter(|(it, is_there)| *is_there || it.definition.is_none_or(|it| it.kind != DefKind::Impl))
        .map(|(it, is_there)| (it.path, it.definition.map(|definition| definition.key), is_there))
        .collect();
    changes.retain(|change| {
        let it = change.subject();
        let Some(definition) = it.definition else { return true };
        let holder = (it.path, it.parent.map(|parent| parent.key), change.new.is_some());
        // A file that comes or goes is described by its definitions, and one that moves by itself.
        let stays_in_file = change.old.is_some_and(|old| std::ptr::eq(old.file, it.file));
        let follows = it.parent.is_some() || (change.kind == ChangeKind::Moved && stays_in_file);
        let is_implied = is_whole(change.kind) && follows && wholes.contains(&holder);
        !is_implied && (definition.kind != DefKind::Impl || change.kind != ChangeKind::Renamed)
    });
    changes.sort_by_key(|change| (change.subject().path, change.subject().definition.map(|it| it.line)));
    Ok(changes)
}

impl<'a> Change<'a> {
    /// The new version, or the old one of something removed.
    pub(crate) fn subject(&self) -> Version<'a> {
        self.new.or(self.old).expect("a change has at least one side")
    }

    /// Whether code that names the old version can no longer mean it.
    pub(crate) fn takes_name(&self) -> bool {
        let Some(old) = self.old else { return false };
        let is_gone = matches!(self.kind, ChangeKind::Removed | ChangeKind::Renamed);
        let is_elsewhere = self.new.is_some_and(|new| new.path != old.path);
        let Some(definition) = old.definition else { return is_gone || is_elsewhere };
        let left_file = self.new.is_some_and(|new| !std::ptr::eq(new.file, old.file));
        let has_twin = || {
            let mut namesakes = old.file.definitions().iter().filter(|other| other.name == definition.name);
            namesakes.any(|other| shared_name(other) == shared_name(definition))
        };
        (is_gone || (left_file && !definition.flags.contains(DefFlags::MEMBER)))
            && !matches!(definition.kind, DefKind::Impl | DefKind::Test | DefKind::Suite)
            && !has_twin()
    }
}

impl Version<'_> {
    /// As the tools accept it.
    pub(crate) fn node(&self) -> String {
        self.definition.map_or_else(|| self.path.to_owned(), |it| format!("{}::{}", self.path, it.qualified))
    }
}
