//! `export`, `import` and `extract`.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use girder_tools::{Drawing, ErrorCode, ExtractRequest, ExtractScope, ToolError, analyze_extract, describe_extract};
use serde_json::json;

use crate::commands::{open, print_result, root_with};
use crate::job;
use crate::output::{Failure, Stdout, internal, print_line, render};

type Named = (&'static str, Result<(), Failure>);

#[derive(Subcommand)]
pub(crate) enum Export {
    /// Every call site with its targets, as JSON Lines
    Calls,
    /// Definitions, references and implementations, for a code-search server; to stdout unless a file is given
    Scip(Destination),
    /// The database that `girder extract scan` makes
    Sqlite(Destination),
    /// A definition or a file with its neighbours, for Graphviz
    Dot(Neighbours),
    /// The same, for Mermaid
    Mermaid(Neighbours),
}

#[derive(Args)]
pub(crate) struct Destination {
    /// Where to write
    file: Option<PathBuf>,
    /// The same
    #[arg(long, short, value_name = "FILE", conflicts_with = "file", alias = "db")]
    output: Option<PathBuf>,
}

#[derive(Args, Clone)]
pub(crate) struct Neighbours {
    /// name, Type.method, FILE:LINE or FILE
    node: String,
    /// Levels of callers and callees; 0 for all
    #[arg(long, default_value_t = 1)]
    depth: u32,
    /// How many neighbours of each kind to draw; 0 for all
    #[arg(long, default_value_t = 25)]
    limit: usize,
}

#[derive(Subcommand, Clone)]
pub(crate) enum Import {
    /// Read a SCIP index
    Scip {
        #[arg(required_unless_present = "forget")]
        file: Option<PathBuf>,
        /// The folder under the root that its paths start at [default: worked out]
        #[arg(long, value_name = "FOLDER")]
        base: Option<String>,
        /// Drop all that was imported
        #[arg(long, conflicts_with_all = ["file", "base"])]
        forget: bool,
    },
}

#[derive(Subcommand)]
pub(crate) enum Extract {
    /// Bring every file's rows up to date
    Scan(Database),
    /// Bring the rows of the given files up to date, and the edges that this changes
    Update(Database),
    /// Remove the rows of the given files, and the edges into them
    Delete(Database),
    /// Count each symbol's uses, callers and callees into the table `analysis`
    Analyze(Database),
    /// Show the database's root, version and sizes, without waiting for a writer
    Info(Database),
}

#[derive(Args, Clone, Default)]
pub(crate) struct Database {
    /// The project's root [default: as for -C]
    #[arg(long = "root", value_name = "PATH")]
    project: Option<PathBuf>,
    /// The SQLite file
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// For update and delete: a file or folder, from the root; may be repeated
    #[arg(long)]
    file: Vec<String>,
    /// Write unchanged files too, replace another root's rows, and erase those of files that fail
    #[arg(long)]
    force: bool,
    /// More paths to leave out, in the syntax of .gitignore; may be repeated
    #[arg(long, value_name = "FILE")]
    ignore_file: Vec<PathBuf>,
}

impl Export {
    pub(crate) fn run(&self, root: Option<&Path>, json: bool) -> Named {
        let path = |to: &Destination| to.file.clone().or(to.output.clone());
        match self {
            Self::Calls => ("export calls", calls(root)),
            Self::Scip(to) => ("export scip", scip(root, path(to).filter(|path| path != "-"), json)),
            Self::Sqlite(to) => {
                let db = path(to).ok_or_else(|| Failure::usage("name the file to write, such as graph.db".to_owned()));
                let scan = |db| {
                    Database { db, ..Database::default() }.sync("export sqlite", |_| ExtractScope::All, root, json)
                };
                ("export sqlite", db.and_then(scan))
            }
            Self::Dot(around) => ("export dot", around.clone().draw("export dot", Drawing::Dot, root, json)),
            Self::Mermaid(around) => {
                ("export mermaid", around.clone().draw("export mermaid", Drawing::Mermaid, root, json))
            }
        }
    }
}

fn calls(root: Option<&Path>) -> Result<(), Failure> {
    let session = open(root)?;
    Ok(job::run(None, |control| {
        let mut out = BufWriter::with_capacity(64 << 10, Stdout);
        session.export_calls(&mut out, control)?;
        out.flush().map_err(internal)
    })?)
}

fn scip(root: Option<&Path>, path: Option<PathBuf>, json: bool) -> Result<(), Failure> {
    if path.is_none() && (json || io::stdout().is_terminal()) {
        return Err(Failure::usage("SCIP is binary; name the file to write, such as index.scip".to_owned()));
    }
    let session = open(root)?;
    let (bytes, reply) = job::run(None, |control| session.export_scip(control))?;
    let Some(path) = path else { return Ok(Stdout.write_all(&bytes).and_then(|()| Stdout.flush())?) };
    fs::write(&path, bytes).map_err(|error| ToolError::new(ErrorCode::Io, format!("{}: {error}", path.display())))?;
    Ok(print_line(render("export scip", reply, json))?)
}

impl Neighbours {
    fn draw(self, name: &str, format: Drawing, root: Option<&Path>, json: bool) -> Result<(), Failure> {
        let session = open(root)?;
        let text = job::run(None, move |control| session.draw(&self.node, format, self.depth, self.limit, control))?;
        if json { print_result(name, json!({"text": text})) } else { Ok(print_line(text.trim_end())?) }
    }
}

impl Import {
    pub(crate) fn run(&self, root: Option<&Path>, json: bool) -> Result<(), Failure> {
        let (session, Self::Scip { file, base, .. }) = (open(root)?, self.clone());
        let reply = job::run(None, move |control| match file {
            Some(file) => session.import_scip(&file, base.as_deref(), control),
            None => session.forget_scip(),
        })?;
        Ok(print_line(render("import scip", reply, json))?)
    }
}

impl Extract {
    pub(crate) fn run(&self, root: Option<&Path>, json: bool) -> Named {
        let (name, database) = match self {
            Self::Scan(database) => ("extract scan", database),
            Self::Update(database) => ("extract update", database),
            Self::Delete(database) => ("extract delete", database),
            Self::Analyze(database) => ("extract analyze", database),
            Self::Info(database) => ("extract info", database),
        };
        let print = |reply: Result<_, ToolError>| Ok(print_line(render(name, reply?, json))?);
        let outcome = match (self, database.file.is_empty()) {
            (Self::Update(_) | Self::Delete(_), true) => Err(Failure::usage(format!("`{name}` needs --file"))),
            (Self::Update(_), false) => database.clone().sync(name, |files| ExtractScope::Update(files), root, json),
            (Self::Delete(_), false) => database.clone().sync(name, |files| ExtractScope::Delete(files), root, json),
            (_, false) => Err(Failure::usage("only `update` and `delete` take --file".to_owned())),
            (Self::Scan(_), _) => database.clone().sync(name, |_| ExtractScope::All, root, json),
            (Self::Analyze(_), _) => print(analyze_extract(&database.db)),
            (Self::Info(_), _) => print(describe_extract(&database.db)),
        };
        (name, outcome)
    }
}

impl Database {
    fn sync(
        self,
        name: &str,
        scope: fn(&[String]) -> ExtractScope,
        root: Option<&Path>,
        json: bool,
    ) -> Result<(), Failure> {
        let session = open(root_with(root, self.project.as_deref()).as_deref())?;
        let reply = job::run(None, move |control| {
            let request =
                ExtractRequest { scope: scope(&self.file), force: self.force, ignore_files: &self.ignore_file };
            session.extract(&self.db, &request, control)
        })?;
        Ok(print_line(render(name, reply, json))?)
    }
}
