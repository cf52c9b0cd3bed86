use super::{edit, project_of, record, scope};
use crate::project::{Run, assert_has};

const PRICES: &str = "package prices

var rate = initial()

func initial() int { return 2 }

func rebate(amount int) int {
	return amount - rate
}

func Price(amount int, member bool) int {
	if member {
		return rebate(amount)
	}
	return amount
}
";

const TESTS: &str = r#"package shop

import (
	"os/exec"
	"testing"

	"example.com/shop/prices"
)

func TestGuest(t *testing.T)      { prices.Price(1, false) }
func TestGuestAgain(t *testing.T) { prices.Price(1, true) }
func TestPanics(t *testing.T)     { prices.Price(1, false); panic("no") }
func TestSpawns(t *testing.T)     { prices.Price(1, false); exec.Command("go", "version").Run() }
func TestSlow(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	prices.Price(1, false)
}
"#;

const FILES: &[(&str, &str)] = &[
    ("go.mod", "module example.com/shop\n\ngo 1.18\n"),
    ("prices/prices.go", PRICES),
    ("shop.go", "package shop\n"),
    ("shop_test.go", TESTS),
    ("broken/a_test.go", "package broken\n\nimport \"testing\"\n\nfunc TestBroken(t *testing.T) { missing() }\n"),
];

#[test]
fn each_test_is_recorded_alone_across_packages() {
    let project = project_of(FILES);
    let text = record(&project, &["--", "-test.short"]);
    assert_has(&text, "record: 2 tests (go)");
    assert_has(&text, "1 did not build, 1 failed, 1 skipped, 1 started a process");
    assert_has(&scope(&project, &["initial"]), "TestGuest TestGuestAgain");
    edit(&project, "prices/prices.go", "amount - rate", "amount + rate");
    assert_eq!(scope(&project, &[]), "TestGuestAgain TestPanics? TestSlow? TestSpawns?");
}

#[test]
fn a_missing_toolchain_is_named() {
    let project = project_of(FILES);
    std::fs::remove_dir_all(project.root.join(".git")).unwrap();
    let run = Run::with_input(project.girder(&["record"]).env("PATH", &project.home), "");
    assert_has(&run.failure(4), "`go` is missing; install it from");
}
