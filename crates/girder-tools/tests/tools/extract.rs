use std::fs;
use std::path::PathBuf;

use expect_test::expect;
use girder_tools::{Control, ExtractRequest, ExtractScope, analyze_extract, describe_extract};
use rusqlite::Connection;
use rusqlite::types::Value;

use crate::project::{Project, SHOP};

const TABLES: [&str; 8] =
    ["files", "symbols", "references", "edges", "regions", "patterns", "pattern_edges", "complexity"];

struct Host<'p> {
    project: &'p Project,
    db: PathBuf,
}

impl<'p> Host<'p> {
    fn scanned(project: &'p Project, name: &str) -> Self {
        let host = Self { project, db: project.outside().join(name) };
        fs::remove_file(&host.db).ok();
        assert!(host.run(ExtractScope::All, false).starts_with("changed"));
        host
    }

    fn run(&self, scope: ExtractScope, force: bool) -> String {
        let request = ExtractRequest { scope, force, ignore_files: &[] };
        let outcome = self.project.session.extract(&self.db, &request, &Control::default());
        outcome.map_or_else(|error| format!("{}: {error}", error.code), |reply| reply.text())
    }

    fn update(&self, path: &str) -> String {
        self.run(ExtractScope::Update(&[path.to_owned()]), false)
    }

    fn rows(&self, query: &str) -> Vec<String> {
        let connection = Connection::open(&self.db).unwrap();
        let mut select = connection.prepare(query).unwrap();
        let columns = select.column_count();
        let cell = |value| match value {
            Value::Integer(number) => number.to_string(),
            Value::Text(text) => text,
            _ => "-".to_owned(),
        };
        let rows = select
            .query_map([], |row| Ok((0..columns).map(|at| cell(row.get_unwrap(at))).collect::<Vec<_>>().join(" ")));
        let mut rows: Vec<String> = rows.unwrap().map(Result::unwrap).collect();
        rows.sort();
        rows
    }

    fn dump(&self) -> Vec<Vec<String>> {
        TABLES.map(|table| self.rows(&format!("SELECT * FROM \"{table}\""))).into()
    }
}

#[test]
fn the_documented_queries_work() {
    let project = Project::new(SHOP);
    let host = Host::scanned(&project, "graph.db");
    assert!(analyze_extract(&host.db).unwrap().text().starts_with("changed"));
    assert!(analyze_extract(&host.db).unwrap().text().starts_with("unchanged"));
    let docs = include_str!("../../../../docs/extract.md");
    let queries = docs.split("```sql\n").skip(1).map(|block| block.split("```").next().unwrap());
    expect![[r#"
        shop/pay.py 7 may

        shop/pay.py 11

        Cart 1
        Cart.__init__ 1
        add_tax 2

    "#]]
    .assert_eq(&queries.map(|query| host.rows(query).join("\n") + "\n\n").collect::<String>());
    for table in TABLES.iter().chain(&["analysis"]) {
        let row = docs.lines().find(|line| line.starts_with(&format!("| `{table}` |"))).unwrap();
        for column in host.rows(&format!("SELECT name FROM pragma_table_info('{table}')")) {
            assert!(row.contains(&format!("`{column}`")), "{table}.{column} is not documented");
        }
    }
}

#[test]
fn any_sequence_of_updates_and_deletes_equals_a_scan() {
    let versions: [(&str, &[&str]); 5] = [
        ("a.py", &["class A:\n    def run(self): ...\n", "class A:\n    def go(self): ...\ndef make(): return A()\n"]),
        ("b.py", &["from a import A\nclass B(A):\n    def run(self): ...  # TODO\n", "from a import make as build\n"]),
        ("c.py", &["from a import A\ndef f(a: A): a.run()\n", "from b import *\nbuild().go()\nclient.get('/p/x')\n"]),
        (
            "pkg/d.py",
            &["bp = Blueprint(url_prefix='/p')\n@bp.get('/x')\ndef x(): ...\n", "@app.get('/p/x')\ndef y(): ...\n"],
        ),
        ("e.py", &["from pkg.d import bp\napp.register_blueprint(bp, url_prefix='/q')\n", "import os\n"]),
    ];
    let project = Project::new("//- keep.py\nfrom a import A\n");
    let (host, mut random) = (Host::scanned(&project, "host.db"), fastrand::Rng::with_seed(11));
    let mut pending = Vec::new();
    for step in 0..120 {
        let (path, texts) = versions[random.usize(..versions.len())];
        match texts.get(random.usize(..=texts.len())) {
            Some(text) => project.write(path, text),
            None => drop(fs::remove_file(project.path(path))),
        }
        pending.push(path);
        // The host hears of changes late, and in any order.
        random.shuffle(&mut pending);
        for path in pending.split_off(random.usize(..=pending.len().min(2))) {
            let answer = match project.path(path).exists() {
                true => host.update(path),
                false => host.run(ExtractScope::Delete(&[path.to_owned()]), false),
            };
            assert!(answer.starts_with("changed") || answer == "unchanged", "{answer}");
            let loose = host.rows("SELECT * FROM edges WHERE target_id NOT IN (SELECT id FROM symbols UNION SELECT 0)");
            assert_eq!(loose, [""; 0], "step {step}");
        }
        if pending.is_empty() {
            assert_eq!(host.dump(), Host::scanned(&project, "fresh.db").dump(), "step {step}");
        }
    }
}

#[test]
fn unchanged_input_commits_nothing() {
    let project = Project::new(SHOP);
    let host = Host::scanned(&project, "graph.db");
    let reader = Connection::open(&host.db).unwrap();
    let commits = || reader.query_row("PRAGMA data_version", [], |row| row.get::<_, i64>(0)).unwrap();
    let before = commits();
    project.write("shop/pay.py", &project.read("shop/pay.py"));
    let never_there = host.run(ExtractScope::Delete(&["never.py".to_owned()]), false);
    assert_eq!([host.run(ExtractScope::All, false), host.update("shop/pay.py"), never_there], ["unchanged"; 3]);
    assert_eq!(commits(), before);
    project.replace("shop/cart.py", "def add_tax", "def with_tax");
    assert_eq!(host.update("shop/cart.py"), "changed: 1 file written, 0 deleted, 1 relinked");
    assert_ne!(commits(), before);
}

#[test]
fn a_failure_keeps_good_rows() {
    let project = Project::new(SHOP);
    let host = Host::scanned(&project, "graph.db");
    let (before, mut answers) = (host.dump(), Vec::new());
    for damage in ["\0\0", ")(", &"#".repeat(2 << 20)] {
        project.write("shop/cart.py", damage);
        answers.push(host.update("shop/cart.py"));
        assert_eq!(host.run(ExtractScope::All, false), answers[answers.len() - 1]);
        assert_eq!(host.dump(), before);
    }
    fs::remove_file(project.path("shop/cart.py")).unwrap();
    answers.push(host.update("shop/cart.py"));
    project.git(&["rm", "-rqf", "."]);
    answers.push(host.run(ExtractScope::All, false));
    assert_eq!(host.dump(), before);
    answers.push(host.run(ExtractScope::All, true));
    expect![[r#"
        refused: kept the earlier rows of shop/cart.py (binary); all else is up to date, and --force erases them
        refused: kept the earlier rows of shop/cart.py (nothing parses, from line 1); all else is up to date, and --force erases them
        refused: kept the earlier rows of shop/cart.py (larger than 1 MiB); all else is up to date, and --force erases them
        refused: kept the earlier rows of shop/cart.py (it does not exist; `delete` removes its rows); all else is up to date, and --force erases them
        refused: the root has no source files any more, so no rows were erased; --force does that
        changed: 0 files written, 5 deleted, 0 relinked"#]].assert_eq(&answers.join("\n"));
}

#[test]
fn a_database_that_is_not_this_roots_is_left_alone() {
    let (project, other) = (Project::new(SHOP), Project::new("//- a.py\ndef a(): ...\n"));
    let host = Host::scanned(&project, "graph.db");
    let (intruder, before) = (Host { project: &other, db: host.db.clone() }, host.dump());
    let execute = |sql| Connection::open(&host.db).unwrap().execute_batch(sql).unwrap();
    execute("CREATE TABLE mine AS SELECT 7");
    assert!(intruder.run(ExtractScope::All, false).starts_with("refused: the database is of"));
    execute("UPDATE girder_meta SET value = 99 WHERE key = 'schema_version'");
    assert!(host.run(ExtractScope::All, true).ends_with("has schema version 99, which needs a newer Girder"));
    assert_eq!(host.dump(), before);

    execute("UPDATE girder_meta SET value = 1 WHERE key = 'schema_version'");
    assert!(intruder.run(ExtractScope::All, true).starts_with("changed"));
    assert_eq!(
        (host.rows("SELECT path FROM files"), host.rows("SELECT * FROM mine")),
        (vec!["a.py".into()], vec!["7".into()])
    );
    execute("DROP TABLE girder_meta");
    assert!(host.run(ExtractScope::All, true).contains("has a table `files` that is not Girder's"));
}

#[test]
fn info_waits_for_no_writer_and_a_second_writer_waits_its_turn() {
    let project = Project::new(SHOP);
    let host = Host::scanned(&project, "graph.db");
    let writer = Connection::open(&host.db).unwrap();
    writer.execute_batch("BEGIN EXCLUSIVE; DELETE FROM files").unwrap();
    assert_eq!(describe_extract(&host.db).unwrap().json()["rows"]["files"], 5);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| host.update("shop/pay.py"));
        project.write("shop/pay.py", "def late(): ...\n");
        writer.execute_batch("ROLLBACK").unwrap();
        assert!(waiting.join().unwrap().starts_with("changed"));
    });
}

#[test]
fn an_ignore_file_leaves_files_and_their_edges_out() {
    let project = Project::new(SHOP);
    let host = Host::scanned(&project, "graph.db");
    let ignore_files = [project.outside().join("ignore")];
    fs::write(&ignore_files[0], "\u{feff}# The host's own\r\ncart.py\r\n/tests/\r\n").unwrap();
    let request = ExtractRequest { scope: ExtractScope::All, force: false, ignore_files: &ignore_files };
    project.session.extract(&host.db, &request, &Control::default()).unwrap();
    assert_eq!(host.rows("SELECT path FROM files"), ["pyproject.toml", "shop/__init__.py", "shop/pay.py"]);
    assert_eq!(host.rows("SELECT * FROM edges WHERE target_file_id NOT IN (SELECT id FROM files)"), [""; 0]);
}
