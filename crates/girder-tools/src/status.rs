//! `index` and `status`: what the index holds, and what it leaves out.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use girder_index::{Control, Snapshot};
use girder_query::Graph;
use serde::Serialize;

use crate::error::Outcome;
use crate::record::Recorded;
use crate::reply::Report;
use crate::views::{count, put, some};
use crate::{Reply, Session};

#[derive(Serialize)]
struct Indexed {
    root: String,
    files: usize,
    parsed: usize,
    resolved: usize,
    removed: usize,
    skipped: usize,
    seconds: f64,
    warnings: Vec<String>,
}

/// `is_new` tells a snapshot that this refresh made from one whose work was reported before.
pub(crate) fn indexed(snapshot: &Snapshot, is_new: bool, took: Duration) -> Reply {
    let changes = if is_new { snapshot.changes() } else { Default::default() };
    Reply::new(Indexed {
        root: snapshot.root().display().to_string(),
        files: snapshot.files().len(),
        parsed: changes.parsed,
        resolved: changes.resolved,
        removed: changes.removed,
        skipped: snapshot.skipped().len(),
        seconds: took.as_secs_f64(),
        warnings: snapshot.warnings().to_vec(),
    })
}

impl Report for Indexed {
    fn rows(&self) -> usize {
        0
    }

    fn text(&self, _rows: usize) -> String {
        let Self { root, parsed, resolved, removed, seconds, .. } = self;
        let files = count(self.files, "file");
        let mut text =
            format!("{root}: {files} in {seconds:.2} s ({parsed} parsed, {resolved} resolved, {removed} removed)\n");
        if self.skipped > 0 {
            put!(text, "{} skipped; `girder status` says why", self.skipped);
        }
        self.warnings.iter().for_each(|warning| put!(text, "warning: {warning}"));
        text
    }
}

#[derive(Serialize)]
struct Status {
    root: String,
    store: String,
    files: usize,
    definitions: usize,
    /// How many files each has.
    languages: BTreeMap<&'static str, usize>,
    /// How many files are in no supported language.
    other_files: usize,
    skipped: Vec<Skipped>,
    partly_parsed: Vec<Broken>,
    broken_manifests: Vec<Skipped>,
    record: Option<Recorded>,
    scip: Option<Scip>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Skipped {
    file: String,
    reason: String,
}

/// How many sites an imported index settles now, and did at first.
#[derive(Serialize)]
struct Scip {
    settled: usize,
    imported: usize,
}

#[derive(Serialize)]
struct Broken {
    file: String,
    lines: Vec<u32>,
}

pub(crate) fn status(graph: &Graph, store: &Path, session: &Session, control: &Control) -> Outcome<Reply> {
    let (snapshot, shelf) = (graph.snapshot(), &session.shelf);
    let outlines =
        graph.gather_from(graph.files(), control, |file| Ok(vec![(graph.node(file).file, graph.outline(file)?)]))?;
    let mut languages = BTreeMap::new();
    snapshot.files().iter().for_each(|file| *languages.entry(file.language.name).or_default() += 1);
    let skipped = snapshot.skipped().iter().map(|it| Skipped { file: it.path.clone(), reason: it.reason.to_string() });
    let broken = outlines.iter().filter(|(_, outline)| !outline.broken_lines.is_empty());
    let mut warnings = snapshot.warnings().to_vec();
    let record = shelf.open().unwrap_or_else(|error| {
        warnings.push(error.to_string());
        None
    });
    warnings.extend(session.imports.read().and_then(Result::err));
    Ok(Reply::new(Status {
        scip: graph.settled_sites(control)?.map(|(settled, imported)| Scip { settled, imported }),
        root: snapshot.root().display().to_string(),
        store: store.display().to_string(),
        files: outlines.len(),
        definitions: outlines.iter().map(|(_, outline)| outline.definitions.len()).sum(),
        languages,
        other_files: snapshot.other_files().len(),
        skipped: skipped.collect(),
        partly_parsed: broken
            .map(|(file, it)| Broken { file: file.path.clone(), lines: it.broken_lines.clone() })
            .collect(),
        broken_manifests: (graph.manifest_faults().iter())
            .map(|(path, fault)| Skipped { file: path.clone(), reason: fault.cause.clone() })
            .collect(),
        record: record.map(|record| Recorded::new(shelf, record.summary)),
        warnings,
    }))
}

impl Report for Status {
    fn rows(&self) -> usize {
        self.skipped.len().max(self.partly_parsed.len()).max(self.broken_manifests.len())
    }

    fn text(&self, rows: usize) -> String {
        let mut text = format!("root: {}\nstore: {}\n", self.root, self.store);
        put!(text, "indexed: {}, {}", count(self.files, "file"), count(self.definitions, "definition"));
        self.languages.iter().for_each(|(language, files)| put!(text, "  {language}: {files}"));
        put!(text, "in no supported language: {}", count(self.other_files, "file"));
        put!(text, "skipped: {}", self.skipped.len());
        self.skipped.iter().take(rows).for_each(|it| put!(text, "  {}: {}", it.file, it.reason));
        put!(text, "partly parsed: {}", self.partly_parsed.len());
        self.partly_parsed.iter().take(rows).for_each(|it| put!(text, "  {}: line {}", it.file, some(&it.lines, 5)));
        if !self.broken_manifests.is_empty() {
            put!(text, "manifests that do not parse: {}", self.broken_manifests.len());
            self.broken_manifests.iter().take(rows).for_each(|it| put!(text, "  {}: {}", it.file, it.reason));
        }
        if rows < self.rows() {
            put!(text, "the lists are cut at {rows}; --json has them whole");
        }
        text +=
            &self.record.as_ref().map_or("record: none; `girder record` makes one\n".into(), |record| record.text(0));
        if let Some(Scip { settled, imported }) = self.scip {
            put!(text, "scip: settles {} of the {imported} that were imported", count(settled, "site"));
        }
        self.warnings.iter().for_each(|warning| put!(text, "warning: {warning}"));
        text
    }
}
