//! LLVM's coverage tools.
//!
//! `llvm-cov` says once for each binary where its functions are written. A test's profile then only has to name the
//! functions that ran, which `llvm-profdata` does far more quickly than a report could be made.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::findings::Lines;
use crate::recorders::{Job, output_of, succeeds};
use crate::{Error, Result};

/// The first lines of each function's regions, by its symbol.
pub(super) type Symbols = FxHashMap<String, Lines>;

#[derive(Deserialize)]
struct Export {
    data: Vec<ExportData>,
}

#[derive(Deserialize)]
struct ExportData {
    functions: Vec<Function>,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    filenames: Vec<PathBuf>,
    /// Each has its first line first, and its position in `filenames` sixth.
    regions: Vec<Vec<u64>>,
}

pub(super) struct Llvm<'a> {
    job: &'a Job<'a>,
    cov: PathBuf,
    profdata: PathBuf,
    paths: FxHashMap<PathBuf, Option<String>>,
    /// The lines that coverage can show, in the programs so far.
    pub mapped: Lines,
}

impl<'a> Llvm<'a> {
    /// The formats change between releases, so only the tools of rustc's own LLVM will do.
    pub(super) fn find(job: &'a Job<'a>) -> Result<Self> {
        let rustc = |words: &[&str]| {
            let install = "install Rust from https://rustup.rs/".into();
            output_of(job.command("rustc", "").args(words)).ok_or(Error::Missing { tool: "`rustc`".into(), install })
        };
        let version = rustc(&["-vV"])?;
        let major = major_version(&version).unwrap_or_default();
        let bundled = Path::new(rustc(&["--print", "target-libdir"])?.trim_end()).with_file_name("bin");
        let find = |name: &str| {
            let places = [bundled.join(format!("{name}{EXE_SUFFIX}")), format!("{name}-{major}").into(), name.into()];
            let is_right = |place: &PathBuf| {
                let output = job.command(place, "").arg("--version").stdout(Stdio::piped()).output();
                output.is_ok_and(|output| major_version(&String::from_utf8_lossy(&output.stdout)) == Some(major))
            };
            places.into_iter().find(is_right).ok_or_else(|| Error::Missing {
                tool: format!("`{name}` of LLVM {major}, which rustc uses,"),
                install: "run `rustup component add llvm-tools`, or put it on PATH".into(),
            })
        };
        let (cov, profdata) = (find("llvm-cov")?, find("llvm-profdata")?);
        Ok(Self { job, cov, profdata, paths: FxHashMap::default(), mapped: Lines::new() })
    }

    /// Text in which each function that ran has its symbol on a line.
    pub(super) fn merge(&self, profiles: &Path) -> Option<String> {
        let mut merge = self.job.command(&self.profdata, "");
        output_of(merge.args(["merge", "--sparse", "--text", "--output=-"]).arg(profiles))
    }

    /// None at all for a program that has no instrumented code.
    pub(super) fn symbols(&mut self, program: &Path) -> Result<Symbols> {
        let (blank, merged) = (self.job.scratch.join("blank.proftext"), self.job.scratch.join("blank.profdata"));
        if !merged.exists() {
            fs::write(&blank, "").map_err(Error::io(&blank))?;
            succeeds(self.job.command(&self.profdata, "").arg("merge").arg(&blank).arg("-o").arg(&merged))?;
        }
        let mut export = self.job.command(&self.cov, "");
        export.args(["export", "--skip-expansions", "--instr-profile"]).arg(&merged).arg(program);
        let Some(export) = output_of(&mut export) else { return Ok(Symbols::default()) };
        let export: Export =
            serde_json::from_str(&export).map_err(|error| Error::Failed(format!("llvm-cov: {error}")))?;
        let mut symbols = Symbols::default();
        for function in export.data.into_iter().flat_map(|data| data.functions) {
            let lines = symbols.entry(function.name).or_default();
            for region in &function.regions {
                let Some(file) = region.get(5).and_then(|&file| function.filenames.get(file as usize)) else {
                    continue;
                };
                if let Some(path) = self.paths.entry(file.clone()).or_insert_with(|| self.job.source_path(file)) {
                    lines.entry(path.clone()).or_default().insert(region[0] as u32);
                    self.mapped.entry(path.clone()).or_default().insert(region[0] as u32);
                }
            }
        }
        Ok(symbols)
    }
}

/// From rustc's `LLVM version: 22.1.2`, or a tool's `LLVM version 22.1.2`.
fn major_version(text: &str) -> Option<&str> {
    text.split_once("LLVM version")?.1.trim_start_matches([':', ' ']).split('.').next()
}
