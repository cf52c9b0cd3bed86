//! Brings the rows of some files up to date, and the edges of all that this changes.
//!
//! A file that has changed, and that the host has not named yet, keeps its rows. Once it has named them all, the
//! database is what a scan would give.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use girder_index::Control;
use girder_query::{Graph, NodeId};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rusqlite::params_from_iter;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::rows::{JOINED, LINKED, Maker, OWN, Rows, digest, file_id};
use super::{Database, TABLES};
use crate::{Error, Result};

/// Changes when the same file would give other rows, and its facts do not say so.
const ROWS_VERSION: u32 = 1;

#[derive(Clone, Copy)]
pub enum Scope<'a> {
    All,
    /// Files or folders, from the root or absolute.
    Update(&'a [String]),
    Delete(&'a [String]),
}

pub struct Request<'a> {
    pub scope: Scope<'a>,
    /// Writes again what is unchanged, takes over another root's database, and erases the rows of files that fail.
    pub force: bool,
    /// In the syntax of `.gitignore`, relative to the root.
    pub ignore_files: &'a [std::path::PathBuf],
}

#[derive(Default, Serialize)]
pub struct Synced {
    pub written: usize,
    pub deleted: usize,
    /// Other files whose references, edges or patterns changed.
    pub relinked: usize,
    /// The files whose rows were kept, each with what is wrong with it.
    #[serde(skip)]
    pub failed: Vec<(String, String)>,
}

struct Stored {
    sha256: String,
    extractor: String,
    links: i64,
    is_joined: bool,
    patterns: i64,
    has_symbols: bool,
}

impl Database {
    /// If it fails it has changed nothing, and may be called again.
    pub fn sync(&mut self, graph: &Graph, request: &Request, control: &Control) -> Result<Synced> {
        self.connection.execute_batch("SAVEPOINT sync")?;
        let outcome = self.sync_rows(graph, request, control);
        self.connection.execute_batch(if outcome.is_ok() {
            "RELEASE sync"
        } else {
            "ROLLBACK TO sync; RELEASE sync"
        })?;
        outcome
    }

    fn sync_rows(&mut self, graph: &Graph, request: &Request, control: &Control) -> Result<Synced> {
        let is_moved = self.claim(graph.snapshot().root(), request.force)?;
        let named = match request.scope {
            Scope::Update(paths) | Scope::Delete(paths) if !is_moved => {
                paths.iter().map(|it| graph.relative(it)).collect()
            }
            _ => Ok(vec![String::new()]),
        };
        let mut named: Vec<String> = named?;
        // Such a file decides which others there are.
        if named.iter().any(|path| path.ends_with(".gitignore") || path.ends_with(".girderignore")) {
            named.push(String::new());
        }
        let is_named = |path: &str| named.iter().any(|it| it.is_empty() || Path::new(path).starts_with(it));
        let is_deleted = |path: &str| {
            matches!(request.scope, Scope::Delete(_))
                && named.iter().any(|it| !it.is_empty() && Path::new(path).starts_with(it))
        };
        let ignored = ignored(graph.snapshot().root(), request)?;
        let is_wanted = |path: &str| !is_deleted(path) && !ignored.matched_path_or_any_parents(path, false).is_ignore();

        let (mut stored, mut synced) = (self.stored()?, Synced::default());
        let mut gone = Vec::new();
        for (path, file) in stored.iter().filter(|(path, _)| is_named(path)) {
            let is_told = matches!(request.scope, Scope::Update(_)) && named.contains(path);
            let may_erase = request.force || !is_wanted(path);
            match if may_erase { None } else { failure(graph, path, file, is_told)? } {
                Some(cause) => synced.failed.push((path.clone(), cause)),
                None => gone.extend((!is_wanted(path) || graph.file_at(path).is_none()).then(|| path.clone())),
            }
        }
        if matches!(request.scope, Scope::All) && !request.force && !gone.is_empty() && graph.files().next().is_none() {
            return Err(Error::Refused(
                "the root has no source files any more, so no rows were erased; --force does that".into(),
            ));
        }
        for path in &gone {
            self.erase(file_id(path), &[OWN, LINKED, JOINED, &["girder_state"]].concat())?;
            self.connection.execute("DELETE FROM files WHERE id = ?", [file_id(path)])?;
            stored.remove(path);
        }
        synced.deleted = gone.len();

        let failed: HashSet<&str> = synced.failed.iter().map(|(path, _)| &**path).collect();
        let (mut due, mut current) = (Vec::new(), HashSet::new());
        for file in graph.files() {
            let source = graph.node(file).file;
            let same = stored.get(&source.path).filter(|it| it.sha256 == source.sha256());
            let is_asked = is_named(&source.path) && is_wanted(&source.path) && !failed.contains(&*source.path);
            if is_asked && (same.is_none() || request.force)
                || same.is_some_and(|it| it.extractor != extractor(graph, file))
            {
                due.push(file);
            }
            current.extend((is_asked || same.is_some()).then_some(file));
        }
        synced.written = due.len();
        let inputs = inputs(graph);
        if synced.written + synced.deleted > 0 || self.get("inputs")? != Some(inputs) {
            synced.relinked = self.write(graph, &stored, &due, current, control)?;
        }
        if synced.written + synced.deleted + synced.relinked > 0 {
            self.connection.execute("DELETE FROM analysis", [])?;
            self.set("is_analyzed", false)?;
            self.set("inputs", inputs)?;
            self.set("revision", self.get::<i64>("revision")?.unwrap_or(0) + 1)?;
            self.is_altered = true;
        }
        Ok(synced)
    }

    /// Gives whether the database was another root's.
    fn claim(&mut self, root: &Path, force: bool) -> Result<bool> {
        let (root, owner) = (root.to_string_lossy(), self.get::<String>("root")?);
        match &owner {
            Some(owner) if *owner == root => return Ok(false),
            Some(owner) if !force => {
                return Err(Error::Refused(format!(
                    "the database is of {owner}, not of {root}; --force replaces its rows"
                )));
            }
            _ => {}
        }
        for table in TABLES.iter().chain(&["girder_state"]) {
            self.connection.execute(&format!("DELETE FROM \"{table}\""), [])?;
        }
        self.set("root", root)?;
        self.is_altered = true;
        Ok(owner.is_some())
    }

    /// Writes the files that are `due`, and what has changed of the others. Gives how many of those there were.
    fn write(
        &self,
        graph: &Graph,
        stored: &BTreeMap<String, Stored>,
        due: &[NodeId],
        current: HashSet<NodeId>,
        control: &Control,
    ) -> Result<usize> {
        let behind = stored.keys().filter(|path| graph.file_at(path).is_none_or(|file| !current.contains(&file)));
        let frozen = self.users_of_lost_files(graph, behind.clone())?;
        let behind: Vec<i64> = behind.map(|path| file_id(path)).collect();
        let mut kept: HashSet<i64> = behind.iter().copied().collect();
        for id in &behind {
            let mut select = self.connection.prepare_cached("SELECT id FROM symbols WHERE file_id = ?")?;
            kept.extend(select.query_map([id], |row| row.get::<_, i64>(0))?.collect::<Result<Vec<_>, _>>()?);
        }
        let maker = Maker { graph, current, kept };
        let earlier =
            |file: NodeId| stored.get(&graph.node(file).file.path).filter(|_| due.binary_search(&file).is_err());
        let states = graph.gather_from(graph.files().filter(|file| maker.current.contains(file)), control, |file| {
            let is_joined = earlier(file).map_or_else(|| graph.has_joined_patterns(file), |it| Ok(it.is_joined))?;
            Ok(vec![(file, digest(&maker.linked(file)?), is_joined)])
        })?;
        let with_patterns = states.iter().filter(|&&(file, _, is_joined)| is_joined || earlier(file).is_none());
        let patterns = graph.patterns_among(with_patterns.map(|&(file, ..)| file), control)?;

        let mut relinked = 0;
        for (file, links, is_joined) in states {
            let (id, earlier) = (file_id(&graph.node(file).file.path), earlier(file));
            let from = patterns.partition_point(|it| it.owner.file() < file);
            let joined = maker.joined(&patterns[from..patterns.partition_point(|it| it.owner.file() <= file)]);
            let patterns = earlier.filter(|_| !is_joined).map_or_else(|| digest(&joined), |it| it.patterns);
            if earlier.is_some_and(|it| (it.links, it.patterns) == (links, patterns) || frozen.contains(&id)) {
                continue;
            } else if earlier.is_none() {
                self.connection.execute("DELETE FROM files WHERE id = ?", [id])?;
                self.replace(id, OWN, maker.own(file)?)?;
            }
            if earlier.is_none_or(|it| it.links != links) {
                self.replace(id, LINKED, maker.linked(file)?)?;
            }
            if earlier.is_none_or(|it| it.patterns != patterns) {
                self.replace(id, JOINED, joined)?;
            }
            let state = (id, extractor(graph, file), links, is_joined, patterns);
            self.connection.prepare_cached("REPLACE INTO girder_state VALUES (?, ?, ?, ?, ?)")?.execute(state)?;
            relinked += usize::from(earlier.is_some());
        }
        for id in behind.into_iter().chain(frozen) {
            relinked += usize::from(self.cut_loose_edges(id)?);
        }
        Ok(relinked)
    }

    /// The files with edges into one that is kept although it gives no rows now. Their edges are kept with it.
    fn users_of_lost_files<'p>(&self, graph: &Graph, behind: impl Iterator<Item = &'p String>) -> Result<HashSet<i64>> {
        let mut lost = Vec::new();
        for path in behind {
            let outline = graph.file_at(path).map(|file| graph.outline(file)).transpose()?;
            lost.extend(outline.is_none_or(|it| it.definitions.is_empty()).then(|| file_id(path)));
        }
        if lost.is_empty() {
            return Ok(HashSet::new());
        }
        let query = "SELECT DISTINCT file_id FROM edges WHERE target_file_id IN (SELECT value FROM json_each(?))";
        let mut select = self.connection.prepare(query)?;
        Ok(select.query_map([serde_json::json!(lost).to_string()], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Of a file that is behind. It is then written again when it is next current, even if its text is the old one.
    fn cut_loose_edges(&self, id: i64) -> Result<bool> {
        let mut cut = 0;
        for table in ["edges", "pattern_edges"] {
            let delete = format!(
                "DELETE FROM {table} WHERE file_id = ? AND (target_file_id NOT IN (SELECT id FROM files) \
                 OR target_id IS NOT NULL AND target_id NOT IN (SELECT id FROM symbols))"
            );
            cut += self.connection.prepare_cached(&delete)?.execute([id])?;
        }
        if cut > 0 {
            self.connection.execute("UPDATE girder_state SET extractor = '' WHERE file_id = ?", [id])?;
        }
        Ok(cut > 0)
    }

    fn stored(&self) -> Result<BTreeMap<String, Stored>> {
        let mut select = self.connection.prepare(
            "SELECT path, sha256, coalesce(extractor, ''), coalesce(links, 0), coalesce(is_joined, 0), \
                coalesce(patterns, 0), EXISTS (SELECT 1 FROM symbols WHERE symbols.file_id = files.id) \
             FROM files LEFT JOIN girder_state ON file_id = id",
        )?;
        let rows = select.query_map([], |row| {
            let (path, sha256, extractor, links, is_joined, patterns, has_symbols) = row.try_into()?;
            Ok((path, Stored { sha256, extractor, links, is_joined, patterns, has_symbols }))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn erase(&self, id: i64, tables: &[&str]) -> Result<()> {
        for table in tables {
            self.connection.prepare_cached(&format!("DELETE FROM \"{table}\" WHERE file_id = ?"))?.execute([id])?;
        }
        Ok(())
    }

    fn replace(&self, id: i64, tables: &[&str], mut rows: Rows) -> Result<()> {
        self.erase(id, tables)?;
        rows.sort_by_key(|&(table, _)| table);
        for rows in rows.chunk_by(|a, b| a.0 == b.0) {
            let (table, holes) = (rows[0].0, vec!["?"; rows[0].1.len()].join(", "));
            let mut insert = self.connection.prepare_cached(&format!("INSERT INTO \"{table}\" VALUES ({holes})"))?;
            rows.iter().try_for_each(|(_, values)| insert.execute(params_from_iter(values)).map(drop))?;
        }
        Ok(())
    }
}

/// Why a file that has rows gives none now, unless it was simply removed or ignored.
fn failure(graph: &Graph, path: &str, stored: &Stored, is_told: bool) -> Result<Option<String>> {
    let covers = |it: &&girder_index::Skipped| {
        it.path == path || it.path.ends_with('/') && (path.starts_with(&it.path) || it.path == "./")
    };
    let Some(file) = graph.file_at(path) else {
        let is_missing = is_told && !graph.snapshot().root().join(path).exists();
        let skipped = graph.snapshot().skipped().iter().find(covers).map(|it| it.reason.to_string());
        return Ok(skipped.or(is_missing.then(|| "it does not exist; `delete` removes its rows".to_owned())));
    };
    if graph.node(file).file.sha256() == stored.sha256 {
        return Ok(None);
    }
    let outline = graph.outline(file)?;
    let is_lost = stored.has_symbols && outline.definitions.is_empty();
    let unparsed =
        outline.broken_lines.first().filter(|_| is_lost).map(|line| format!("nothing parses, from line {line}"));
    Ok(unparsed.or_else(|| graph.snapshot().skipped().iter().find(covers).map(|it| it.reason.to_string())))
}

fn extractor(graph: &Graph, file: NodeId) -> String {
    format!("{ROWS_VERSION}.{}.{}", girder_lang::VERSION, graph.node(file).file.language.dialect())
}

/// A hash of all that edges depend on.
fn inputs(graph: &Graph) -> i64 {
    let mut hasher = Xxh3::new();
    graph.snapshot().files().iter().for_each(|file| (&file.path, file.sha256()).hash(&mut hasher));
    graph.snapshot().manifests().iter().for_each(|manifest| (manifest.path, manifest.text).hash(&mut hasher));
    hasher.digest() as i64
}

fn ignored(root: &Path, request: &Request) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(root);
    let fault = request.ignore_files.iter().find_map(|file| builder.add(file));
    fault.map_or_else(|| builder.build(), Err).map_err(|error| Error::Invalid(format!("--ignore-file {error}")))
}
