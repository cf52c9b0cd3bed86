//! Rust: the test binaries are built once with `-C instrument-coverage`, and run once for each test.

mod llvm;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use girder_model::{DefFlags, Definition};
use girder_query::{Node, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use self::llvm::{Llvm, Symbols};
use super::{Job, Recorder, announce, output_of, touches};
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
    llvm: Llvm<'a>,
    /// Where instrumented processes write.
    profiles: PathBuf,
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
        Ok(Self { job, llvm, profiles, starters: FxHashMap::default() })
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
                of_build.extend(self.llvm.symbols(&artifact.filenames[0])?);
            } else if let Some(program) = artifact.executable.as_ref().filter(|_| is_a(artifact, "bin")) {
                of_programs.extend(self.llvm.symbols(program)?);
            }
        }
        self.clear_profiles()?;
        of_build.into_values().for_each(|lines| findings.blind(lines));

        for artifact in artifacts.iter().filter(|artifact| artifact.profile.test) {
            let (Some(binary), Some(folder)) = (&artifact.executable, artifact.manifest_path.parent()) else {
                continue;
            };
            announce(&artifact.target.name);
            let listing = output_of(self.instrumented(binary, folder).args(["--list", "--format=terse"]));
            let symbols = self.llvm.symbols(binary)?;
            let files: FxHashSet<_> = symbols.values().flat_map(Lines::keys).collect();
            let tests: Vec<Node> = tests.iter().filter(|test| files.contains(&test.file.path)).copied().collect();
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
        let mut command = self.instrumented(binary, folder);
        let (passed, _) = self.job.run_test(command.args(["--exact", name]).env("CARGO_MANIFEST_DIR", folder))?;

        let mut lines = Lines::new();
        let profile = self.llvm.merge(&self.profiles);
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
        for (path, mapped) in self.llvm.mapped {
            let Some(file) = graph.file_at(&path) else { continue };
            let text = graph.text(file)?;
            let is_conditional = |node: Node| {
                let has_condition = |it: &Definition| {
                    text.get(it.span.start as usize..it.signature.start as usize)
                        .is_some_and(|above| above.contains("#[cfg("))
                };
                self.job.lineage(node).any(|outer| outer.definition.is_some_and(has_condition))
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
