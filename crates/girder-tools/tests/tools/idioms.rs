//! Names, parameters and calls as each language writes them.

use expect_test::expect;
use serde_json::json;

use crate::project::{Project, column};

/// The places that a review lists after `old` becomes `new` in the first file.
fn broken_by(fixture: &str, old: &str, new: &str) -> Vec<String> {
    let project = Project::new(fixture);
    project.replace(fixture.lines().next().unwrap().strip_prefix("//- ").unwrap(), old, new);
    let review = project.json("review_changes", json!({"full": true}));
    let changes = review["changes"].as_array().unwrap();
    assert!(!changes.is_empty(), "{new}");
    let lists = changes.iter().flat_map(|change| [&change["dangling"], &change["misfits"]]);
    let places = lists.filter_map(|list| list.as_array()).flatten();
    places.map(|it| format!("{}:{} {}", it["file"], it["line"], it["certainty"]).replace('"', "")).collect()
}

const C: &str = "//- pay.c\nint charge(int n) { return n; }\n//- pay.h\nint charge(int n);\n\
    //- main.c\n#include \"pay.h\"\nint main(void) { return charge(1); }\n";
const CSHARP: &str = "//- Pay.cs\nnamespace Shop;\nstatic class Pay { public static int Charge(this int n) => n; }\n\
    //- app/Main.cs\nusing Shop;\nclass Program { static void Main() { 1.Charge(); } }\n";
const DART: &str = "//- pay.dart\nint charge(int n) => n;\n//- a/b.dart\nimport '../pay.dart';\nvar x = charge(1);\n";
const ELIXIR: &str = "//- pay.ex\ndefmodule Pay do\n  def charge(n), do: n\nend\n\
    //- b.ex\ndefmodule B do\n  def run, do: Pay.charge(1)\nend\n";
const KOTLIN: &str = "//- Pay.kt\npackage shop\nfun charge(n: Int) = n\n\
    //- a/B.kt\nimport shop.*\nfun run() = charge(n = 1)\nfun other(text: String) = text.charge()\n";
const PHP: &str =
    "//- pay.php\n<?php\nnamespace Shop;\nfunction charge(int $n) {}\n//- b.php\n<?php\n\\Shop\\CHARGE(n: 1);\n";
const R: &str = "//- pay.R\nas.charge <- function(n) n\n//- b.R\nsource('pay.R')\nas.charge(1)\n";
const RUBY: &str = "//- pay.rb\nmodule Pay\n  def self.charge(n) = n\n  def self.paid?\n  end\nend\n\
    //- b.rb\nrequire_relative 'pay'\nPay.charge(1)\nPay.paid?\n";
const SWIFT: &str = "//- Pay.swift\nfunc charge(sum n: Int) {}\n//- B.swift\nfunc run() { charge(sum: 1) }\n";

#[test]
fn a_lost_name_is_found_where_it_passes_for_an_outside_one() {
    assert_eq!(broken_by(C, "charge", "bill"), ["main.c:2 must", "pay.h:1 must"]);
    assert_eq!(broken_by(CSHARP, "Charge", "Bill"), ["app/Main.cs:2 may"]);
    assert_eq!(broken_by(DART, "charge", "bill"), ["a/b.dart:2 may"]);
    assert_eq!(broken_by(KOTLIN, "charge", "bill")[0], "a/B.kt:2 may");
    assert_eq!(broken_by(PHP, "charge", "bill"), ["b.php:2 may"]);
    assert_eq!(broken_by(R, "as.charge", "bill"), ["b.R:2 may"]);
    assert_eq!(broken_by(RUBY, "paid?", "settled?"), ["b.rb:3 must"]);
    assert_eq!(broken_by(SWIFT, "charge", "bill"), ["B.swift:1 may"]);
    let hidden =
        "//- a.c\nstatic int puts(int n) { return n; }\n//- b.c\n#include <stdio.h>\nvoid f() { puts(\"\"); }\n";
    assert_eq!(broken_by(hidden, "puts", "put"), [""; 0]);
}

#[test]
fn a_parameter_that_calls_may_leave_out_breaks_none() {
    for (fixture, old, new) in [
        (CSHARP, "int n)", "int n, params int[] more)"),
        (DART, "int n)", "int n, {int? tax, int fee = 0})"),
        (DART, "int n)", "int n, [int? tax])"),
        (ELIXIR, "(n)", "(n, tax \\\\ 0)"),
        (KOTLIN, "n: Int", "n: Int, vararg more: Int"),
        (PHP, "$n", "$n, int ...$more"),
        (RUBY, "(n)", "(n, tax: 0, &block)"),
        (RUBY, "paid?", "paid?(fully = true)"),
        (SWIFT, "sum n", "sum cents"),
    ] {
        assert_eq!(broken_by(fixture, old, new), [""; 0], "{new}");
    }
}

#[test]
fn a_required_parameter_or_another_label_breaks_calls() {
    assert_eq!(broken_by(DART, "int n)", "int n, {required int tax})"), ["a/b.dart:2 must"]);
    assert_eq!(broken_by(ELIXIR, "(n)", "(n, %{} = tax)"), ["b.ex:2 must"]);
    assert_eq!(broken_by(KOTLIN, "n: Int", "n: Int, tax: Int")[0], "a/B.kt:2 must");
    assert_eq!(broken_by(PHP, "$n", "$cents"), ["b.php:2 must"]);
    assert_eq!(broken_by(RUBY, "(n)", "(n, tax:)"), ["b.rb:2 must"]);
    assert_eq!(broken_by(SWIFT, "sum n", "cents n"), ["B.swift:1 must"]);
}

#[test]
fn the_parameters_in_a_class_header_are_those_of_its_constructor() {
    let cart = "//- Cart.kt\nclass Cart(val n: Int) : Exception(\"\")\n//- B.kt\nfun f(c: Cart) = 1\nval c = Cart(1)\n";
    assert_eq!(broken_by(cart, "Int", "Int, val tax: Int"), ["B.kt:2 must"]);
    assert_eq!(broken_by(cart, "Int", "Int, val tax: Int = 0"), [""; 0]);
    assert_eq!(broken_by(cart, "Exception(\"\")", "Error()"), [""; 0]);
}

#[test]
fn a_prototype_that_a_new_header_leaves_behind_is_listed() {
    let cart = "//- a.cpp\n#include \"a.hpp\"\nint Cart::total(int n) { return n; }\n\
        //- a.hpp\nstruct Cart {\n  int total(int n);\n  int total(char c);\n};\n";
    assert_eq!(broken_by(cart, "int n", "int n, int tax"), ["a.hpp:2 may"]);
}

#[test]
fn what_a_framework_a_loader_or_a_string_runs_is_not_certainly_unused() {
    let project = Project::new(
        "//- a.cs\nclass Player : UnityEngine.MonoBehaviour {}\nclass Spare {}\n\
        //- b.c\n__attribute__((constructor)) static void early(void) {}\nstatic void late(void) {}\n\
        //- c.ps1\nfunction Expand-Zip { }\n$step = 'expand-zip'\n& $step\n",
    );
    let unused = project.json("ask_codebase", json!({"relation": "unused"}));
    let certain = unused["items"].as_array().unwrap().iter().filter(|item| item["doubt"].is_null());
    assert_eq!(Vec::from_iter(certain.map(|item| &item["node"])), ["a.cs::Spare", "b.c::late"]);
}

#[test]
fn a_comment_above_a_body_is_no_part_of_the_header() {
    let project = Project::new("//- Pay.fs\nmodule Pay\nlet charge (n: int) : int =\n  n\n");
    project.replace("Pay.fs", "=\n", "=\n  // As it is.\n");
    assert_eq!(project.json("review_changes", json!({}))["changes"], json!([]));
}

#[test]
fn a_type_that_only_lends_its_members_or_holds_main_is_used() {
    assert_eq!(Project::new(CSHARP).json("ask_codebase", json!({"relation": "unused"}))["items"], json!([]));
}

#[test]
fn a_type_that_is_written_in_a_variables_declaration_is_used() {
    let project = Project::new(
        "//- a.cpp\nstruct Hook { Hook() {} } hook;\nstruct Idle { int a; };\n\
         //- b.c\nstatic enum mode { ON, OFF } mode_now;\nint main(void) { return mode_now; }\n",
    );
    let unused = project.json("ask_codebase", json!({"relation": "unused"}));
    assert_eq!(column(&unused["items"], "node"), ["a.cpp::Idle", "a.cpp::hook"]);
}

#[test]
fn importers_point_to_uses_that_need_no_import() {
    let text = Project::new(SWIFT).text("ask_codebase", json!({"relation": "importers", "node": "Pay.swift"}));
    assert!(text.contains("see references"), "{text}");
}

#[test]
fn names_are_taken_as_each_language_writes_them() {
    let project = Project::new(
        r#"
//- a.cs
namespace Shop.Web;
class Order { void Ship() {} }
//- b.cs
namespace Shop.Web.Old;
class Order { void Ship() {} }
//- c.php
<?php
namespace Shop;
class Cart { function total() {} }
//- d.rb
class Bag
  def save; end
  def save!; end
  def load; end
  def initialize; end
end
//- e.swift
func move(to x: Int) {}
func move(_ x: Int, by y: Int) {}
//- f.ps1
function Get-Cart { }
"#,
    );
    let names = [
        "Shop.Web.Order.Ship",
        "Other.Order",
        r"\Shop\Cart::total",
        "Cart->total",
        "Bag#save!",
        "Bag#save",
        "Bag#load!",
        "Bag.new",
        "move(to:)",
        "move(_:by:)",
        "get-cart",
        "f.ps1:1",
    ];
    let found = names.map(|name| {
        let params = json!({"nodes": [name]});
        match project.text("get_source", params.clone()).starts_with("not_found") {
            true => format!("{name} is not found\n"),
            false => format!("{name} is {}\n", column(&project.json("get_source", params)["sources"], "node")[0]),
        }
    });
    expect![[r#"
        Shop.Web.Order.Ship is a.cs::Order.Ship
        Other.Order is not found
        \Shop\Cart::total is c.php::Cart.total
        Cart->total is c.php::Cart.total
        Bag#save! is d.rb::Bag.save!
        Bag#save is d.rb::Bag.save
        Bag#load! is not found
        Bag.new is d.rb::Bag.initialize
        move(to:) is e.swift::move~1
        move(_:by:) is e.swift::move~2
        get-cart is f.ps1::Get-Cart
        f.ps1:1 is f.ps1::Get-Cart
    "#]]
    .assert_eq(&found.concat());
}
