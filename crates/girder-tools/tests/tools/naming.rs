//! What a written name means, and how names are shown.

use expect_test::expect;
use serde_json::json;

use crate::project::{Project, SHOP, column};

const METER: &str = r#"
//- Cargo.toml
[package]
name = "meter"
//- src/lib.rs
pub mod sync;
pub trait Read {
    fn read(&self) -> u8;
}
impl<T: Read> Read for &mut T {
    fn read(&self) -> u8 { 0 }
}
pub struct Gauge {
    size: u8,
}
impl Gauge {
    pub fn size(&self) -> u8 { self.size }
    pub(crate) fn spawn<F>(
        // What to run.
        work: F,
    ) where F: Send,
    {}
}
impl Read for Gauge {
    fn read(&self) -> u8 { 1 }
}
macro_rules! pick { () => {} }
pub fn guess() {
    missing().size();
}
//- src/sync/mod.rs
mod task;
pub use task::spawn;
//- src/sync/task.rs
pub fn spawn() {}
"#;

fn meant(project: &Project, name: &str) -> String {
    column(&project.json("get_source", json!({"nodes": name}))["sources"], "node").concat()
}

#[test]
fn local_namesakes_and_test_titles_give_way_and_are_mentioned() {
    let project = Project::new(SHOP);
    project.write("tests/test_local.py", "def test_own():\n    class Cart:\n        def charge(self): ...\n");
    project.write("sum.ts", "export function sum() {}\n");
    project.write("sum.test.ts", "describe('sum', () => { it('adds', () => {}); });\n");
    assert_eq!(meant(&project, "Cart"), "shop/cart.py::Cart");
    assert_eq!(meant(&project, "charge"), "shop/pay.py::charge");
    assert_eq!(meant(&project, "sum"), "sum.ts::sum");
    assert_eq!(meant(&project, "\"sum\""), "sum.test.ts::\"sum\"");
    assert_eq!(meant(&project, "test_own.Cart"), "tests/test_local.py::test_own.Cart");
    let note = "local namesakes, not meant here: tests/test_local.py:2";
    for tool in ["get_source", "impacted_tests", "orient"] {
        assert_eq!(project.text(tool, json!({"nodes": "Cart"})).lines().last(), Some(note));
        assert_eq!(project.json(tool, json!({"nodes": "Cart"}))["notes"], json!([note]));
    }
    assert_eq!(project.json("find_definition", json!({"name": "Cart"}))["total"], 2);
}

#[test]
fn a_field_gives_way_to_its_method_and_is_no_guessed_callee() {
    let project = Project::new(METER);
    assert_eq!(meant(&project, "size"), "src/lib.rs::Gauge.size");
    assert_eq!(meant(&project, "Gauge.size"), "src/lib.rs::Gauge.size");
    assert_eq!(meant(&project, "Gauge.size~field"), "src/lib.rs::Gauge.size~field");
    let callees = project.json("ask_codebase", json!({"question": "what does guess call"}));
    assert_eq!(column(&callees["items"], "node"), ["src/lib.rs::Gauge.size"]);
    assert_eq!(column(&callees["items"], "certainty"), ["unknown"]);
}

#[test]
fn names_are_taken_as_code_and_compilers_write_them() {
    let project = Project::new(METER);
    project.write("cart.go", "package shop\ntype Cart struct{}\nfunc (c *Cart) Total() {}\n");
    for (written, node) in [
        ("my project::spawn", "src/sync/task.rs::spawn"),
        ("my project::sync::spawn", "src/sync/task.rs::spawn"),
        ("pick!", "src/lib.rs::pick"),
        ("(*Cart).Total", "cart.go::Cart.Total"),
        ("src/lib.rs:12:5", "src/lib.rs::Gauge.size"),
        ("src/lib.rs:23-25", "src/lib.rs::guess"),
    ] {
        assert_eq!(meant(&project, written), node);
    }
    assert!(project.text("get_source", json!({"nodes": "other::spawn"})).starts_with("not_found"));
}

#[test]
fn candidates_and_blanket_implementations_show_their_headers() {
    let project = Project::new(METER);
    let answers = [
        project.text("get_source", json!({"nodes": "spawn"})),
        project.text("get_source", json!({"nodes": "read"})),
        project.text("find_definition", json!({"name": "spawn"})),
        project.text("find_definition", json!({"name": "size"})),
        project.text("find_definition", json!({"name": "read"})),
        project.text("ask_codebase", json!({"question": "who implements Read"})),
        project.text("ask_codebase", json!({"question": "who implements Read.read"})),
    ];
    expect![[r#"
        ambiguous: `spawn` is ambiguous; pass one of these 2 instead
          src/sync/task.rs::spawn  function, line 1: pub fn spawn()
          src/lib.rs::Gauge.spawn  method, line 13: pub(crate) fn spawn<F>(work: F) where F: Send
        ambiguous: `read` is ambiguous; pass one of these 3 instead
          src/lib.rs::Read.read  method, line 3: fn read(&self) -> u8
          src/lib.rs::T.read  method, line 6: fn read(&self) -> u8 (in impl<T: Read> Read for &mut T)
          src/lib.rs::Gauge.read  method, line 20: fn read(&self) -> u8
        src/sync/task.rs
          1 pub fn spawn()
        src/lib.rs
          13 pub(crate) fn Gauge.spawn<F>(work: F) where F: Send
        src/lib.rs
          12 pub fn Gauge.size(&self) -> u8
          9 Gauge.size~field: u8
        src/lib.rs
          3 fn Read.read(&self) -> u8
          6 fn T.read(&self) -> u8 (in impl<T: Read> Read for &mut T)
          20 fn Gauge.read(&self) -> u8
        src/lib.rs::Read  trait, lines 2-4
        implementations: 2 certain
        src/lib.rs
          5 impl<T: Read> Read for &mut T
          8 Gauge
        src/lib.rs::Read.read  method, line 3
        implementations: 2 certain
        src/lib.rs
          6 T.read (in impl<T: Read> Read for &mut T)
          20 Gauge.read
    "#]]
    .assert_eq(&answers.concat());
}

#[test]
fn a_folder_lists_its_files_and_selects_their_tests() {
    let project = Project::new(SHOP);
    expect![[r#"
        invalid_argument: `shop/` is a folder of 3 files; pass one instead
          shop/__init__.py
          shop/cart.py
          shop/pay.py
    "#]]
    .assert_eq(&project.text("get_source", json!({"nodes": "shop/"})));
    assert_eq!(project.json("impacted_tests", json!({"nodes": "shop/"}))["total"], 3);
}

#[test]
fn a_miss_says_only_what_bears_on_it() {
    let project = Project::new(SHOP);
    project.write("shop/broken.py", "copy = (\n");
    assert!(!project.text("get_source", json!({"nodes": "shop/gone.py"})).contains("partly parsed"));
    let long = "x".repeat(100_000);
    assert!(project.text("find_definition", json!({"name": long})).len() < 1_000);
    assert!(project.text("review_changes", json!({"since": long})).len() < 30_000);
}

#[test]
fn implementations_in_tests_come_last() {
    let project = Project::new(SHOP);
    project.write("a_test.py", "from shop.cart import Cart\nclass Fake(Cart): ...\n");
    let found = project.json("ask_codebase", json!({"question": "who extends Cart"}));
    assert_eq!(column(&found["items"], "node"), ["shop/cart.py::GiftCart", "a_test.py::Fake"]);
}

#[test]
fn a_rename_shows_its_leftovers_and_not_its_locals() {
    let fixture =
        "//- a.py\ndef old():\n    def inner(): return 1\n    return inner\ndef user():\n    old()\n    old()\n";
    let project = Project::new(&format!("{fixture}//- test_a.py\nfrom a import user\ndef test_user():\n    user()\n"));
    project.replace("a.py", "def old", "def new");
    expect![[r#"
        since HEAD: 1 renamed
        may break:
        a.py
          1 renamed new, was old
            old name still at:
              a.py:5 old()
              a.py:6 old()
        tests: 1 possible (1 unknown); likeliest first, and a full run is the authority
        test_a.py
          2 test_user  (unknown)
        run all of them:
        python3 -m pytest test_a.py
    "#]]
    .assert_eq(&(project.text("review_changes", json!({})) + &project.text("impacted_tests", json!({}))));
}

#[test]
fn a_range_over_two_definitions_is_not_answered_for_the_first() {
    let project = Project::new(SHOP);
    expect![[r#"
        ambiguous: `shop/pay.py:7-11` is ambiguous; pass one of these 2 instead
          shop/pay.py::charge  function, line 6: def charge(cart: Cart)
          shop/pay.py::summarise  function, line 10: def summarise(row)
    "#]]
    .assert_eq(&project.text("impacted_tests", json!({"nodes": "shop/pay.py:7-11"})));
}

#[test]
fn an_inherited_member_is_the_only_suggestion() {
    let project = Project::new(SHOP);
    project.write("shop/sub.py", "from shop.cart import Cart\nclass Sub(Cart): ...\n");
    expect![[r#"
        not_found: nothing is named `Sub.total`; the nearest names are
          shop/cart.py::Cart.total  method, line 10
    "#]]
    .assert_eq(&project.text("get_source", json!({"nodes": "Sub.total"})));
}

#[test]
fn a_header_loses_its_comments_and_keeps_what_looks_like_one() {
    let project = Project::new("//- a.py\ndef f(\n    a,  # first\n    b=', # ',\n    c=4 // 2,\n): ...\n");
    let found = project.json("find_definition", json!({"name": "f"}));
    assert_eq!(column(&found["definitions"], "signature"), ["def f(a, b=', # ', c=4 // 2)"]);
}

#[test]
fn a_cut_outline_points_to_the_outline() {
    let project = Project::new(SHOP);
    let text = project.text("orient", json!({"nodes": "shop/cart.py", "budget": 50}));
    assert!(text.contains("5 members not shown; get_source lists them"), "{text}");
}
