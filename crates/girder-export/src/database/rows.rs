//! A file's rows. Ids come from paths and names, so they are the same however the database came to be.

use std::collections::HashSet;

use girder_model::{Certainty, DefFlags, RegionKinds};
use girder_query::{Found, Graph, NodeId, Result};
use rusqlite::types::Value;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

/// The tables that depend on a file's text alone, on other files too, and on other files' routes.
pub(super) const OWN: &[&str] = &["symbols", "regions", "complexity"];
pub(super) const LINKED: &[&str] = &["references", "edges"];
pub(super) const JOINED: &[&str] = &["patterns", "pattern_edges"];

/// So that JavaScript reads them exactly.
const ID_BITS: u32 = 53;
const MAX_SIGNATURE_BYTES: usize = 1000;

pub(super) type Rows = Vec<(&'static str, Vec<Value>)>;

macro_rules! row {
    ($table:literal: $($value:expr),+ $(,)?) => { ($table, vec![$(Value::from($value)),+]) };
}

pub(super) fn file_id(path: &str) -> i64 {
    (xxh3_64(path.as_bytes()) >> (u64::BITS - ID_BITS)) as i64
}

pub(super) fn digest(rows: &Rows) -> i64 {
    let mut hasher = Xxh3::new();
    for value in rows.iter().flat_map(|(_, values)| values) {
        match value {
            Value::Integer(number) => hasher.update(&number.to_le_bytes()),
            Value::Text(text) => hasher.update(text.as_bytes()),
            _ => {}
        }
        hasher.update(&[0]);
    }
    hasher.digest() as i64
}

pub(super) struct Maker<'g> {
    pub(super) graph: &'g Graph,
    /// The files that the database has as they are now.
    pub(super) current: HashSet<NodeId>,
    /// The ids of its other files, and of their symbols.
    pub(super) kept: HashSet<i64>,
}

impl Maker<'_> {
    fn file_id(&self, id: NodeId) -> i64 {
        file_id(&self.graph.node(id.file()).file.path)
    }

    fn symbol_id(&self, id: NodeId) -> Option<i64> {
        let name = self.graph.node(id).definition?.qualified.as_bytes();
        Some((xxh3_64_with_seed(name, self.file_id(id) as u64) >> (u64::BITS - ID_BITS)) as i64)
    }

    fn is_stored(&self, id: NodeId) -> bool {
        self.current.contains(&id.file()) || self.kept.contains(&self.symbol_id(id).unwrap_or_else(|| self.file_id(id)))
    }

    pub(super) fn own(&self, file: NodeId) -> Result<Rows> {
        let (graph, id, text) = (self.graph, self.file_id(file), self.graph.text(file)?);
        let (source, outline) = (graph.node(file).file, graph.outline(file)?);
        let mut rows =
            vec![row!("files": id, source.path.clone(), source.language.name.to_owned(), source.size as i64,
            source.sha256(), outline.lines, graph.node(file).is_test_code(), !outline.broken_lines.is_empty())];
        for (node, it) in graph.definitions(file)?.filter_map(|node| Some((node, node.definition?))) {
            let [signature, doc] = [it.signature, it.doc].map(|span| text.get(span.range()).unwrap_or_default());
            let signature = signature[..signature.floor_char_boundary(MAX_SIGNATURE_BYTES)].to_owned();
            let (symbol, parent) = (self.symbol_id(node.id), node.parent().and_then(|parent| self.symbol_id(parent)));
            rows.push(row!("symbols": symbol, id, parent, it.name.clone(), it.qualified.clone(), it.kind.to_string(),
                it.line, it.first_line, it.end_line, it.name_offset, it.span.start, it.span.end, signature,
                (!doc.is_empty()).then(|| doc.to_owned()), node.has(DefFlags::EXPORTED), node.has(DefFlags::TEST)));
            if it.kind.has_complexity() {
                let counts = it.complexity;
                rows.push(
                    row!("complexity": symbol, id, counts.decisions, counts.loops, counts.nesting, counts.parameters),
                );
            }
        }
        for region in graph.snapshot().regions(source.id)?.iter().filter(|it| it.span.start < it.span.end) {
            let kinds = [
                (RegionKinds::OUTPUT, "output"),
                (RegionKinds::EMBEDDED, "embedded"),
                (RegionKinds::DOC_COMMENT, "doc_comment"),
                (RegionKinds::COMMENT, "comment"),
            ];
            let kind = kinds.iter().find(|(kind, _)| region.kinds.contains(*kind)).map_or("string_literal", |it| it.1);
            rows.push(row!("regions": id, region.span.start, region.span.end, kind.to_owned()));
        }
        Ok(rows)
    }

    /// The candidates of an unknown site are left out, since sites times namesakes grows quadratically.
    pub(super) fn linked(&self, file: NodeId) -> Result<Rows> {
        let (id, mut rows) = (self.file_id(file), Rows::new());
        for (site, position) in self.graph.sites(file)?.zip(0_u32..) {
            let is_unknown = site.answer.certainty == Certainty::Unknown;
            let (certainty, targets) =
                if is_unknown { (Certainty::Unknown, Vec::new()) } else { self.graph.meaning(site)? };
            let (owner, kind) = (self.symbol_id(site.owner()), site.link.kind.to_string());
            rows.push(
                row!("references": id, position, owner, kind.clone(), site.answer.name.to_string(), site.link.line,
                site.link.offset, certainty.to_string()),
            );
            for target in targets.into_iter().filter(|&target| self.is_stored(target)) {
                rows.push(
                    row!("edges": id, position, owner, self.file_id(target), self.symbol_id(target), kind.clone(),
                    certainty.to_string()),
                );
            }
        }
        Ok(rows)
    }

    /// Takes the patterns of one file.
    pub(super) fn joined(&self, patterns: &[Found]) -> Rows {
        let mut rows = Rows::new();
        for (found, position) in patterns.iter().zip(0_u32..) {
            let id = self.file_id(found.owner);
            let fields: serde_json::Value = found.fields.iter().map(|(name, value)| (*name, value.as_str())).collect();
            rows.push(row!("patterns": id, position, found.kind.to_string(), self.symbol_id(found.owner), found.line,
                found.offset, fields.to_string()));
            for lead in found.leads.iter().filter(|lead| self.is_stored(lead.node)) {
                rows.push(row!("pattern_edges": id, position, self.file_id(lead.node), self.symbol_id(lead.node),
                    lead.certainty.to_string()));
            }
        }
        rows
    }
}
