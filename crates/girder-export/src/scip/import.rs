//! Takes from a compiler's index the answers to the sites that the resolver left open.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use girder_index::Control;
use girder_model::{Certainty, DefFlags, DefKind, SiteKind};
use girder_query::{Graph, NodeId, SettledFile, SettledSite, Settlements, Site};
use protobuf::Message;
use scip::symbol::{is_local_symbol, parse_symbol};
use scip::types::{Document, Index, PositionEncoding, SymbolRole};
use serde::Serialize;

use super::positions::Lines;
use crate::{Error, Result};

/// Protocol buffers end at twice this, and a parsed index takes several times its size.
const MAX_MIB: u64 = 1024;

#[derive(Default, Serialize)]
pub struct Imported {
    /// The documents that match their file.
    pub matched: usize,
    /// The documents whose file has other text now.
    pub outdated: Vec<String>,
    /// The documents of files that are not indexed here.
    pub foreign: usize,
    /// In the files that match, the sites that the resolver left open.
    pub open: usize,
    pub settled: usize,
}

/// A symbol, with its document's file if it is known only there.
type Key<'i> = (Option<NodeId>, &'i str);

#[derive(Default)]
struct Compiled<'i> {
    /// By file and offset.
    references: BTreeMap<NodeId, HashMap<u32, Vec<Key<'i>>>>,
    /// None where that is no definition of Girder's, or is in a file that does not match.
    definitions: HashMap<Key<'i>, Vec<Option<NodeId>>>,
    /// The packages of the index's definitions and of the project's manifests.
    own_packages: HashSet<String>,
}

/// The paths of the index start at `base`, which is under the root. If none is given, it is worked out.
pub fn import_scip(
    graph: &Graph,
    path: &Path,
    base: Option<&str>,
    control: &Control,
) -> Result<(Settlements, Imported)> {
    let index = read(path)?;
    let base = base.map_or_else(|| Ok(base_of(graph, &index, path)), |base| graph.relative(base))?;
    let (mut compiled, mut imported) = (Compiled::default(), Imported::default());
    let manifests = graph.snapshot().manifests();
    compiled.own_packages.extend(manifests.iter().filter_map(girder_lang::package).map(|package| package.name));
    for document in &index.documents {
        if control.is_cancelled() {
            return Err(girder_index::Error::Cancelled.into());
        }
        let file = graph.file_at(&under(&base, document));
        let offsets = file.map(|file| graph.text(file)).transpose()?.and_then(|text| offsets(document, &text));
        match (file, &offsets) {
            (Some(_), Some(_)) => imported.matched += 1,
            (Some(_), None) => imported.outdated.push(under(&base, document)),
            (None, _) => imported.foreign += 1,
        }
        compiled.add(graph, document, file.zip(offsets))?;
    }
    if imported.matched == 0 {
        let (path, count, outdated) = (path.display(), index.documents.len(), imported.outdated.len());
        return Err(Error::Invalid(format!(
            "none of the {count} documents of {path} matches a file here ({outdated} have changed); index the project \
             again, or give the folder that its paths start at with --base"
        )));
    }
    let mut settlements = Settlements::default();
    let positions: HashMap<NodeId, usize> = compiled.references.keys().copied().zip(0..).collect();
    for (&file, references) in &compiled.references {
        let mut open: Vec<Site> = graph.sites(file)?.filter(|site| Graph::is_open(site.answer)).collect();
        open.dedup_by_key(|site| site.link.offset);
        let mut sites = Vec::new();
        for &site in &open {
            let symbols = references.get(&site.link.offset).map_or(&[][..], Vec::as_slice);
            let Some((certainty, targets)) = compiled.answer(graph, site, symbols)? else { continue };
            let place = |&id: &NodeId| Some((*positions.get(&id.file())?, graph.node(id).definition?.name_offset));
            let Some(targets) = targets.iter().map(place).collect() else { continue };
            let namesakes = graph.named(&site.answer.name)?.len();
            sites.push(SettledSite { offset: site.link.offset, certainty, targets, namesakes });
        }
        (imported.open, imported.settled) = (imported.open + open.len(), imported.settled + sites.len());
        let source = graph.node(file).file;
        settlements.files.push(SettledFile { path: source.path.clone(), sha256: source.sha256(), sites });
    }
    Ok((settlements, imported))
}

fn read(path: &Path) -> Result<Index> {
    let mut file = File::open(path).map_err(Error::io(path))?;
    if file.metadata().map_err(Error::io(path))?.len() > MAX_MIB << 20 {
        return Err(Error::Invalid(format!("{} is larger than the limit of {MAX_MIB} MiB", path.display())));
    }
    Index::parse_from_reader(&mut file)
        .map_err(|error| Error::Invalid(format!("{} is not a SCIP index: {error}", path.display())))
}

/// Of the root, the index's own root and the folder that it lies in, the one where most of its paths exist.
fn base_of(graph: &Graph, index: &Index, path: &Path) -> String {
    let declared = url::Url::parse(&index.metadata.project_root).ok().and_then(|url| url.to_file_path().ok());
    let beside = dunce::canonicalize(path).ok().and_then(|path| path.parent().map(PathBuf::from));
    let folders = [beside, declared].into_iter().flatten().filter_map(|folder| graph.relative(folder.to_str()?).ok());
    let present = |base: &String| index.documents.iter().filter(|it| graph.file_at(&under(base, it)).is_some()).count();
    [String::new()].into_iter().chain(folders).max_by_key(present).unwrap_or_default()
}

fn under(base: &str, document: &Document) -> String {
    format!("{base}/{}", document.relative_path.replace('\\', "/")).trim_start_matches('/').to_owned()
}

/// Where each occurrence starts, if the document is of this text.
///
/// Indexes seldom hold the text or a hash of it. But an edit that moves a name leaves some occurrence that covers half
/// a word or none, and one that replaces a name leaves a symbol that is spelled otherwise.
fn offsets(document: &Document, text: &str) -> Option<Vec<u32>> {
    use PositionEncoding::{UTF8CodeUnitOffsetFromLineStart as Bytes, UTF16CodeUnitOffsetFromLineStart as Units};
    if !document.text.is_empty() && document.text.trim_start_matches('\u{feff}').lines().ne(text.lines()) {
        return None;
    }
    let lines = Lines::new(text);
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let read = |encoding| {
        let place = |occurrence| {
            let range = lines.bytes(occurrence, encoding)?;
            let (before, word, after) = (&text[..range.start], text.get(range.clone())?, &text[range.end..]);
            let is_cut = word.starts_with(is_in_word) && before.ends_with(is_in_word)
                || word.ends_with(is_in_word) && after.starts_with(is_in_word);
            let is_name = word.chars().all(is_in_word) && !is_local_symbol(&occurrence.symbol);
            let is_declared = occurrence.symbol_roles & SymbolRole::Definition as i32 != 0;
            let must_be_spelled = is_name && (is_declared || before.ends_with('.'));
            let is_misspelled =
                must_be_spelled && !occurrence.symbol.contains(word) && !occurrence.symbol.ends_with('/');
            let fits = word.contains('\n') || !is_cut && word.trim() == word;
            fits.then_some((range.start as u32, is_misspelled))
        };
        let places: Vec<(u32, bool)> = document.occurrences.iter().map(place).collect::<Option<_>>()?;
        // An alias is spelled otherwise too, so such an occurrence is only left out.
        Some(places.into_iter().map(|(offset, is_misspelled)| if is_misspelled { u32::MAX } else { offset }).collect())
    };
    match document.position_encoding.enum_value_or_default() {
        PositionEncoding::UnspecifiedPositionEncoding => read(Units).or_else(|| read(Bytes)),
        encoding => read(encoding),
    }
}

impl<'i> Compiled<'i> {
    fn add(&mut self, graph: &Graph, document: &'i Document, matched: Option<(NodeId, Vec<u32>)>) -> Result<()> {
        if let Some((file, _)) = matched {
            self.references.entry(file).or_default();
        }
        let mut last_package = "";
        for (position, occurrence) in document.occurrences.iter().enumerate() {
            let place = matched.as_ref().map(|(file, offsets)| (*file, offsets[position]));
            let key =
                (place.map(|(file, _)| file).filter(|_| is_local_symbol(&occurrence.symbol)), &*occurrence.symbol);
            if occurrence.symbol_roles & SymbolRole::Definition as i32 != 0 {
                let node = place.map(|(file, offset)| graph.named_at(file, offset)).transpose()?.flatten();
                self.definitions.entry(key).or_default().push(node);
                if let Some(package) = package_of(key.1).filter(|&package| package != last_package) {
                    self.own_packages.insert(package.to_owned());
                    last_package = package;
                }
            } else if let Some((file, offset)) = place {
                self.references.entry(file).or_default().entry(offset).or_default().push(key);
            }
        }
        Ok(())
    }

    fn answer(&self, graph: &Graph, site: Site, symbols: &[Key]) -> Result<Option<(Certainty, Vec<NodeId>)>> {
        let (_, candidates) = graph.meaning(site)?;
        let is_foreign = |key: &Key| {
            let package = package_of(key.1).filter(|package| *package != "." && !self.own_packages.contains(*package));
            package.is_some() && !self.definitions.contains_key(key) && parse_symbol(key.1).is_ok()
        };
        if !symbols.is_empty() && symbols.iter().all(is_foreign) {
            // The outside member may be one that the project implements.
            for &candidate in &candidates {
                if graph.node(candidate).semantics().structural_interfaces || graph.extends_outside(candidate)? {
                    return Ok(None);
                }
            }
            return Ok(Some((Certainty::External, Vec::new())));
        }
        let mut declared = BTreeSet::new();
        for key in symbols {
            let nodes: Vec<NodeId> = self.definitions.get(key).into_iter().flatten().flatten().copied().collect();
            if nodes.is_empty() {
                return Ok(None);
            }
            declared.extend(nodes);
        }
        let is_of =
            |id: NodeId, kinds: &[DefKind]| graph.node(id).definition.is_some_and(|it| kinds.contains(&it.kind));
        let is_lesser = |&id: &NodeId| {
            graph.node(id).has(DefFlags::OVERLOAD | DefFlags::STAND_IN)
                || site.link.kind != SiteKind::Type && is_of(id, &[DefKind::Interface, DefKind::Alias])
        };
        if !declared.iter().all(is_lesser) {
            declared.retain(|id| !is_lesser(id));
        }
        let is_named = |&id: &NodeId| graph.node(id).name() == site.answer.name || is_of(id, &[DefKind::Constructor]);
        if declared.is_empty() || !declared.iter().all(is_named) {
            return Ok(None);
        }
        let mut targets = declared.clone();
        for &id in
            declared.iter().filter(|&&id| graph.node(id).has(DefFlags::MEMBER) && !is_of(id, &[DefKind::Constructor]))
        {
            targets.extend(graph.implementations(id)?.items.into_iter().map(|item| item.node));
        }
        let certainty = if targets.len() == 1 { Certainty::Must } else { Certainty::May };
        let classes = declared.iter().filter(|&&id| is_of(id, &[DefKind::Constructor]));
        targets.extend(classes.filter_map(|&id| graph.node(id).parent()));
        let is_narrower = site.answer.certainty == Certainty::Unknown || targets.len() < candidates.len();
        Ok(is_narrower.then(|| (certainty, targets.into_iter().collect())))
    }
}

/// A symbol is a scheme, a manager, a package, a version and the rest, with spaces between.
fn package_of(symbol: &str) -> Option<&str> {
    symbol.split(' ').nth(2)
}
