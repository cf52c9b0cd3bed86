//! `girder memory`, in a home with no git identity.

mod finding;
mod persona;
mod pins;
#[cfg(unix)]
mod safety;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::project::{Project, Run, assert_has};

impl Project {
    fn notes(&self) -> PathBuf {
        self.beside("state/memory")
    }

    fn note_file(&self, path: &str) -> String {
        fs::read_to_string(self.notes().join(path)).unwrap()
    }

    fn write_by_hand(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.notes().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn configure(&self, text: &str) {
        fs::create_dir_all(self.beside("state")).unwrap();
        fs::write(self.beside("state/config.toml"), text).unwrap();
    }

    fn memory(&self, words: &[&str]) -> Run {
        self.run(&[&["memory"], words].concat())
    }

    fn ingest(&self, page: &str, content: &str) -> Run {
        self.memory(&["ingest", page, &format!("--content={content}")])
    }

    fn notes_git(&self, words: &[&str]) -> String {
        self.git(&[&["-C", self.notes().to_str().unwrap()], words].concat())
    }

    /// Each problem as `page kind`.
    fn problems(&self) -> Vec<String> {
        let flags = self.memory(&["maintenance", "--json"]).result()["flags"].take();
        let name = |flag: &Value| format!("{} {}", flag["page"].as_str().unwrap(), flag["kind"].as_str().unwrap());
        flags.as_array().unwrap().iter().map(name).collect()
    }
}

#[test]
fn a_note_is_written_listed_logged_and_committed_in_one_step() {
    let project = Project::new();
    let content = "We deploy on Tuesdays, because the people who answer the telephone are all there on that day.";
    project.memory(&["ingest", "deploys", "--title", "When: we deploy", "--content", content]).success();
    let page = project.memory(&["read", "deploys", "--json"]).result();
    assert_eq!([&page["title"], &page["status"], &page["language"]], ["When: we deploy", "active", "eng"]);
    assert_eq!(page["content"], content);
    assert_has(&project.note_file("index.md"), "- [[deploys]] When: we deploy");
    assert_has(&project.note_file("log.md"), "wrote [[deploys]]");
    assert_eq!(project.notes_git(&["status", "--porcelain"]), "");
    assert_eq!(project.notes_git(&["log", "--format=%s"]), "Write deploys\n");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_rewrite_keeps_the_hand_edit_in_git_and_the_users_own_keys() {
    let project = Project::new();
    project.ingest("plan", "first").success();
    project.write_by_hand("pages/plan.md", "---\ntitle: Plan\ntags:\n  - mine\n---\nby hand\n");
    assert_has(&project.pipe(&["memory", "ingest", "plan", "--content", "-"], "third\r\n").success(), "replaced plan");
    assert_has(&project.notes_git(&["show", "HEAD~:pages/plan.md"]), "by hand");
    assert_has(&project.note_file("pages/plan.md"), "tags:\n  - mine\n---\n\nthird\n");
    assert_has(&project.note_file("pages/plan.md"), "title: Plan\n");
}

#[test]
fn an_existing_folder_is_adopted_and_the_users_other_work_is_left_alone() {
    let project = Project::new();
    project.write_by_hand("index.md", "# Mine\r\n\r\nKeep this.");
    project.write_by_hand("core.md", "my own core\n");
    project.write_by_hand("Trips/Old Town.md", "# The old town\n\ncobblestones\n");
    project.write_by_hand("staged.txt", "staged");
    project.write_by_hand("pages/picture.png", "not a page");
    project.notes_git(&["init", "--quiet"]);
    project.notes_git(&["add", "staged.txt"]);
    project.ingest("visit", "See [[Old Town]].").success();

    assert!(project.note_file("index.md").starts_with("# Mine\r\n\r\nKeep this.\r\n\r\n<!-- girder:catalog:begin"));
    assert_eq!(project.note_file("core.md"), "my own core\n");
    assert_eq!(project.notes_git(&["status", "--porcelain"]), "A  staged.txt\n?? Trips/\n?? pages/picture.png\n");
    assert_eq!(project.memory(&["read", "old-town", "--json"]).result()["linked_from"], json!(["visit"]));
    assert_eq!(project.problems(), [""; 0]);
}

#[test]
fn old_notes_and_broken_links_are_flagged_and_nothing_is_deleted() {
    let project = Project::new();
    let old = "---\ndate: 2001-02-03\n---\nSee [[nowhere]], [[b|the other]] and `[[code]]`.\n";
    project.write_by_hand("pages/a.md", old);
    project.write_by_hand("pages/b.md", "---\ndate: 2001-02-03\nstatus: superseded\n---\nb\n");
    project.write_by_hand("archive/c.md", old);
    assert_eq!(project.problems(), ["a old", "a broken_link"]);
    assert_eq!([project.note_file("pages/a.md"), project.note_file("archive/c.md")], [old; 2]);
    let commits = project.notes_git(&["log", "--oneline"]);
    project.problems();
    assert_eq!(project.notes_git(&["log", "--oneline"]), commits);
}

#[test]
fn a_page_reads_the_same_however_it_was_saved() {
    let project = Project::new();
    let plain = "---\ntitle: Kraków\nstatus: active\n---\n\n# Kraków\n\nTrams run late.\nTake one.\n";
    let forms = [
        plain.to_owned(),
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        format!("\u{feff}{plain}"),
        plain.split("---\n\n").nth(1).unwrap().to_owned(),
    ];
    let read = |form: &String| {
        project.write_by_hand("pages/trams.md", form);
        project.memory(&["read", "trams"]).success()
    };
    let expected = "trams: Kraków\n\n# Kraków\n\nTrams run late.\nTake one.\n";
    assert_eq!(forms.iter().map(read).collect::<Vec<_>>(), [expected; 5]);
}

#[test]
fn secrets_are_refused_by_rule_and_never_repeated() {
    let project = Project::new();
    project.configure("[memory]\nprivate_words = ['Project Walrus']\nprivate_patterns = ['\\d{3}-\\d{2}-\\d{4}']\n");
    let token = format!("ghp_{}", "a1".repeat(18));
    for (secret, rule) in [
        (&*token, "`keys`"),
        ("password: tr0ub4dor3x", "`keys`"),
        ("4111 1111 1111 1111", "`cards`"),
        ("project-walrus", "entry 1 of the user's `private_words`"),
        ("123-45-6789", "`private_patterns`"),
    ] {
        let message = project.ingest("secret", &format!("Remember:\n{secret}")).failure(3);
        assert_has(&message, rule);
        assert_has(&message, "line 2 of `content`");
        assert!(!message.contains(secret), "{message}");
    }
    assert!(!project.memory(&["correct", &token]).failure(3).contains(&token));
    assert!(!project.notes().exists());
    let harmless = "The token is in GITHUB_TOKEN. Commit 4f2a9c1d0b7e, order 4111 1111 1111 1112, password: unchanged.";
    project.ingest("harmless", harmless).success();
}

#[test]
fn a_page_name_never_leaves_the_store() {
    let project = Project::new();
    project.ingest("first", "text").success();
    fs::write(project.beside("state/outside.md"), "outside").unwrap();
    let absolute = project.beside("state/outside.md");
    for name in ["../outside", "../../outside.md", absolute.to_str().unwrap(), "archive/old", "a\\b", ".git", "Big"] {
        assert_has(&project.ingest(name, "text").failure(3), "lower-case words");
        assert_has(&project.memory(&["read", name]).failure(3), "there is no page");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, project.notes().join("pages/linked.md")).unwrap();
        project.ingest("linked", "text").failure(3);
        assert_has(&project.memory(&["read", "linked"]).failure(3), "it is a link");
    }
    assert_eq!(fs::read_to_string(absolute).unwrap(), "outside");
}

#[test]
fn the_tools_and_the_resource_come_only_with_the_set() {
    let project = Project::new();
    let mut plain = Client::start(&mut project.girder(&["mcp"]));
    assert_eq!(plain.initialize()["capabilities"].get("resources"), None);
    assert_eq!(plain.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len(), 7);
    assert!(plain.request("resources/read", json!({"uri": "girder://core"}))["error"].is_object());
    assert!(!project.notes().exists());

    let mut client = Client::initialized(&mut project.girder(&["mcp", "--tools", "memory"]));
    let mut call = |name: &str, arguments| {
        text(&client.request("tools/call", json!({"name": name, "arguments": arguments})), false).to_owned()
    };
    call("memory_ingest", json!({"page": "tea", "title": "Tea", "content": "Green, no sugar.", "pins": ["greet"]}));
    assert_has(&call("memory_search", json!({"query": "sugar"})), "Green, no sugar.");
    assert_has(&call("memory_read", json!({"page": "tea"})), "pinned to shop/pay.py::greet");
    assert_has(&call("memory_list", json!({})), "tea: Tea");
    call("correct_voice", json!({"correction": "No exclamation marks."}));
    let core = call("get_core", json!({}));
    assert_has(&core, "- No exclamation marks.");
    let resource = client.request("resources/read", json!({"uri": "girder://core"}));
    assert_eq!(resource["result"]["contents"][0]["text"].as_str().unwrap().trim_end(), core.trim_end());
}
