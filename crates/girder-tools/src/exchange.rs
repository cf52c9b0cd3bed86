//! The commands that hand the graph to other programs, or take a compiler's.

use std::path::Path;

use girder_export::{Database, Info, Neighbourhood, Request, Synced, export_scip, import_scip};
use girder_index::Control;
use girder_query::Graph;
use serde::Serialize;
use serde_json::json;

use crate::error::plainly;
use crate::reply::Stated;
use crate::views::{Place, count, put, some};
use crate::{ErrorCode, Reply, Session, ToolError};

#[derive(Clone, Copy)]
pub enum Drawing {
    Dot,
    Mermaid,
}

const DRAWN_NEIGHBOURS: usize = 14;

impl Session {
    /// A node with its nearest neighbours and the arrows between them, as JSON to draw from.
    pub fn neighbourhood(&self, node: &str, control: &Control) -> Result<serde_json::Value, ToolError> {
        self.answer(control, |graph| {
            let drawing = Neighbourhood::of(graph, graph.find(node, control)?, 1, DRAWN_NEIGHBOURS, control)?;
            let nodes: Vec<Place> = drawing.nodes.iter().map(|&id| Place::of(graph.node(id))).collect();
            Ok(json!({"nodes": nodes, "arrows": drawing.arrows, "omitted": drawing.omitted}))
        })
    }

    /// `limit` bounds the neighbours in each relation. Zero is no bound, for `depth` too.
    pub fn draw(
        &self,
        node: &str,
        format: Drawing,
        depth: u32,
        limit: usize,
        control: &Control,
    ) -> Result<String, ToolError> {
        let (depth, limit) = (if depth == 0 { u32::MAX } else { depth }, if limit == 0 { usize::MAX } else { limit });
        self.answer(control, |graph| {
            let drawing = Neighbourhood::of(graph, graph.find(node, control)?, depth, limit, control)?;
            Ok(match format {
                Drawing::Dot => drawing.dot(graph),
                Drawing::Mermaid => drawing.mermaid(graph),
            })
        })
    }

    /// Gives the index, and what it holds.
    pub fn export_scip(&self, control: &Control) -> Result<(Vec<u8>, Reply), ToolError> {
        let (bytes, written) = self.answer(control, |graph| Ok(export_scip(graph, control)?))?;
        let text = format!(
            "{}, {}, {}",
            count(written.documents, "document"),
            count(written.definitions, "definition"),
            count(written.references, "reference")
        );
        Ok((bytes, Reply::new(Stated::new(written, text))))
    }

    /// `base` is the folder that the index's paths start at, if it is not to be worked out.
    pub fn import_scip(&self, path: &Path, base: Option<&str>, control: &Control) -> Result<Reply, ToolError> {
        let (settlements, imported) =
            self.answer(control, |graph| Ok(import_scip(&Graph::new(graph.snapshot().clone()), path, base, control)?))?;
        self.imports.save(settlements).map_err(plainly)?;
        let (open, files) = (count(imported.open, "open site"), count(imported.matched, "file"));
        let mut text = format!("settled {} of {open} in {files}\n", imported.settled);
        if !imported.outdated.is_empty() {
            put!(text, "changed since the index was made, and left out: {}", some(&imported.outdated, 5));
        }
        if imported.foreign > 0 {
            put!(text, "not indexed here: {}", count(imported.foreign, "document"));
        }
        Ok(Reply::new(Stated::new(imported, text)))
    }

    pub fn forget_scip(&self) -> Result<Reply, ToolError> {
        let forgotten = self.imports.forget().map_err(plainly)?;
        let text = if forgotten { "the imported index is forgotten" } else { "no index was imported" };
        Ok(Reply::new(Stated::new(json!({"forgotten": forgotten}), text)))
    }

    /// Brings a database up to date, and makes it if there is none.
    pub fn extract(&self, database: &Path, request: &Request, control: &Control) -> Result<Reply, ToolError> {
        // Before the files are looked at, so that the last writer has seen the latest.
        let mut locked = Database::lock(database, true).map_err(plainly)?;
        let synced =
            self.answer(control, |graph| Ok(locked.sync(&Graph::new(graph.snapshot().clone()), request, control)?))?;
        let info = locked.finish().map_err(plainly)?;
        if !synced.failed.is_empty() {
            let failed = some(synced.failed.iter().map(|(path, cause)| format!("{path} ({cause})")), 20);
            let message = format!("kept the earlier rows of {failed}; all else is up to date, and --force erases them");
            return Err(ToolError::new(ErrorCode::Refused, message));
        }
        let Synced { written, deleted, relinked, .. } = synced;
        let (status, text) = match written + deleted + relinked {
            0 => ("unchanged", "unchanged".to_owned()),
            _ => (
                "changed",
                format!("changed: {} written, {deleted} deleted, {relinked} relinked", count(written, "file")),
            ),
        };
        Ok(Reply::new(Stated::new(Extract { status, synced: Some(synced), info }, text)))
    }
}

#[derive(Serialize)]
struct Extract {
    status: &'static str,
    #[serde(flatten)]
    synced: Option<Synced>,
    #[serde(flatten)]
    info: Info,
}

pub fn analyze_extract(database: &Path) -> Result<Reply, ToolError> {
    let mut locked = Database::lock(database, false).map_err(plainly)?;
    let status = if locked.analyze().map_err(plainly)? { "changed" } else { "unchanged" };
    let info = locked.finish().map_err(plainly)?;
    let text = format!("{status}: {} analysed", count(info.rows["analysis"] as usize, "symbol"));
    Ok(Reply::new(Stated::new(Extract { status, synced: None, info }, text)))
}

pub fn describe_extract(database: &Path) -> Result<Reply, ToolError> {
    let info = Database::info(database).map_err(plainly)?;
    let mut text = format!("root: {}\n", info.root.as_deref().unwrap_or("none yet"));
    put!(text, "schema version {}, revision {}", info.schema_version, info.revision);
    info.rows.iter().for_each(|(table, rows)| put!(text, "  {table}: {rows}"));
    Ok(Reply::new(Stated::new(info, text)))
}
