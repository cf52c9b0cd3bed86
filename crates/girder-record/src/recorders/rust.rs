//! Rust: the test binaries are built once with `-C instrument-coverage`, and run once for each test.
//!
//! `llvm-cov` says once for each binary where its functions are written. A test's profile then only has to name the
//! functions that ran, which `llvm-profdata` does far more quickly than a report could be made.

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use girder_model::{DefFlags, Definition};
use girder_query::{Node, NodeId};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Job, Recorder, output_of, succeeds};
use crate::findings::{Findings, Lines};
use crate::{Error, Result};

pub(super) static RECORDER: Recorder =
    Recorder { name: "rust", languages: &["rust"], check: |job| Llvm::find(job).map(drop), record };

/// Cargo passes only the workspace's own crates through this, and the project's other flags stay as they are.
const WRAPPER: (&str, &str) = match cfg!(windows) {
    true => ("instrument.cmd", "@%* -Cinstrument-coverage\r\n"),
    false => ("instrument", "#!/bin/sh\nexec \"$@\" -Cinstrument-coverage\n"),
};

/// What a function says if it starts a process, whose profile may go elsewhere.
const PROCESS_WORDS: &[&str] = &["Command::new", "cargo_bin", "trybuild::"];

/// A line of Cargo's messages.
#[derive(Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    target: Target,
    profile: Profile,
    filenames: Vec<PathBuf>,
    executable: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Profile {
    test: bool,
}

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

/// The first lines of each function's regions, by its symbol.
type Symbols = FxHashMap<String, Lines>;

struct Llvm {
    cov: PathBuf,
    profdata: PathBuf,
}

impl Llvm {
    /// The formats change between releases, so only the tools of rustc's own LLVM will do.
    fn find(job: &Job) -> Result<Self> {
        let rustc = |words: &[&str]| {
            let install = "install Rust from https://rustup.rs/".into();
            output_of(job.command("rustc", "").args(words)).ok_or(Error::Missing { tool: "`rustc`".into(), install })
        };
        let version = rustc(&["-vV"])?;
        let major = llvm_major(&version).unwrap_or_default();
        let bundled = Path::new(rustc(&["--print", "target-libdir"])?.trim_end()).with_file_name("bin");
        let find = |name: &str| {
            let places = [bundled.join(format!("{name}{EXE_SUFFIX}")), format!("{name}-{major}").into(), name.into()];
            let is_right = |place: &PathBuf| {
                let output = job.command(place, "").arg("--version").stdout(Stdio::piped()).output();
                output.is_ok_and(|output| llvm_major(&String::from_utf8_lossy(&output.stdout)) == Some(major))
            };
            places.into_iter().find(is_right).ok_or_else(|| Error::Missing {
                tool: format!("`{name}` of LLVM {major}, which rustc uses,"),
                install: "run `rustup component add llvm-tools`, or put it on PATH".into(),
            })
        };
        Ok(Self { cov: find("llvm-cov")?, profdata: find("llvm-profdata")? })
    }
}

/// From rustc's `LLVM version: 22.1.2`, or a tool's `LLVM version 22.1.2`.
fn llvm_major(text: &str) -> Option<&str> {
    text.split_once("LLVM version")?.1.trim_start_matches([':', ' ']).split('.').next()
}

fn record(job: &Job, findings: &mut Findings) -> Result<()> {
    let mut workspaces = BTreeMap::<PathBuf, Vec<Node>>::new();
    for (folder, tests) in job.tests_by_project(&["Cargo.toml"]) {
        let words = ["locate-project", "--workspace", "--message-format=plain"];
        if let Some(manifest) = output_of(job.command("cargo", folder).args(words)) {
            // A workspace may begin above the root.
            let top = Path::new(manifest.trim_end()).parent().filter(|top| top.starts_with(job.root));
            workspaces.entry(top.map_or_else(|| job.root.join(folder), Path::to_owned)).or_default().extend(tests);
        }
    }
    let mut session = Session::new(job)?;
    for (folder, tests) in workspaces {
        match session.build(&folder) {
            Some(artifacts) => session.record(&artifacts, &tests, findings)?,
            None => tests.iter().for_each(|test| findings.doubt(test.id, "did not build")),
        }
    }
    session.mark_unseen(findings)
}

struct Session<'a> {
    job: &'a Job<'a>,
    llvm: Llvm,
    /// Where instrumented processes write.
    profiles: PathBuf,
    paths: FxHashMap<PathBuf, Option<String>>,
    /// The lines that coverage can show.
    mapped: Lines,
    /// For each file, the first and last lines of the functions that start a process.
    starters: FxHashMap<String, Vec<(u32, u32)>>,
}

impl<'a> Session<'a> {
    fn new(job: &'a Job<'a>) -> Result<Self> {
        let wrapper = job.scratch.join(WRAPPER.0);
        fs::write(&wrapper, WRAPPER.1).map_err(Error::io(&wrapper))?;
        #[cfg(unix)]
        fs::set_permissions(&wrapper, std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .map_err(Error::io(&wrapper))?;
        let (llvm, profiles) = (Llvm::find(job)?, job.scratch.join("profiles"));
        Ok(Self {
            job,
            llvm,
            profiles,
            paths: FxHashMap::default(),
            mapped: Lines::new(),
            starters: FxHashMap::default(),
        })
    }

    fn instrumented(&self, program: &Path, folder: &Path) -> Command {
        let mut command = self.job.command(program, "");
        command.current_dir(folder).env("LLVM_PROFILE_FILE", self.profiles.join("%p-%m.profraw"));
        command.env("CARGO_TARGET_DIR", self.job.scratch.join("target"));
        command
    }

    fn build(&self, folder: &Path) -> Option<Vec<Artifact>> {
        let mut cargo = self.instrumented(Path::new("cargo"), folder);
        cargo.args(["test", "--no-run", "--message-format=json-render-diagnostics"]);
        let names_packages =
            |word: &String| word.starts_with("-p") || word.starts_with("--package") || word == "--workspace";
        cargo.args((!self.job.arguments.iter().any(names_packages)).then_some("--workspace")).args(self.job.arguments);
        cargo.env("RUSTC_WORKSPACE_WRAPPER", self.job.scratch.join(WRAPPER.0)).env("CARGO_INCREMENTAL", "0");
        let messages = output_of(&mut cargo)?;
        let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<Artifact>(line).ok());
        Some(artifacts.filter(|artifact| artifact.manifest_path.starts_with(self.job.root)).collect())
    }

    fn record(&mut self, artifacts: &[Artifact], tests: &[Node], findings: &mut Findings) -> Result<()> {
        let is_a = |artifact: &Artifact, kind: &str| {
            !artifact.profile.test && artifact.target.kind.iter().any(|it| it == kind)
        };
        // What a build script or a procedural macro ran shapes code in which it cannot be seen.
        let (mut of_build, mut of_programs) = (Symbols::default(), Symbols::default());
        for artifact in artifacts {
            if is_a(artifact, "custom-build") || is_a(artifact, "proc-macro") {
                of_build.extend(self.symbols(&artifact.filenames[0])?);
            } else if let Some(program) = artifact.executable.as_ref().filter(|_| is_a(artifact, "bin")) {
                of_programs.extend(self.symbols(program)?);
            }
        }
        self.clear_profiles()?;
        of_build.into_values().for_each(|lines| findings.blind(lines));

        for artifact in artifacts.iter().filter(|artifact| artifact.profile.test) {
            let (Some(binary), Some(folder)) = (&artifact.executable, artifact.manifest_path.parent()) else {
                continue;
            };
            // There is nowhere to report a failed write.
            let _ = writeln!(io::stderr(), "recording {}", artifact.target.name);
            let listing = output_of(self.instrumented(binary, folder).args(["--list", "--format=terse"]));
            let symbols = self.symbols(binary)?;
            let is_here = |test: &&Node| symbols.values().any(|lines| lines.contains_key(&test.file.path));
            let files = tests.chunk_by(|one, other| one.id.file() == other.id.file());
            let tests: Vec<Node> = files.filter(|file| is_here(&&file[0])).flatten().copied().collect();
            for name in
                listing.iter().flat_map(|listing| listing.lines()).filter_map(|line| line.strip_suffix(": test"))
            {
                self.record_test(binary, folder, name, &[&symbols, &of_programs], &tests, findings)?;
            }
        }
        self.clear_profiles()
    }

    fn record_test(
        &mut self,
        binary: &Path,
        folder: &Path,
        name: &str,
        symbols: &[&Symbols],
        tests: &[Node],
        findings: &mut Findings,
    ) -> Result<()> {
        self.clear_profiles()?;
        // A pipe would stay open for as long as any process that the test left behind.
        let log = self.job.scratch.join("output");
        let stdout = fs::File::create(&log).map_err(Error::io(&log))?;
        let mut command = self.instrumented(binary, folder);
        let passed = succeeds(command.args(["--exact", name]).env("CARGO_MANIFEST_DIR", folder).stdout(stdout))?;
        let output = fs::read(&log).map_err(Error::io(&log))?;

        let mut lines = Lines::new();
        let profile = self.profile();
        for found in
            profile.iter().flat_map(|text| text.lines()).flat_map(|row| symbols.iter().filter_map(|it| it.get(row)))
        {
            found.iter().for_each(|(path, more)| lines.entry(path.clone()).or_default().extend(more));
        }
        let is_named = |test: &Node| name.split("::").any(|part| part == test.name());
        let has_run =
            |test: &Node| lines.get(&test.file.path).zip(test.definition).is_some_and(|(lines, it)| touches(lines, it));
        let ids = |fits: &dyn Fn(&Node) -> bool| -> Vec<NodeId> {
            tests.iter().filter(|it| fits(it)).map(|it| it.id).collect()
        };
        // A test that a macro makes is known by the lines of the macro alone.
        let ran = Some(ids(&|test| has_run(test) && is_named(test)))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| ids(&has_run));
        let doubt = match () {
            () if !passed => Some("failed"),
            () if profile.is_none() => Some("left no profile"),
            () if self.starts_process(&lines)? => Some("started a process"),
            () => None,
        };
        if !passed {
            let _ = io::stderr().write_all(&output);
        }
        if let Some(why) = doubt {
            let doubted = if ran.is_empty() { ids(&is_named) } else { ran.clone() };
            doubted.into_iter().for_each(|test| findings.doubt(test, why));
        }
        if !ran.is_empty() {
            findings.ran(ran, lines);
        }
        Ok(())
    }

    fn clear_profiles(&self) -> Result<()> {
        if self.profiles.exists() {
            fs::remove_dir_all(&self.profiles).map_err(Error::io(&self.profiles))?;
        }
        fs::create_dir(&self.profiles).map_err(Error::io(&self.profiles))
    }

    /// Text in which each function that ran has its symbol on a line.
    fn profile(&self) -> Option<String> {
        let mut merge = self.job.command(&self.llvm.profdata, "");
        output_of(merge.args(["merge", "--sparse", "--text", "--output=-"]).arg(&self.profiles))
    }

    /// None at all for a program that has no instrumented code.
    fn symbols(&mut self, program: &Path) -> Result<Symbols> {
        let (blank, merged) = (self.job.scratch.join("blank.proftext"), self.job.scratch.join("blank.profdata"));
        if !merged.exists() {
            fs::write(&blank, "").map_err(Error::io(&blank))?;
            succeeds(self.job.command(&self.llvm.profdata, "").arg("merge").arg(&blank).arg("-o").arg(&merged))?;
        }
        let mut export = self.job.command(&self.llvm.cov, "");
        let export =
            output_of(export.args(["export", "--skip-expansions", "--instr-profile"]).arg(&merged).arg(program));
        let Some(export) = export else { return Ok(Symbols::default()) };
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

    fn starts_process(&mut self, lines: &Lines) -> Result<bool> {
        let graph = self.job.graph;
        for (path, lines) in lines {
            if let Some(file) = graph.file_at(path).filter(|_| !self.starters.contains_key(path)) {
                let text = graph.text(file)?;
                let starts = |it: &&Definition| {
                    it.kind.is_function() && PROCESS_WORDS.iter().any(|word| text[it.span.range()].contains(word))
                };
                let starters = graph.outline(file)?.definitions.iter().filter(starts);
                self.starters.insert(path.clone(), starters.map(|it| (it.line, it.end_line)).collect());
            }
            if self
                .starters
                .get(path)
                .into_iter()
                .flatten()
                .any(|&(first, last)| lines.range(first..=last).next().is_some())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The compiler may run a `const fn` itself, and a function with no counters is unseen unless a condition left it
    /// out of the build.
    fn mark_unseen(self, findings: &mut Findings) -> Result<()> {
        let graph = self.job.graph;
        for (path, mapped) in self.mapped {
            let Some(file) = graph.file_at(&path) else { continue };
            let text = graph.text(file)?;
            let is_conditional = |node: Node| {
                let mut lineage = std::iter::successors(Some(node), |inner| Some(graph.node(inner.parent()?)));
                let has_condition = |it: &Definition| {
                    text.get(it.span.start as usize..it.signature.start as usize)
                        .is_some_and(|above| above.contains("#[cfg("))
                };
                lineage.any(|outer| outer.definition.is_some_and(has_condition))
            };
            let mut blind = BTreeSet::new();
            for node in graph.definitions(file)? {
                let Some(definition) = node.definition.filter(|it| crate::reading::has_own_lines(it)) else { continue };
                let header = text[definition.signature.range()].split_whitespace();
                let is_const = header.take_while(|&word| word != "fn").any(|word| word == "const");
                let is_left_out = is_conditional(node) && !node.has(DefFlags::DECORATED);
                if is_const || !touches(&mapped, definition) && !is_left_out {
                    blind.insert(definition.line);
                }
            }
            findings.blind(Lines::from([(path, blind)]));
        }
        Ok(())
    }
}

fn touches(lines: &BTreeSet<u32>, definition: &Definition) -> bool {
    lines.range(definition.line..=definition.end_line).next().is_some()
}
