//! `girder tests --quiet` and `--run`.

use super::Suite;
use crate::project::{Run, assert_has};

fn suite() -> Suite {
    let tests: String = (0..20).map(|n| format!("def test_{n:02}(): assert price({n}) < 20\n")).collect();
    Suite::new(&format!(
        r#"
//- shop.py
import os
def price(n):
    with open(os.environ["RAN"], "a") as file: print(n, file=file)
    return n
def unused(): pass
//- it's; exit 9/test_shop.py
from shop import price
{tests}"#
    ))
}

#[test]
fn quiet_prints_every_name_unless_limited() {
    let suite = suite();
    assert_eq!(suite.girder(&["tests", "price", "--quiet"]).success().lines().count(), 20);
    let page = suite.girder(&["tests", "price", "--quiet", "--limit", "1", "--offset", "2"]).success();
    assert_eq!(page, "it's; exit 9/test_shop.py::test_02\n");
    assert_has(&suite.girder(&["tests", "--quiet", "--run"]).failure(2), "cannot be used with");
}

#[test]
fn run_tells_by_its_status_whether_the_tests_passed() {
    let suite = suite();
    assert_eq!(suite.girder(&["tests", "price", "--run", "--limit", "2"]).code, Some(0));
    assert_eq!(suite.marks(), ["0", "1"]);

    let text = std::fs::read_to_string(suite.0.root.join("shop.py")).unwrap();
    suite.0.write("shop.py", text.replace("return n", "return n + 1"));
    let mut command = suite.command(env!("CARGO_BIN_EXE_girder"), &["tests", "--run"]);
    let run = Run::with_input(command.env("GIRDER_MCP_TIMEOUT_SECONDS", "0.001"), "");
    assert_eq!((run.code, suite.marks().len()), (Some(5), 20), "{run:?}");
    assert_has(&run.stdout, "1 failed, 19 passed");
}

#[test]
fn run_with_nothing_selected_runs_nothing() {
    let suite = suite();
    for (words, why) in [
        (&["tests", "--run"][..], "no code differs from HEAD"),
        (&["tests", "unused", "--run"], "would not be seen"),
        (&["tests", "price", "--run", "--offset=30"], "none at offset 30; there are 20"),
    ] {
        let run = suite.girder(words);
        assert_eq!((run.code, run.stdout.as_str(), suite.marks().len()), (Some(0), "", 0));
        assert_has(&run.stderr, "no test is selected, so none was run");
        assert_has(&run.stderr, why);
    }
}

#[test]
fn python_is_that_of_the_nearest_environment_unless_one_is_active() {
    let suite = Suite::new(
        "//- app/pytest.ini\n//- app/test_a.py\nimport sys\ndef test_a(): assert '.venv' in sys.executable\n",
    );
    let environment = super::workspace().join("target/python");
    std::os::unix::fs::symlink(&environment, suite.0.root.join(".venv")).unwrap();
    assert_has(&suite.commands(&["test_a"])[0], "(cd ./app && ../.venv/bin/python -m pytest");
    assert_eq!(suite.girder(&["tests", "test_a", "--run"]).code, Some(0));

    let mut command = suite.command(env!("CARGO_BIN_EXE_girder"), &["tests", "test_a"]);
    assert_has(&Run::with_input(command.env("VIRTUAL_ENV", environment), "").success(), "&& python3 -m pytest");
}

#[test]
fn no_tool_takes_an_argument_that_runs_tests() {
    let suite = suite();
    let error =
        suite.girder(&["tool", "impacted_tests", "--params", r#"{"nodes": ["price"], "run": true}"#]).failure(3);
    assert_has(&error, "`run`");
    assert!(suite.marks().is_empty());
}
