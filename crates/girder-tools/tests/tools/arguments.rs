//! Naming nodes, paging, and bad input.

use expect_test::expect;
use girder_tools::{Control, ErrorCode, INSTRUCTIONS, catalog};
use serde_json::json;

use crate::project::{Project, SHOP, column};

#[test]
fn the_catalog_is_small() {
    let tools: Vec<_> = (catalog().iter())
        .map(|tool| json!({"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema(&[])}))
        .collect();
    let annotations = 60 * tools.len();
    let bytes = json!({"tools": tools}).to_string().len() + annotations + INSTRUCTIONS.len();
    assert!(bytes < 6_000, "{bytes}");
}

#[test]
fn bad_arguments_name_the_valid_ones() {
    let project = Project::new(SHOP);
    let errors = [
        project.text("grep", json!({})),
        project.text("find_definition", json!({})),
        project.text("find_definition", json!({"symbol": "Cart"})),
        project.text("find_definition", json!({"name": "Cart", "kind": "thing"})),
        project.text("find_definition", json!({"name": "Cart", "limit": -1})),
        project.text("get_source", json!({})),
        project.text("get_source", json!({"nodes": "charge", "from_line": 90})),
        project.text("search_code", json!({"query": "(", "mode": "regex"})),
        project.text("search_code", json!({"query": "cart", "path": "nowhere"})),
        project.text("ask_codebase", json!({"question": "is this good code?"})),
        project.text("ask_codebase", json!({"relation": "path", "node": "charge"})),
        project.text("review_changes", json!({"since": "--output=x"})),
        project.text("impacted_tests", json!({"since": "no-such-branch"})),
    ];
    expect![[r#"
        invalid_argument: there is no tool named `grep`; pass one of get_source, find_definition, search_code, ask_codebase, impacted_tests, review_changes, orient, edit_file, rename_symbol, patterns, manage_workspace, memory_search, memory_read, memory_list, memory_ingest, correct_voice, get_core, memory_maintenance
        invalid_argument: find_definition needs `name`
        invalid_argument: find_definition has no `symbol`; it takes: name, kind, limit, offset
        invalid_argument: `kind` must be one of: all, function, method, type, value, module, test, part; got "thing"
        invalid_argument: `limit` must be a whole number, 0 or more; got -1
        invalid_argument: pass either `nodes` (names) or `intent` (a description)
        invalid_argument: `from_line` is past shop/pay.py::charge, which ends at line 7
        invalid_argument: regex parse error:
            (
            ^
        error: unclosed group
        mend `query`, or use mode `text` to match it literally
        not_found: no indexed file matches `nowhere`; pass a folder, a file or a glob under the root
        invalid_argument: ask as in "who calls X?", or pass `node` and a `relation`: callers, callees, references, impact, path, implementations, supertypes, imports, importers, unused. To find code by what it does, use search_code or orient
        invalid_argument: `path` needs `to`: a name, FILE:LINE or a file
        git: git knows no commit `--output=x` here; pass a branch, a tag or a commit, such as `HEAD~1` or `main...HEAD`
        git: git knows no commit `no-such-branch` here; pass a branch, a tag or a commit, such as `HEAD~1` or `main...HEAD`
    "#]].assert_eq(&errors.concat());
    assert!(!project.path("x").exists());
    assert!(project.text("search_code", json!({"query": "cart", "language": "cobol"})).contains("python"));
}

#[test]
fn names_are_never_guessed() {
    let project = Project::new(SHOP);
    project.write("notes.txt", "");
    let names = ["total", "add_taxes", "shop/pay.py::total", "shop/carts.py", "shop/cart.py:900", "notes.txt"];
    expect![[r#"
        ambiguous: `total` is ambiguous; pass one of these 2 instead
          shop/cart.py::Cart.total  method, line 10: def total(self, discount)
          shop/cart.py::GiftCart.total  method, line 16: def total(self, discount)
        not_found: nothing is named `add_taxes`; the nearest names are
          shop/cart.py::add_tax  function, line 20
        not_found: nothing is named `shop/pay.py::total`; the nearest names are
          shop/cart.py::Cart.total  method, line 10
          shop/cart.py::GiftCart.total  method, line 16
        not_found: nothing is named `shop/carts.py`; the nearest names are
          shop/cart.py
        not_found: `shop/cart.py` has lines 1 to 25
        not_found: `notes.txt` is not an indexed source file (not in a supported language); read it directly
    "#]]
    .assert_eq(&names.map(|name| project.text("get_source", json!({"nodes": name}))).concat());
}

#[test]
fn every_form_of_a_name_is_accepted() {
    let project = Project::new(SHOP);
    let absolute = format!("{}:11", project.path("shop/cart.py").display());
    let forms = ["Cart.total", "Cart::total", "cart.Cart.total", "shop.Cart.total()", "cart.py::Cart.total"];
    for form in forms.into_iter().chain(["shop/cart.py:10", "./tests/../shop/cart.py:12", &absolute]) {
        let found = project.json("get_source", json!({"nodes": [form]}));
        assert_eq!(column(&found["sources"], "node"), ["shop/cart.py::Cart.total"], "{form}");
    }
}

#[test]
fn paths_outside_the_root_are_refused() {
    let project = Project::new(SHOP);
    let secret = project.outside().join("secret.py");
    std::fs::write(&secret, "def key(): ...\n").unwrap();
    let mut paths = vec!["../secret.py".to_owned(), "../secret.py:1".into(), "../secret.py::key".into()];
    paths.push(secret.display().to_string());
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(project.outside(), project.path("link")).unwrap();
        paths.push("link/secret.py".into());
    }
    for path in paths {
        assert!(project.text("get_source", json!({"nodes": path})).starts_with("outside_root"), "{path}");
    }
    assert!(project.text("search_code", json!({"query": "key", "path": ".."})).starts_with("outside_root"));
}

#[test]
fn a_long_list_is_paged_and_says_how_to_go_on() {
    let callers: String = (0..1500).map(|number| format!("def caller_number_{number}():\n    target()\n")).collect();
    let project = Project::new(&format!("//- a.py\ndef target(): ...\n{callers}"));
    let ask = |limit, offset| json!({"question": "who calls target?", "limit": limit, "offset": offset});
    expect![[r#"
        a.py::target  function, line 1
        callers: 1500 certain
        a.py
          9 caller_number_3: target()
          11 caller_number_4: target()
        4-5 of 1500 shown; next: offset 5
    "#]]
    .assert_eq(&project.text("ask_codebase", ask(2, 3)));

    assert_eq!(project.json("ask_codebase", ask(0, 0))["items"].as_array().unwrap().len(), 1500);
    let text = project.text("ask_codebase", ask(0, 0));
    let shown = text.matches("caller_number").count();
    assert!(text.len() < 30_000 && text.ends_with(&format!("of 1500 shown; next: offset {shown}\n")));
}

#[test]
fn a_cancelled_call_says_so() {
    let project = Project::new(SHOP);
    let control = Control::default();
    control.cancel();
    let error = project.session.call("orient", &json!({"nodes": "charge"}), &control).unwrap_err();
    assert_eq!(error.code, ErrorCode::Cancelled);
}

#[test]
fn whatever_is_printed_can_be_passed_back() {
    let project = Project::new(
        r#"
//- a.test.ts
function pad(text: string): string;
function pad(text: number): string;
function pad(text: any) { return "pad"; }
describe("pad 1.5", () => {
  it("takes \"a::b\"", () => { pad(1); });
  it("twice", () => { pad(2); });
  it("twice", () => { pad(3); });
});
//- src/lib.rs
struct Pad;
impl std::fmt::Display for Pad {
    fn fmt(&self) { "pad"; }
}
impl std::fmt::Debug for Pad {
    fn fmt(&self) { "pad"; }
}
"#,
    );
    let hits = project.json("search_code", json!({"query": "pad", "mode": "text"}));
    let nodes = column(&hits["hits"], "node");
    expect![[r#"
        src/lib.rs::Pad
        src/lib.rs::impl Display for Pad
        src/lib.rs::Pad.Display.fmt
        src/lib.rs::impl Debug for Pad
        src/lib.rs::Pad.Debug.fmt
        a.test.ts::pad~1
        a.test.ts::pad~2
        a.test.ts::pad~3
        a.test.ts::"pad 1.5"
        a.test.ts::"pad 1.5"."takes "a::b""
        a.test.ts::"pad 1.5"."twice"~1
        a.test.ts::"pad 1.5"."twice"~2"#]]
    .assert_eq(&nodes.join("\n"));
    for node in nodes {
        assert_eq!(project.json("get_source", json!({"nodes": node}))["sources"][0]["node"], node);
    }
    assert_eq!(project.json("get_source", json!({"nodes": "pad"}))["sources"][0]["line"], 3);
    assert_eq!(project.json("get_source", json!({"nodes": "Pad"}))["sources"][0]["kind"], "struct");
}
