use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use crate::project::{Project, SHOP};

fn apply(project: &Project, mut params: Value) -> String {
    params["dry_run"] = false.into();
    project.text("edit_file", params)
}

/// The text of a file after an edit, and how the old text was matched.
fn edited(path: &str, text: &str, old: &str, new: &str) -> (String, String) {
    let project = Project::new(&format!("//- {path}\n{text}"));
    let result = project.json("edit_file", json!({"file": path, "old_text": old, "new_text": new, "dry_run": false}));
    (project.read(path), result["match"].as_str().unwrap().to_owned())
}

#[test]
fn a_dry_run_is_the_default_and_its_diff_is_what_applying_does() {
    let project = Project::new(SHOP);
    let (before, params) =
        (project.read("shop/cart.py"), json!({"file": "shop/cart.py", "old_text": "0.2", "new_text": "0.25"}));
    expect![[r#"
        would edit shop/cart.py: 1 place, at line 1 (exact match)
        dry run: nothing was written; pass dry_run false (--apply) to do it
        --- a/shop/cart.py
        +++ b/shop/cart.py
        @@ -1,4 +1,4 @@
        -TAX = 0.2
        +TAX = 0.25


         class Cart:
    "#]]
    .assert_eq(&project.text("edit_file", params.clone()));
    assert_eq!(project.read("shop/cart.py"), before);

    fs::write(project.outside().join("patch"), project.json("edit_file", params.clone())["diff"].as_str().unwrap())
        .unwrap();
    assert_eq!(apply(&project, params), "edited shop/cart.py: 1 place, at line 1 (exact match)\n");
    assert_eq!(project.read("shop/cart.py"), before.replace("0.2", "0.25"));
    project.git(&["apply", "--reverse", "../patch"]);
    assert_eq!(project.read("shop/cart.py"), before);
}

#[test]
fn new_lines_take_the_files_indentation() {
    let text = "class A:\n    def f(self, x):\n        if x:\n            return 1\n        return 2\n";
    let (after, how) = edited("a.py", text, "if x:\n  return 1\n", "if x:\n  for y in x:\n    print(y)\n  return 1\n");
    assert_eq!(after, text.replace("if x:\n", "if x:\n            for y in x:\n                print(y)\n"));
    assert_eq!(how, "indentation");

    let text = "package a\n\nfunc F(x bool) {\n\tif x {\n\t\tF(x)\n\t}\n}\n";
    let (after, _) = edited("a.go", text, "if x {\n    F(x)\n}", "for x {\n    if x {\n        F(x)\n    }\n}");
    assert_eq!(after, "package a\n\nfunc F(x bool) {\n\tfor x {\n\t\tif x {\n\t\t\tF(x)\n\t\t}\n\t}\n}\n");
}

#[test]
fn a_fuzzy_match_is_bounded() {
    let text = "def f(prices):\n    return sum(prices) * (1 + TAX)\n";
    let (after, how) = edited("a.py", text, "return sum(price) * (1+TAX)", "return sum(prices)");
    assert_eq!((&*after, &*how), ("def f(prices):\n    return sum(prices)\n", "fuzzy"));

    let project = Project::new(&format!("//- a.py\n{text}x = 1\n"));
    let attempt = |old| apply(&project, json!({"file": "a.py", "old_text": old, "new_text": "pass"}));
    expect![[r#"
        not_found: `old_text` is not in `a.py`
        not_found: `old_text` is not in `a.py`
    "#]]
    .assert_eq(&(attempt("return max(prices) * (2 + VAT)") + &attempt("x = 2")));
}

#[test]
fn several_matches_need_a_choice() {
    for (occurrence, after) in [("first", "b\na\na\n"), ("last", "a\na\nb\n"), ("all", "b\nb\nb\n"), ("", "a\na\na\n")]
    {
        let project = Project::new("//- notes.txt\na\na\na\n");
        let answer =
            apply(&project, json!({"file": "notes.txt", "old_text": "a", "new_text": "b", "occurrence": occurrence}));
        assert_eq!(project.read("notes.txt"), after);
        assert_eq!(
            answer.starts_with("ambiguous: `old_text` matches 3 places in `notes.txt`, at lines 1, 2, 3"),
            occurrence.is_empty()
        );
    }
}

#[test]
fn a_definition_is_replaced_at_its_own_indentation() {
    let flush = "def total(self, discount):\n    return -discount\n";
    let as_shown = "    def total(self, discount):\n        return -discount";
    for new in [flush, as_shown, as_shown.trim_start()] {
        let project = Project::new(SHOP);
        let before = project.read("shop/cart.py");
        project.json("edit_file", json!({"node": "GiftCart.total", "new_text": new, "dry_run": false}));
        assert_eq!(project.read("shop/cart.py"), before.replace("return 0", "return -discount"), "{new:?}");
    }
    let project = Project::new(SHOP);
    apply(&project, json!({"file": "shop/cart.py", "node": "_forgotten", "new_text": ""}));
    assert!(project.read("shop/cart.py").ends_with("(1 + TAX)\n\n\n"));
}

#[test]
fn line_endings_marks_and_encodings_are_kept() {
    let project = Project::new("//- a.py\n");
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [fn(&str) -> Vec<u8>; 3] =
        [|text| text.replace('\n', "\r\n").into(), |text| format!("\u{feff}{text}").into(), utf16];
    for form in forms {
        fs::write(project.path("a.py"), form("é = 1\nb = 2\nc = 3")).unwrap();
        apply(&project, json!({"file": "a.py", "old_text": "é = 1\nb = 2", "new_text": "é = 1\nx = 0\nb = 5"}));
        assert_eq!(fs::read(project.path("a.py")).unwrap(), form("é = 1\nx = 0\nb = 5\nc = 3"));
    }
    project.write("a.py", "a = 1\r\nb = 2\nc = 3\r\n");
    apply(&project, json!({"file": "a.py", "old_text": "c = 3", "new_text": "c = 4\nd = 5"}));
    assert_eq!(project.read("a.py"), "a = 1\r\nb = 2\nc = 4\r\nd = 5\r\n");
}

#[test]
fn what_would_do_harm_is_refused() {
    let project = Project::new(SHOP);
    fs::write(project.path("latin.py"), b"# caf\xe9\nx = 1\n").unwrap();
    fs::write(project.outside().join("beyond.py"), "x = 1\n").unwrap();
    project.write("data.json", "{\"x\": 1}\n");
    project.commit();
    let attempts = [
        ("shop/cart.py", "add_tax(amount):", "add_tax(amount:"),
        ("shop/cart.py", "    return None", "return None"),
        ("shop/cart.py", "TAX = 0.2", "TAX = 0.2\n  RATE = 1"),
        ("pyproject.toml", "\"shop\"", "shop"),
        ("data.json", "1}", "1"),
        ("latin.py", "x = 1", "x = 2"),
        (".git/config", "[core]", "[core] "),
        ("shop/../.git/HEAD", "ref", "fer"),
        ("missing.py", "x", "y"),
        ("shop", "x", "y"),
    ];
    let attempt = |(file, old, new)| apply(&project, json!({"file": file, "old_text": old, "new_text": new}));
    expect![[r#"
        refused: this would leave `shop/cart.py` with a new syntax error at line 20 (`def add_tax(amount:`); nothing was written
        refused: this would leave `shop/cart.py` with a new syntax error at line 25 (`return None`); nothing was written
        refused: this would leave `shop/cart.py` with a new syntax error at line 2 (`RATE = 1`); nothing was written
        refused: this would leave `pyproject.toml` with a syntax error (not TOML at line 2); nothing was written
        refused: this would leave `data.json` with a new syntax error at line 1 (`{"x": 1`); nothing was written
        refused: `latin.py` is not UTF-8, nor UTF-16 with a byte-order mark, so writing it would damage it
        outside_root: `.git/config` is git's own, and is never edited
        outside_root: `.git/HEAD` is git's own, and is never edited
        not_found: there is no file `missing.py`; give its path from the root
        refused: `shop` is not a regular file
    "#]].assert_eq(&attempts.map(attempt).concat());
    assert!(attempt(("../beyond.py", "1", "2")).starts_with("outside_root"));
    project.git(&["diff", "--quiet"]);
}

#[test]
fn a_broken_file_can_be_edited_and_mended() {
    let project = Project::new("//- a.rs\nfn a() { 1 +; }\n\nfn b() {}\n");
    for (old, new) in [("fn b", "fn c"), ("1 +;", "1 + 1;")] {
        assert!(apply(&project, json!({"file": "a.rs", "old_text": old, "new_text": new})).starts_with("edited"));
    }
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_kept_and_no_link_leads_out() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new("//- run.sh\necho one\n");
    fs::set_permissions(project.path("run.sh"), fs::Permissions::from_mode(0o751)).unwrap();
    fs::write(project.outside().join("beyond.sh"), "echo one\n").unwrap();
    for (target, link) in [("run.sh", "in.sh"), ("../beyond.sh", "out.sh"), (".git", "history")] {
        symlink(target, project.path(link)).unwrap();
    }
    let attempt = |file| apply(&project, json!({"file": file, "old_text": "one", "new_text": "two"}));
    assert!(attempt("in.sh").starts_with("edited run.sh"));
    assert!(project.path("in.sh").is_symlink());
    assert_eq!(fs::metadata(project.path("run.sh")).unwrap().permissions().mode() & 0o777, 0o751);
    assert!(attempt("out.sh").starts_with("outside_root") && attempt("history/config").starts_with("outside_root"));
}
