//! `ask_codebase` and the export of calls.

use expect_test::expect;
use girder_tools::Control;
use serde_json::json;

use crate::project::{Project, SHOP, column};

pub(crate) fn ask(project: &Project, questions: &[&str]) -> String {
    let answers = questions.iter().map(|question| project.text("ask_codebase", json!({"question": question})));
    answers.collect::<Vec<_>>().join("\n")
}

#[test]
fn callers_show_their_lines_and_their_certainty() {
    let project = Project::new(SHOP);
    expect![[r#"
        shop/cart.py::Cart.total  method, lines 10-12
        callers: 2 possible
        may:
        shop/pay.py
          7 charge: return json.dumps(cart.total(0))
        unknown (fits by name only):
        shop/pay.py
          11 summarise: return row.total(1)
    "#]]
    .assert_eq(&ask(&project, &["Who calls `Cart.total`?"]));
    expect![[r#"
        shop/cart.py::add_tax  function, lines 20-21
        callers: 2 certain, 3 possible
        shop/cart.py
          12 Cart.total: return add_tax(sum(self.prices)) - discount
        tests/test_pay.py
          10 test_add_tax: assert add_tax(1) > 1
        2 steps away, may:
        shop/pay.py
          7 charge: return json.dumps(cart.total(0))
        2 steps away, unknown:
        shop/pay.py
          11 summarise: return row.total(1)
        3 steps away, may:
        tests/test_pay.py
          6 test_charge: assert charge(Cart([1]))
    "#]]
    .assert_eq(&project.text("ask_codebase", json!({"relation": "callers", "node": "add_tax", "depth": 0})));
}

#[test]
fn no_callers_is_never_bare_when_something_could_call() {
    expect![[r#"
        shop/pay.py::receipt  function, lines 14-15
        callers: none
        used without a call (see references): shop/pay.py:19

        shop/cart.py::_forgotten  function, lines 24-25
        callers: none
    "#]]
    .assert_eq(&ask(&Project::new(SHOP), &["who calls receipt", "who calls _forgotten"]));
}

#[test]
fn the_other_relations() {
    let questions = [
        "what does charge call?",
        "where is TAX used?",
        "what breaks if I change add_tax?",
        "how does test_charge reach add_tax?",
        "path from add_tax to charge",
        "what does shop/pay.py import?",
        "who imports shop/cart.py?",
        "subclasses of Cart",
        "what does GiftCart.total override?",
        "is there dead code?",
    ];
    expect![[r#"
        shop/pay.py::charge  function, lines 6-7
        callees: 2 possible
        may:
        shop/cart.py
          10 Cart.total
          16 GiftCart.total
        outside the project or unresolved: dumps

        shop/cart.py::TAX  constant, line 1
        references: 1 certain
        shop/cart.py
          21 add_tax: return amount * (1 + TAX)

        shop/cart.py::add_tax  function, lines 20-21
        impact within 3 steps: 2 certain, 3 possible
        shop/cart.py
          10 Cart.total
        tests/test_pay.py
          9 test_add_tax
        2 steps away, may:
        shop/pay.py
          6 charge  via Cart.total
        2 steps away, unknown:
        shop/pay.py
          10 summarise  via Cart.total
        3 steps away, may:
        tests/test_pay.py
          5 test_charge  via charge

        tests/test_pay.py::test_charge  function, lines 5-6
        path to shop/cart.py::add_tax: 3 steps, may
        tests/test_pay.py::test_charge
          6 assert charge(Cart([1]))
        shop/pay.py::charge
          7 return json.dumps(cart.total(0))  (may)
        shop/cart.py::Cart.total
          12 return add_tax(sum(self.prices)) - discount
        shop/cart.py::add_tax  line 20

        shop/cart.py::add_tax  function, lines 20-21
        path to shop/pay.py::charge: none
        there is one the other way

        shop/pay.py
        imports: 1 certain
        shop/cart.py
          shop.cart, Cart
        outside the project or unresolved: json

        shop/cart.py
        importers: 2 certain
        shop/pay.py
          3 from shop.cart import Cart
        tests/test_pay.py
          1 from shop.cart import Cart, add_tax

        shop/cart.py::Cart  class, lines 4-12
        implementations: 1 certain
        shop/cart.py
          15 GiftCart

        shop/cart.py::GiftCart.total  method, lines 16-17
        supertypes: 1 certain
        shop/cart.py
          10 Cart.total

        unused: 1 certain, 2 possible
        shop/cart.py
          24 _forgotten
        exported, so other projects may use it:
        shop/cart.py
          15 GiftCart
        shop/pay.py
          10 summarise
        no site can mean these; uses by strings, templates or generated code would not be seen
    "#]]
    .assert_eq(&ask(&Project::new(SHOP), &questions));
}

#[test]
fn questions_map_to_relations() {
    let project = Project::new(SHOP);
    for (question, relation) in [
        ("which functions call the charge function", "callers"),
        ("does anything call charge?", "callers"),
        ("Where is charge called from?", "callers"),
        ("callers charge", "callers"),
        ("what is called by charge", "callees"),
        ("find all references to charge", "references"),
        ("what depends on charge?", "impact"),
        ("what is the impact of changing charge", "impact"),
        ("does charge call add_tax?", "path"),
        ("who implements charge", "implementations"),
        ("base classes of charge", "supertypes"),
        ("which files import charge", "importers"),
        ("what's calling charge", "callers"),
        ("charge's callers", "callers"),
        ("what would break if I changed charge?", "impact"),
        ("what does changing charge affect", "impact"),
        ("is it safe to delete charge?", "impact"),
        ("is charge unused?", "references"),
        ("is charge dead code", "references"),
    ] {
        let answer = project.json("ask_codebase", json!({"question": question}));
        assert_eq!([&answer["relation"], &answer["subject"]["node"]], [relation, "shop/pay.py::charge"], "{question}");
    }
    assert_eq!(project.json("ask_codebase", json!({"question": "unused functions in tests"}))["total"], 0);
    assert_eq!(project.json("ask_codebase", json!({"question": "unused code in shop/"}))["total"], 3);
    assert!(ask(&project, &["is the old add_tax unused"]).starts_with("invalid_argument"));
}

#[test]
fn calls_are_exported_in_order_with_guesses_expanded() {
    let project = Project::new(
        "
//- b.py
class Store:
    def save(self): ...
def keep(thing):
    thing.save()
    print(thing)
//- a.py
from b import keep
keep(1)
//- c.ts
class Other { save() {} }
",
    );
    let mut out = Vec::new();
    project.session.export_calls(&mut out, &Control::default()).unwrap();
    expect![[r#"
        {"file":"a.py","line":2,"name":"keep","certainty":"must","targets":[{"file":"b.py","line":3}],"rule":"import"}
        {"file":"b.py","line":4,"name":"save","certainty":"unknown","targets":[{"file":"b.py","line":2}],"rule":"receiver has no type"}
        {"file":"b.py","line":5,"name":"print","certainty":"external","targets":[],"rule":"outside the project"}
    "#]].assert_eq(&String::from_utf8(out).unwrap());
}

#[test]
fn interfaces_lead_to_their_implementations() {
    let project = Project::new(
        "
//- go.mod
module shop
//- shape.go
package shop

type Shape interface {
	Area() int
	Name() string
}
type Square struct{}
type Field struct{}

func (Square) Area() int    { return 1 }
func (Square) Name() string { return \"\" }
func (Field) Area() int     { return 2 }
func measure(s Shape) int   { return s.Area() }
//- Cargo.toml
[package]
name = \"shop\"
//- src/lib.rs
trait Priced {
    fn price(&self) -> u32;
}
struct Book;
impl Priced for Book {
    fn price(&self) -> u32 { 1 }
}
fn quote(item: &dyn Priced) -> u32 { item.price() }
",
    );
    let questions = [
        "who implements Shape?",
        "implementations of Shape.Area",
        "supertypes of Square",
        "who calls Square.Area?",
        "who calls Field.Area?",
        "who implements Priced?",
        "what does Book.price implement?",
        "who calls Book.price?",
    ];
    expect![[r#"
        shape.go::Shape  interface, lines 3-6
        implementations: 1 certain
        shape.go
          7 Square

        shape.go::Shape.Area  method, line 4
        implementations: 1 certain
        shape.go
          10 Square.Area

        shape.go::Square  struct, line 7
        supertypes: 1 certain
        shape.go
          3 Shape

        shape.go::Square.Area  method, line 10
        callers: 1 possible
        may:
        shape.go
          13 measure: func measure(s Shape) int   { return s.Area() }

        shape.go::Field.Area  method, line 12
        callers: none
        but exported, so other projects may use it

        src/lib.rs::Priced  trait, lines 1-3
        implementations: 1 certain
        src/lib.rs
          4 Book

        src/lib.rs::Book.price  method, line 6
        supertypes: 1 certain
        src/lib.rs
          2 Priced.price

        src/lib.rs::Book.price  method, line 6
        callers: 1 possible
        may:
        src/lib.rs
          8 quote: fn quote(item: &dyn Priced) -> u32 { item.price() }
    "#]]
    .assert_eq(&ask(&project, &questions));
}

#[test]
fn every_edge_says_its_rule_when_asked() {
    let project = Project::new(SHOP);
    let questions = [
        "who calls Cart.total",
        "what does Cart.total call",
        "what breaks if I change Cart.__init__",
        "how does test_charge reach add_tax",
        "subclasses of Cart",
        "what does shop/pay.py import",
    ];
    let explained = questions.map(|it| project.text("ask_codebase", json!({"question": it, "explain": true})));
    expect![[r#"
        shop/cart.py::Cart.total  method, lines 10-12
        callers: 2 possible
        may:
        shop/pay.py
          7 charge: return json.dumps(cart.total(0))  [receiver type]
        unknown (fits by name only):
        shop/pay.py
          11 summarise: return row.total(1)  [receiver has no type]

        shop/cart.py::Cart.total  method, lines 10-12
        callees: 1 certain
        shop/cart.py
          20 add_tax  [scope]
        outside the project or unresolved: sum

        shop/cart.py::Cart.__init__  constructor, lines 7-8
        impact within 3 steps: 1 certain, 3 possible
        tests/test_pay.py
          6 test_charge: assert charge(Cart([1]))  [import]
        may:
        shop/cart.py
          4 Cart  [may run it with no call written]
        2 steps away, may:
        shop/cart.py
          15 GiftCart: class GiftCart(Cart):  via Cart  [scope]
        shop/pay.py
          6 charge: def charge(cart: Cart):  via Cart  [import]

        tests/test_pay.py::test_charge  function, lines 5-6
        path to shop/cart.py::add_tax: 3 steps, may
        tests/test_pay.py::test_charge
          6 assert charge(Cart([1]))  [import]
        shop/pay.py::charge
          7 return json.dumps(cart.total(0))  (may)  [receiver type]
        shop/cart.py::Cart.total
          12 return add_tax(sum(self.prices)) - discount  [scope]
        shop/cart.py::add_tax  line 20

        shop/cart.py::Cart  class, lines 4-12
        implementations: 1 certain
        shop/cart.py
          15 GiftCart  [declared supertype]

        shop/pay.py
        imports: 1 certain
        shop/cart.py
          shop.cart, Cart  [import]
        outside the project or unresolved: json
    "#]]
    .assert_eq(&explained.join("\n"));
    let impact = project.json("ask_codebase", json!({"relation": "impact", "node": "add_tax", "depth": 2}));
    assert_eq!(column(&impact["items"], "rule"), ["scope", "import", "receiver type", "receiver has no type"]);
}

#[test]
fn modules_and_packages_go_by_their_import_names() {
    let project = Project::new(SHOP);
    project.write("go.mod", "module example.com/store\n");
    project.write("main.go", "package main\n\nimport \"example.com/store/tax\"\n\nvar rate = tax.Rate\n");
    project.write("tax/tax.go", "package tax\n\nconst Rate = 1\n");
    project.write("shop/till.py", "class Till:\n    def pay(self): ...\n");
    project.write("tax/sales.go", "package tax\n");
    project.write("tax/duty.go", "package tax\n");
    let questions = [
        "who imports shop.pay",
        "who imports json",
        "who imports tax",
        "who imports example.com/store/tax",
        "what does main.go import",
        "who imports jso",
    ];
    expect![[r#"
        importers of shop.pay: 1 certain
        tests/test_pay.py
          2 from shop.pay import charge, receipts

        importers of json: 1 certain
        shop/pay.py
          1 import json

        importers of tax: 1 certain
        main.go
          3 import "example.com/store/tax"

        importers of example.com/store/tax: 1 certain
        main.go
          3 import "example.com/store/tax"

        main.go
        imports: 3 certain
        example.com/store/tax (3 files)

        not_found: nothing is named `jso`; try search_code
    "#]]
    .assert_eq(&ask(&project, &questions));
}

#[test]
fn other_builds_are_followed_and_named() {
    let project = Project::new(
        r#"
//- Cargo.toml
[package]
name = "clock"
//- src/lib.rs
#[cfg(feature = "fast")]
fn now() -> u32 { 1 }
#[cfg(not(feature = "fast"))]
fn now() -> u32 { 2 }
pub fn stamp() -> Option<u32> { Some(now().abs_diff(1)) }
#[test]
fn stamps() { stamp(); }
"#,
    );
    let questions =
        ["who calls now~2", "what does stamp call", "impact of now~2", "how does stamps reach now~2", "unused"];
    expect![[r#"
        src/lib.rs::now~2  function, lines 3-4
        callers: 1 possible
        may, in another build:
        src/lib.rs
          5 stamp: pub fn stamp() -> Option<u32> { Some(now().abs_diff(1)) }

        src/lib.rs::stamp  function, line 5
        callees: 1 certain, 1 possible
        src/lib.rs
          2 now~1
        may, in another build:
        src/lib.rs
          4 now~2
        outside the project or unresolved: abs_diff

        src/lib.rs::now~2  function, lines 3-4
        impact within 3 steps: 2 possible
        may, in another build:
        src/lib.rs
          5 stamp
        2 steps away, may:
        src/lib.rs
          7 stamps  via stamp

        src/lib.rs::stamps  function, lines 6-7
        path to src/lib.rs::now~2: 2 steps, may
        src/lib.rs::stamps
          7 fn stamps() { stamp(); }
        src/lib.rs::stamp
          5 pub fn stamp() -> Option<u32> { Some(now().abs_diff(1)) }  (may, in another build)
        src/lib.rs::now~2  line 4

        unused: none
    "#]]
    .assert_eq(&ask(&project, &questions));
    assert_eq!(column(&project.json("impacted_tests", json!({"nodes": ["now~2"]}))["tests"], "name"), ["stamps"]);
    assert_eq!(project.json("ask_codebase", json!({"question": questions[0]}))["items"][0]["in_another_build"], true);
}

#[test]
fn a_name_in_a_macro_is_not_surely_unused() {
    let project = Project::new(
        r#"
//- Cargo.toml
[package]
name = "tally"
//- src/lib.rs
macro_rules! first { ($($rest:tt)*) => { $crate::second!($($rest)* => ;) } }
macro_rules! second { () => {} }
macro_rules! lonely { (x $($rest:tt)*) => { lonely!($($rest)*) } }
first!();
"#,
    );
    expect![[r#"
        unused: 1 certain
        src/lib.rs
          3 lonely
        no site can mean these; uses by strings, templates or generated code would not be seen
    "#]]
    .assert_eq(&ask(&project, &["unused"]));
}
