//! `review_changes` and `impacted_tests`.

use expect_test::expect;
use serde_json::json;

use crate::project::{Project, SHOP, column};

fn selected(project: &Project) -> Vec<String> {
    column(&project.json("impacted_tests", json!({}))["tests"], "name").into_iter().map(str::to_owned).collect()
}

#[test]
fn comments_and_formatting_are_not_changes() {
    let project = Project::new(SHOP);
    project.replace("shop/cart.py", "    return amount * (1 + TAX)", "    # With tax.\n    return amount*(1+TAX)");
    project.write("README.md", "A shop.\n");
    expect![[r#"
        since HEAD: no definition changed (comments and formatting do not count)
        other changed files: README.md
        tests: none; no code differs from HEAD
        taken for prose: README.md
    "#]]
    .assert_eq(&(project.text("review_changes", json!({})) + &project.text("impacted_tests", json!({}))));
}

#[test]
fn a_range_whose_code_has_moved_since_widens_the_selection() {
    let project = Project::new(SHOP);
    project.replace("shop/cart.py", "(1 + TAX)", "(TAX + 1)");
    project.commit();
    project.replace("shop/cart.py", "add_tax", "with_tax");
    project.replace("tests/test_pay.py", " add_tax", " with_tax");
    project.commit();
    let result = project.json("impacted_tests", json!({"since": "HEAD~2..HEAD~1"}));
    assert!(column(&result["tests"], "name").contains(&"test_add_tax"), "{result}");
    let note = "widened to the whole project: shop/cart.py no longer has all that the range changed in it";
    assert_eq!(result["notes"], json!([note]));
}

#[test]
fn a_ref_prose_or_a_bare_folder_among_the_nodes_is_told_apart() {
    let project = Project::new(SHOP);
    project.write("README.md", "A shop.\n");
    let text = |tool, node| project.text(tool, json!({"nodes": node}));
    expect![[r#"
        not_found: nothing is named `HEAD...HEAD`; to compare with that git ref, pass it as `since`
        tests: none; only prose was named
        taken for prose: README.md
    "#]]
    .assert_eq(&(text("impacted_tests", "HEAD...HEAD") + &text("impacted_tests", "README.md")));
    for tool in ["impacted_tests", "orient"] {
        assert_eq!((text(tool, "."), text(tool, "tests")), (text(tool, "./"), text(tool, "tests/")));
    }
}

#[test]
fn each_kind_of_change_is_told_apart() {
    let project = Project::new(SHOP);
    project.replace("shop/cart.py", "TAX = 0.2", "TAX = 0.25");
    project.replace("shop/cart.py", "def add_tax(amount)", "def with_tax(amount)");
    project.replace("shop/cart.py", "def _forgotten():\n    return None\n", "");
    project.replace("shop/pay.py", "charge(cart: Cart)", "charge(cart: Cart, card)");
    project.replace("shop/pay.py", "def summarise(row):\n    return row.total(1)\n", "def refund(): ...\n");
    project.git(&["add", "shop/pay.py"]);
    project.write("shop/report.py", "def summarise(row):\n    return row.total(1)\n");
    expect![[r#"
        since HEAD: 2 added, 1 removed, 1 modified, 1 signature, 1 renamed, 1 moved
        may break:
        shop/cart.py
          20 renamed with_tax, was add_tax, no test reaches it
            old name still at:
              shop/cart.py:12 return add_tax(sum(self.prices)) - discount
              tests/test_pay.py:1 from shop.cart import Cart, add_tax
              tests/test_pay.py:10 assert add_tax(1) > 1
        shop/pay.py
          6 signature charge
            - def charge(cart: Cart)
            + def charge(cart: Cart, card)
            no longer fits:
              tests/test_pay.py:6 assert charge(Cart([1]))
        the rest:
        shop/cart.py
          1 modified TAX, no test reaches it
            used at shop/cart.py:21
          24 removed _forgotten
        shop/pay.py
          10 added refund, no test reaches it
        shop/report.py
          added file
          1 moved summarise, was in shop/pay.py, no test reaches it
        other code that depends on this: none
    "#]]
    .assert_eq(&project.text("review_changes", json!({"full": true})));
}

#[test]
fn a_renamed_file_is_one_move_and_its_importers_are_tested() {
    let project = Project::new(SHOP);
    project.git(&["mv", "shop/pay.py", "shop/billing.py"]);
    expect![[r#"
        since HEAD: 1 moved
        may break:
        shop/billing.py
          moved file, was in shop/pay.py, with 4 members
            old name still at:
              tests/test_pay.py:2 from shop.pay import charge, receipts
              tests/test_pay.py:6 assert charge(Cart([1]))
              tests/test_pay.py:14 assert list(receipts([1]))
    "#]]
    .assert_eq(&project.text("review_changes", json!({})));
    assert_eq!(selected(&project).len(), 3);
}

#[test]
fn tests_come_likeliest_first_with_a_command() {
    let project = Project::new(SHOP);
    expect![[r#"
        tests: 1 certain, 1 possible; likeliest first, and a full run is the authority
        tests/test_pay.py
          9 test_add_tax
          5 test_charge  via charge +1  (may)
        run all of them:
        python3 -m pytest tests/test_pay.py::test_add_tax tests/test_pay.py::test_charge
    "#]]
    .assert_eq(&project.text("impacted_tests", json!({"nodes": "add_tax"})));
}

#[test]
fn constants_and_callbacks_lead_to_tests() {
    let project = Project::new(SHOP);
    project.replace("shop/pay.py", "Receipt", "Bill");
    assert_eq!(selected(&project), ["test_receipts"]);
    project.git(&["checkout", "-q", "."]);
    project.replace("shop/cart.py", "0.2", "0.3");
    assert_eq!(selected(&project), ["test_add_tax", "test_charge"]);
}

#[test]
fn a_deleted_function_selects_the_tests_that_still_use_it() {
    let project = Project::new(SHOP);
    project.replace("shop/pay.py", "def receipt(number):\n    return f\"Receipt {number}\"\n", "");
    assert_eq!(selected(&project), ["test_receipts"]);
}

#[test]
fn top_level_code_reaches_the_tests_that_import_it() {
    let project = Project::new(
        "
//- settings.py
def load(): ...
load()
//- test_a.py
import settings
def test_imports(): ...
//- test_b.py
def test_unrelated(): ...
",
    );
    project.replace("settings.py", "...", "return 1");
    assert_eq!(selected(&project), ["test_imports"]);
}

#[test]
fn a_manifest_or_a_data_file_widens_with_the_reason() {
    let project = Project::new(SHOP);
    project.replace("pyproject.toml", "shop", "store");
    project.write("shop/prices.csv", "1\n");
    expect![[r#"
        tests: 3 possible (3 unknown); likeliest first, and a full run is the authority
        widened to the whole project: pyproject.toml is a manifest
        widened to the whole project: shop/prices.csv is not source, and any code may read it
        tests/test_pay.py
          5 test_charge  (unknown)
          9 test_add_tax  (unknown)
          13 test_receipts  (unknown)
        run all of them:
        python3 -m pytest tests/test_pay.py
    "#]]
    .assert_eq(&project.text("impacted_tests", json!({})));
    assert_eq!(project.json("impacted_tests", json!({"nodes": "shop/prices.csv"}))["total"], 3);
}

#[test]
fn twins_are_matched_by_signature_not_by_number() {
    let project = Project::new("//- a.ts\nfunction pad(a: string): void;\nfunction pad(a: any) {}\n");
    project.replace("a.ts", "function pad(a: string)", "function pad(a: number): void;\nfunction pad(a: string)");
    expect![[r#"
        since HEAD: 1 added
        a.ts
          1 added pad~1
    "#]]
    .assert_eq(&project.text("review_changes", json!({})));
}
