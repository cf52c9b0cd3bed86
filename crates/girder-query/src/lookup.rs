//! From what a caller wrote to the nodes that it names.

use std::cmp::Reverse;

use girder_index::Control;
use girder_model::{DefFlags, DefKind};

use crate::paths::{folder_of, stem_of};
use crate::sites::without_twin_number;
use crate::{Error, Graph, Node, NodeId, Result};

const SUGGESTIONS: usize = 5;
/// The least similarity, from 0 to 1, that makes a name worth suggesting.
const NEAR: f64 = 0.6;

/// How the parts of a written name line up with a definition. Only the best fit counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// They end its qualified name.
    Qualified,
    /// They end its folders, file and qualified name.
    Module,
    /// They occur among those in order, as in a path through a re-export.
    Scattered,
}

impl Graph {
    /// The one node that `written` names.
    pub fn find(&self, written: &str, control: &Control) -> Result<NodeId> {
        let candidates = self.find_all(written, control)?;
        let bodies: Vec<NodeId> =
            candidates.iter().copied().filter(|&id| !self.node(id).has(DefFlags::OVERLOAD)).collect();
        match (&candidates[..], &bodies[..]) {
            ([only], _) => Ok(*only),
            (_, [body]) if candidates.iter().all(|candidate| candidate.file() == body.file()) => Ok(*body),
            _ => Err(Error::Ambiguous { name: written.to_owned(), candidates }),
        }
    }

    /// Every node that `written` names, the project's own source first. Never empty.
    pub fn find_all(&self, written: &str, control: &Control) -> Result<Vec<NodeId>> {
        let written = written.trim();
        let mut found = self.candidates(written, control)?;
        if found.is_empty() {
            return Err(self.not_found(written, written, None, control)?);
        }
        found.sort_by_key(|&id| (self.obscurity(id), id));
        Ok(found)
    }

    /// The definitions that a name fits, without reading it as a path.
    pub(crate) fn find_by_name(&self, written: &str) -> Result<Vec<NodeId>> {
        let parts = parts(written);
        let mut nodes = self.named(written)?.to_vec();
        if nodes.is_empty()
            && let Some(last) = parts.last()
        {
            let name = bare(last.strip_suffix("~field").unwrap_or(last));
            nodes = self.best_fits(&parts, self.named(name)?.iter().map(|&id| self.node(id)));
        }
        Ok(nodes)
    }

    /// Orders what a caller probably means before test code, locals and fields.
    pub(crate) fn obscurity(&self, id: NodeId) -> impl Ord + use<> {
        let node = self.node(id);
        let minor = node.definition.is_some_and(|def| !def.kind.is_function() && !def.kind.is_type());
        (node.is_test_code(), node.has(DefFlags::LOCAL), minor)
    }

    fn candidates(&self, written: &str, control: &Control) -> Result<Vec<NodeId>> {
        if let Some(file) = self.file_at(written) {
            return Ok(vec![file]);
        }
        if let Some((path, name)) = written.split_once("::")
            && !path.starts_with('"')
            && (path.contains(['/', '\\']) || girder_lang::language_of(path).is_some())
        {
            let files = self.files_named(path, control)?;
            let mut found = Vec::new();
            for &file in &files {
                found.extend(self.find_in(file, name)?);
            }
            return if found.is_empty() {
                Err(self.not_found(written, name, Some(files[0]), control)?)
            } else {
                Ok(found)
            };
        }
        let named = self.find_by_name(written)?;
        if !named.is_empty() {
            return Ok(named);
        }
        if let Some((path, line)) = written.rsplit_once(':')
            && let Ok(line) = line.parse()
        {
            return match self.files_named(path, control)?[..] {
                [file] => Ok(vec![self.at_line(file, line)?]),
                ref files => Ok(files.iter().map(|&file| self.at_line(file, line).unwrap_or(file)).collect()),
            };
        }
        self.files_written(written)
    }

    fn files_written(&self, written: &str) -> Result<Vec<NodeId>> {
        let path = self.relative(written)?;
        let on_disk = self.snapshot().root().join(&path);
        if self.file_at(&path).is_none() && on_disk.is_file() {
            return Err(Error::NotIndexed(path));
        }
        Ok(self.files_ending(&path))
    }

    /// Never empty.
    fn files_named(&self, written: &str, control: &Control) -> Result<Vec<NodeId>> {
        let files = self.files_written(written)?;
        if files.is_empty() { Err(self.not_found(written, written, None, control)?) } else { Ok(files) }
    }

    fn find_in(&self, file: NodeId, name: &str) -> Result<Vec<NodeId>> {
        // What was printed comes back as itself, even if it also ends a longer name.
        for shorten in [|qualified| qualified, without_twin_number] as [fn(&str) -> &str; 2] {
            let exact = |node: &Node| node.definition.is_some_and(|definition| shorten(&definition.qualified) == name);
            let found: Vec<NodeId> = self.definitions(file)?.filter(exact).map(|node| node.id).collect();
            if !found.is_empty() {
                return Ok(found);
            }
        }
        let found = self.best_fits(&parts(name), self.definitions(file)?);
        if found.is_empty() {
            return Ok(self.definitions(file)?.filter(|node| node.name() == name).map(|node| node.id).collect());
        }
        Ok(found)
    }

    /// The definition named on a line, or else the innermost one around it, or else the file.
    fn at_line(&self, file: NodeId, line: u32) -> Result<NodeId> {
        let lines = self.outline(file)?.lines;
        if !(1..=lines).contains(&line) {
            return Err(Error::NoSuchLine { path: self.file(file).path.clone(), lines });
        }
        let around: Vec<_> = (self.definitions(file)?)
            .filter_map(|node| Some((node.id, node.definition?)))
            .filter(|(_, definition)| (definition.first_line..=definition.end_line).contains(&line))
            .collect();
        // Of several on one line, as in `const api = { get() {} }`, the first that runs is meant.
        let named_here = around.iter().filter(|(_, definition)| definition.line == line);
        let runs = |kind: DefKind| kind.is_function() || kind == DefKind::Test;
        let chosen = named_here.min_by_key(|(_, definition)| !runs(definition.kind)).or(around.last());
        Ok(chosen.map_or(file, |&(id, _)| id))
    }

    fn best_fits<'g>(&self, written: &[&str], nodes: impl Iterator<Item = Node<'g>>) -> Vec<NodeId> {
        let fits: Vec<(Fit, NodeId)> = nodes.filter_map(|node| Some((fit(written, node)?, node.id))).collect();
        let best = fits.iter().map(|&(fit, _)| fit).min();
        fits.into_iter().filter(|&(fit, _)| Some(fit) == best).map(|(_, id)| id).collect()
    }

    fn not_found(&self, written: &str, name: &str, within: Option<NodeId>, control: &Control) -> Result<Error> {
        let is_path = within.is_none() && (name.contains('/') || girder_lang::language_of(name).is_some());
        let parts = parts(name);
        let wanted = if is_path { stem_of(name) } else { parts.last().map_or(name, |last| bare(last)) }.to_lowercase();
        let holder = parts.iter().rev().nth(1).filter(|_| !is_path);
        let mut near = self.gather(control, |file| {
            let nodes: Vec<Node> = if is_path { vec![self.node(file)] } else { self.definitions(file)?.collect() };
            let rate = |node: Node| {
                let name = if is_path { stem_of(node.name()) } else { node.name() };
                let similarity = similarity(&wanted, name)?;
                let same_holder =
                    holder.zip(node.definition).is_some_and(|(holder, def)| def.qualified.contains(holder));
                let bonus = if same_holder || within == Some(file) { 0.2 } else { 0.0 };
                Some((Reverse(((similarity + bonus) * 100.0) as u32), node.id))
            };
            Ok(nodes.into_iter().filter_map(rate).collect())
        })?;
        near.sort_by_cached_key(|&(similarity, id)| (similarity, self.obscurity(id), id));
        let near = near.into_iter().take(SUGGESTIONS).map(|(_, id)| id).collect();
        Ok(Error::NotFound { name: written.to_owned(), near })
    }
}

fn similarity(wanted: &str, name: &str) -> Option<f64> {
    if wanted.len() > 2 * name.len() || name.len() > 3 * wanted.len() {
        return None;
    }
    let name = name.to_lowercase();
    let edits = strsim::normalized_levenshtein(wanted, &name).max(strsim::jaro(wanted, &name) - 0.25);
    let similarity = if name.contains(wanted) { edits.max(NEAR) } else { edits };
    (similarity >= NEAR).then_some(similarity)
}

fn fit(written: &[&str], node: Node) -> Option<Fit> {
    let definition = node.definition.filter(|definition| definition.kind != DefKind::Impl)?;
    let same = |written: &str, part: &str| {
        written == part
            || written == without_twin_number(part)
            || written == bare(part)
            || written == part.replace('-', "_")
    };
    let ends = |parts: &[&str]| {
        parts.len() >= written.len() && written.iter().rev().zip(parts.iter().rev()).all(|(a, b)| same(a, b))
    };
    let qualified = parts(&definition.qualified);
    if !same(written.last()?, qualified.last()?) {
        return None;
    }
    if ends(&qualified) {
        return Some(Fit::Qualified);
    }
    let path = &node.file.path;
    let full: Vec<&str> = folder_of(path).split('/').chain([stem_of(path)]).chain(qualified).collect();
    if ends(&full) {
        return Some(Fit::Module);
    }
    let mut rest = full.iter();
    written.iter().all(|written| rest.any(|part| same(written, part))).then_some(Fit::Scattered)
}

/// Splits at `.` and `::`, except inside a quoted title.
fn parts(name: &str) -> Vec<&str> {
    let name = name.strip_suffix("()").unwrap_or(name);
    let (mut quoted, mut escaped) = (false, false);
    let separates = |character: char| {
        quoted ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        !quoted && matches!(character, '.' | ':')
    };
    name.split(separates).filter(|part| !part.is_empty()).skip_while(|&part| part == "crate").collect()
}

/// A part as [`Definition::name`](girder_model::Definition::name) has it.
fn bare(part: &str) -> &str {
    let part = without_twin_number(part);
    part.strip_prefix('"').and_then(|title| title.strip_suffix('"')).unwrap_or(part)
}
