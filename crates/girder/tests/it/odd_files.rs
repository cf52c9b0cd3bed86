//! Files as people save them give the answers of clean ones, or a note that names the cause.

use std::fs;

use serde_json::{Value, json};

use crate::project::{Project, Run, assert_has};

/// A small project in which `weigh`, in the first file, has a caller and a test.
struct Sample {
    files: &'static [(&'static str, &'static str)],
    /// The header of `weigh`, and one with another parameter.
    headers: [&'static str; 2],
    /// Definitions that may stand before that header.
    additions: [&'static str; 2],
}

const PYTHON: Sample = Sample {
    files: &[
        (
            "lib/dépôt/scale.py",
            "# Café\ndef tare():\n    return 1\n\ndef weigh(grams):\n    \"\"\"In grams.\"\"\"\n    return grams - tare()\n\n\
             def later():\n    return tare()\n",
        ),
        ("my tests/test_scale.py", "from dépôt.scale import weigh\n\ndef test_light():\n    assert weigh(2)\n"),
        ("pyproject.toml", "[tool.setuptools.packages.find]\nwhere = [\"lib\"]\n"),
    ],
    headers: ["def weigh(grams):\n", "def weigh(grams, unit):\n"],
    additions: ["def ours():\n    return tare()\n", "def theirs():\n    return tare()\n"],
};

const RUST: Sample = Sample {
    files: &[
        (
            "dépôt one/src/lib.rs",
            "// Café\nfn tare() -> u8 {\n    1\n}\n\npub fn weigh(grams: u8) -> u8 {\n    grams - tare()\n}\n\n\
             pub fn later() -> u8 {\n    tare()\n}\n",
        ),
        ("dépôt one/tests/light.rs", "#[test]\nfn test_light() {\n    depot::weigh(2);\n}\n"),
        ("dépôt one/Cargo.toml", "[package]\nname = \"depot\"\nedition = \"2021\"\n"),
    ],
    headers: ["pub fn weigh(grams: u8) -> u8 {\n", "pub fn weigh(grams: u8, unit: u8) -> u8 {\n"],
    additions: ["fn ours() {\n    tare();\n}\n", "fn theirs() {\n    tare();\n}\n"],
};

const TYPESCRIPT: Sample = Sample {
    files: &[
        (
            "dépôt one/scale.ts",
            "// Café\nfunction tare() {\n    return 1\n}\n\nexport function weigh(grams: number) {\n    \
             return grams - tare()\n}\n\nexport function later() {\n    return tare()\n}\n",
        ),
        ("scale.test.ts", "import { weigh } from '@/scale'\n\ntest('test_light', () => {\n    weigh(2)\n})\n"),
        ("package.json", "{\n    \"scripts\": {\"test\": \"vitest\"}\n}\n"),
        (
            "tsconfig.json",
            "{\n    // Aliases\n    \"compilerOptions\": {/* ours */ \"paths\": {\"@/*\": [\"./dépôt one/*\",],},},\n}\n",
        ),
    ],
    headers: ["export function weigh(grams: number) {\n", "export function weigh(grams: number, unit: number) {\n"],
    additions: ["function ours() {\n    tare()\n}\n", "function theirs() {\n    tare()\n}\n"],
};

const GO: Sample = Sample {
    files: &[
        (
            "dépôt one/scale/scale.go",
            "package scale\n\n// Café\nfunc tare() int {\n    return 1\n}\n\nfunc weigh(grams int) int {\n    \
             return grams - tare()\n}\n\nfunc later() int {\n    return tare()\n}\n",
        ),
        (
            "dépôt one/scale/scale_test.go",
            "package scale\n\nimport \"testing\"\n\nfunc Test_light(t *testing.T) {\n    weigh(2)\n}\n",
        ),
        ("dépôt one/go.mod", "module example.com/depot\n"),
    ],
    headers: ["func weigh(grams int) int {\n", "func weigh(grams int, unit int) int {\n"],
    additions: ["func ours() {\n    tare()\n}\n", "func theirs() {\n    tare()\n}\n"],
};

const JAVA: Sample = Sample {
    files: &[
        (
            "dépôt one/src/main/java/Scale.java",
            "// Café\nclass Scale {\n    static int tare() {\n        return 1;\n    }\n\n    \
             static int weigh(int grams) {\n        return grams - tare();\n    }\n\n    \
             static int later() {\n        return tare();\n    }\n}\n",
        ),
        (
            "dépôt one/src/test/java/ScaleTest.java",
            "import org.junit.Test;\n\nclass ScaleTest {\n    @Test\n    void test_light() {\n        Scale.weigh(2);\n    }\n}\n",
        ),
        ("dépôt one/pom.xml", "<project>\n</project>\n"),
    ],
    headers: ["    static int weigh(int grams) {\n", "    static int weigh(int grams, int unit) {\n"],
    additions: ["    void ours() {\n        tare();\n    }\n", "    void theirs() {\n        tare();\n    }\n"],
};

const SAMPLES: [Sample; 5] = [PYTHON, RUST, TYPESCRIPT, GO, JAVA];

type Form = fn(&str) -> Vec<u8>;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

const CLEAN: Form = |text| text.into();
const FORMS: [(&str, Form); 7] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
    ("UTF-16 LE", |text| utf16(text, u16::to_le_bytes)),
    ("UTF-16 BE", |text| utf16(text, u16::to_be_bytes)),
    ("a Latin-1 byte", |text| text.split("Café").map(str::as_bytes).collect::<Vec<_>>().join(&b"Caf\xe9"[..])),
    ("tabs", |text| text.replace("    ", "\t").into()),
    ("no last newline", |text| text.trim_end().into()),
];

impl Sample {
    /// Committed in a form, beside a second `weigh` that `.girderignore` leaves out.
    fn saved(&self, form: Form) -> Project {
        let project = Project::new();
        let (path, text) = self.files[0];
        let ignored = [(&*format!("vieux café/{path}"), text), (".girderignore", "vieux café/\n")];
        for (path, text) in self.files.iter().chain(&ignored) {
            fs::create_dir_all(project.root.join(path).parent().unwrap()).unwrap();
            project.write(path, form(&text.replace("vieux café", "vieux caf*")));
        }
        project.git(&["add", "."]);
        project.git(&["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=More"]);
        project
    }

    fn with_header(&self, header: &str) -> String {
        self.files[0].1.replace(self.headers[0], header)
    }

    /// What the seven tools say of `weigh`, and the hook, when it gains a parameter.
    fn transcript(&self, form: Form) -> String {
        let project = self.saved(form);
        project.run(&["index"]);
        let path = project.root.join(self.files[0].0);
        fs::write(&path, form(&self.with_header(self.headers[1]))).unwrap();
        let [old, new] = self.headers.map(str::trim);
        let event = json!({
            "session_id": "run", "cwd": project.root, "hook_event_name": "PostToolUse", "tool_name": "Edit",
            "tool_input": {"file_path": path, "old_string": old, "new_string": new}, "tool_response": {},
        });
        let mut hook = project.girder(&["hook"]);
        hook.env("GIRDER_HOOK_TIMEOUT_MS", "60000").env("GIRDER_HOOK_TESTS_MS", "60000");
        let mut text = Run::with_input(&mut hook, &event.to_string()).success();
        assert_has(&text, self.files[1].0);
        for (words, expected) in [
            (&["source", "weigh", "later"][..], "grams - tare()"),
            (&["def", "weigh"], "unit"),
            (&["search", "grams"], "weigh"),
            (&["search", r"tare\(\);?$", "--mode", "regex"], "later"),
            (&["ask", "who calls weigh?"], "est_light"),
            (&["tests"], "est_light"),
            (&["review", "--full"], "since HEAD: 1 signature\n"),
            (&["orient", "weigh"], "callees: 1 certain"),
        ] {
            let answer = project.run(words).success();
            assert_has(&answer, expected);
            text += &answer;
        }
        text.replace('\t', "    ")
    }

    fn is_read_alike_in_every_form(&self) {
        let clean = self.transcript(CLEAN);
        for (name, form) in FORMS {
            assert_eq!(self.transcript(form), clean, "with {name}");
        }
    }
}

#[test]
fn python_is_read_alike_in_every_form() {
    PYTHON.is_read_alike_in_every_form();
}

#[test]
fn rust_is_read_alike_in_every_form() {
    RUST.is_read_alike_in_every_form();
}

#[test]
fn typescript_is_read_alike_in_every_form() {
    TYPESCRIPT.is_read_alike_in_every_form();
}

#[test]
fn go_is_read_alike_in_every_form() {
    GO.is_read_alike_in_every_form();
}

#[test]
fn java_is_read_alike_in_every_form() {
    JAVA.is_read_alike_in_every_form();
}

#[test]
fn saving_a_file_in_another_form_changes_no_definition() {
    for sample in SAMPLES {
        let project = sample.saved(CLEAN);
        let (path, text) = sample.files[0];
        for (_, form) in FORMS {
            project.write(path, form(text));
            assert_has(&project.run(&["review"]).success(), "no definition changed");
        }
    }
}

fn callers_of_tare(project: &Project) -> Vec<String> {
    let name = |item: &Value| item["node"].as_str().unwrap().rsplit([':', '.']).next().unwrap().to_owned();
    let result = project.run(&["ask", "who calls tare?", "--json"]).result();
    result["items"].as_array().unwrap().iter().filter(|item| item["certainty"] == "must").map(name).collect()
}

#[test]
fn both_sides_of_a_merge_conflict_survive_and_every_tool_says_so() {
    for sample in SAMPLES {
        let project = sample.saved(CLEAN);
        let ([ours, theirs], header) = (sample.additions, sample.headers[0]);
        let ancestor = format!("||||||| base\n{}", ours.replace("ours", "gone"));
        for (ancestor, form) in [("", CLEAN), (&ancestor, FORMS[0].1)] {
            let conflict = format!("<<<<<<< HEAD\n{ours}{ancestor}=======\n{theirs}>>>>>>> café\n{header}");
            project.write(sample.files[0].0, form(&sample.with_header(&conflict)));
            assert_eq!(callers_of_tare(&project), ["ours", "theirs", "weigh", "later"]);
        }
        for words in [
            &["source", "theirs"][..],
            &["def", "ours"],
            &["search", "later"],
            &["ask", "who calls weigh?"],
            &["tests", "weigh"],
            &["orient", "weigh"],
        ] {
            assert_has(&project.run(words).success(), &format!("partly parsed: {}:", sample.files[0].0));
        }
        assert_has(&project.run(&["review"]).success(), "syntax errors may hide or invent changes");
    }
}

#[test]
fn a_conflict_over_a_header_swallows_nothing_after_it() {
    for sample in SAMPLES {
        let project = sample.saved(CLEAN);
        let [ours, theirs] = sample.headers;
        project
            .write(sample.files[0].0, sample.with_header(&format!("<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> b\n")));
        let callers = callers_of_tare(&project);
        assert!(
            matches!(&callers[..], [weigh, later] if weigh.starts_with("weigh") && later == "later"),
            "{callers:?}"
        );
    }
}

#[test]
fn markers_in_a_string_are_no_conflict() {
    let project = Project::new();
    project.write("sample.py", "SAMPLE = '''\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n'''\n");
    assert_has(&project.run(&["status"]).success(), "partly parsed: 0");
}

#[test]
fn carriage_returns_alone_do_not_hide_a_file_silently() {
    let project = Project::new();
    project.write("old.py", "# Old\rdef hidden(): ...\r");
    assert_has(&project.run(&["def", "hidden"]).failure(3), "partly parsed: old.py:1");
}

#[test]
fn half_typed_code_costs_no_definition_around_it() {
    for sample in SAMPLES {
        let project = sample.saved(CLEAN);
        let (path, text) = sample.files[0];
        for typed in ["grams - tare(", "tare(grams,", "grams - \"ab"] {
            project.write(path, text.replace("grams - tare()", typed));
            let found = project.run(&["source", "tare", "weigh", "later"]).success();
            assert_has(&found, &format!("partly parsed: {path}:"));
            assert_has(&found, typed);
        }
    }
}

#[test]
fn a_manifest_that_does_not_parse_is_named_wherever_it_could_hide_a_use() {
    for (sample, cause) in [
        (PYTHON, "not TOML at line 2"),
        (RUST, "not TOML at line 2"),
        (TYPESCRIPT, "not JSON at line 2"),
        (GO, "no `module` line"),
    ] {
        let project = sample.saved(CLEAN);
        let (path, _) = sample.files.last().unwrap();
        project.write(path, "\n<<<<<<< HEAD\n");
        assert_has(&project.run(&["status"]).success(), &format!("do not parse: 1\n  {path}: {cause}"));
        for words in [
            &["ask", "who calls weigh?"][..],
            &["ask", "who calls tare?"],
            &["tests", "weigh"],
            &["orient", "weigh"],
            &["review", "--full"],
        ] {
            assert_has(&project.run(words).success(), &format!("imports may be unresolved: {path} ({cause})"));
        }
    }
}

#[test]
fn a_broken_manifest_of_another_language_or_with_no_source_is_left_to_status() {
    let project = TYPESCRIPT.saved(CLEAN);
    fs::create_dir(project.root.join("template")).unwrap();
    project.write("template/package.json", "{\"name\": {{name}}}");
    project.write("pyproject.toml", "[");
    project.write("template/tsconfig.json", "");
    assert_has(&project.run(&["status"]).success(), "manifests that do not parse: 2");
    assert_eq!(project.run(&["ask", "who calls weigh?", "--json"]).result()["notes"], json!([]));
    project.write("package.json", "");
    assert_has(&project.run(&["ask", "who calls weigh?"]).success(), "unresolved: package.json (empty)");
}
