use expect_test::expect;
use serde_json::json;

use crate::project::{Project, SHOP, column};

#[test]
fn orient_gives_the_surroundings() {
    let project = Project::new(SHOP);
    let source = project.text("get_source", json!({"nodes": "Cart.total"}));
    let callers = project.text("ask_codebase", json!({"relation": "callers", "node": "Cart.total"}));
    let (_heading, callers) = callers.split_once('\n').unwrap();
    let answer = project.text("orient", json!({"nodes": "Cart.total"}));
    expect![[r#"
        callees: 1 certain
        shop/cart.py
          20 add_tax
        implementations: 1 certain
        shop/cart.py
          16 GiftCart.total
        tests: 1 possible
        tests/test_pay.py
          5 test_charge  via charge  (may)
        impact: 2 definitions within 1 step, in shop/pay.py
    "#]]
    .assert_eq(answer.strip_prefix(&(source + callers)).unwrap_or(&answer));
    expect![[r#"
        best match, with high confidence:
        shop/cart.py::Cart.total  method, lines 10-12
        4 class Cart …
        10     def total(self, discount):
        11         """The sum of the prices with tax."""
        callers: 2 possible
        may:
        shop/pay.py
          6 def charge(cart: Cart)
        unknown (fits by name only):
        shop/pay.py
          10 def summarise(row)
        callees: 1 certain
        shop/cart.py
          20 def add_tax(amount)
        implementations: 1 certain
        shop/cart.py
          16 def GiftCart.total(self, discount)
        tests: 1 possible
        tests/test_pay.py
          5 test_charge  via charge  (may)
        impact: 2 definitions within 1 step, in shop/pay.py
    "#]]
    .assert_eq(&project.text("orient", json!({"intent": "sum of prices", "detail": "overview"})));
}

#[test]
fn orient_keeps_to_its_budget() {
    let callers: String = (0..50).map(|number| format!("def caller_{number}():\n    target()\n")).collect();
    let project = Project::new(&format!("//- a.py\ndef target():\n{}{callers}", "    print('hello')\n".repeat(200)));
    let text = project.text("orient", json!({"nodes": "target", "budget": 200}));
    assert!(text.len() < 200 * 5 && text.contains("from_line") && text.contains("callers: 50 certain"), "{text}");
}

#[test]
fn complexity_is_counted_alike_in_every_language() {
    let project = Project::new(
        "
//- a.py
class A:
    def in_python(self, rows, strict):
        for row in rows:
            if row:
                pass
            elif strict:
                match row:
                    case 1: pass
                    case _: pass
//- a.go
package a

func (a A) inGo(rows []int, strict bool) {
	for _, row := range rows {
		if row > 0 {
		} else if strict {
			switch row {
			case 1:
			default:
			}
		}
	}
}
//- A.java
class A {
    void inJava(int[] rows, boolean strict) {
        for (int row : rows) {
            if (row > 0) {} else if (strict) { switch (row) { case 1: break; default: break; } }
        }
    }
}
//- a.ts
if (ready) {
  function inTypeScript(rows: number[], strict: boolean) {
    for (const row of rows) {
      if (row) {} else /* lax */ if (strict) { switch (row) { case 1: break; default: break; } }
    }
  }
}
//- a.rs
with_runtime! {
    impl A {
        fn in_rust(&self, rows: &[u8], strict: bool) {
            for row in rows {
                if *row > 0 {} else if strict { match row { 1 => {} _ => {} } }
            }
        }
    }
}
",
    );
    for (name, lines) in [("in_python", 8), ("inGo", 11), ("inJava", 5), ("inTypeScript", 5), ("in_rust", 5)] {
        let counts = json!({"decisions": 4, "loops": 1, "nesting": 3, "parameters": 2, "lines": lines});
        assert_eq!(project.json("orient", json!({"nodes": name}))["nodes"][0]["complexity"], counts, "{name}");
    }
    let text = project.text("orient", json!({"nodes": "inGo"}));
    assert!(text.contains("complexity: 4 decisions, 1 loop, 2 parameters, nesting 3, 11 lines"), "{text}");
}

#[test]
fn a_type_gives_way_from_its_text_to_signatures_to_names() {
    let method =
        |number| format!("    def step_{number}(self, amount: int) -> int:\n{}", "        amount += 1\n".repeat(5));
    let project =
        Project::new(&format!("//- a.py\nclass Till:\n    rate = 1\n{}", (0..12).map(method).collect::<String>()));
    let text = |budget: u32| project.text("orient", json!({"nodes": "Till", "budget": budget}));
    assert!(text(1_500).contains("amount += 1"));
    assert!(!text(400).contains("amount += 1") && text(400).contains("def step_11(self, amount: int) -> int"));
    expect![[r#"
        a.py::Till  class, lines 1-74
        1 class Till:
        fields: rate
        methods: step_0, step_1, step_2, step_3, step_4, step_5, step_6, step_7, step_8, step_9, step_10, step_11
        references: none
        tests: none
        impact: none outside tests
        exported, so other projects may use it
    "#]]
    .assert_eq(&text(100));
}

#[test]
fn an_interface_leads_with_its_implementations_and_a_constant_with_its_users() {
    let project = Project::new(
        "
//- fare.ts
export const BASE = 2;
export interface Fare { price(): number }
//- adult.ts
import { BASE, Fare } from './fare';
export class Adult implements Fare { price() { return BASE; } }
export function charge(fare: Fare) { return fare.price(); }
",
    );
    expect![[r#"
        fare.ts::Fare  interface, line 2
        2 export interface Fare { price(): number }
        implementations: 1 certain
        adult.ts
          2 Adult
        references: 3 certain
        adult.ts
          2 Adult: export class Adult implements Fare { price() { return BASE; } }
          3 charge: export function charge(fare: Fare) { return fare.price(); }
          1 import { BASE, Fare } from './fare';
        tests: none
        impact: 2 definitions within 1 step, in adult.ts

        fare.ts::BASE  constant, line 1
        1 export const BASE = 2;
        references: 2 certain
        adult.ts
          2 Adult.price: export class Adult implements Fare { price() { return BASE; } }
          1 import { BASE, Fare } from './fare';
        tests: none
        impact: 2 definitions within 2 steps, in adult.ts
    "#]]
    .assert_eq(&project.text("orient", json!({"nodes": ["Fare", "BASE"]})));
}

#[test]
fn a_search_that_stops_early_states_no_total() {
    let tests: String = (0..2_500).map(|number| format!("def test_{number}():\n    target()\n")).collect();
    let project = Project::new(&format!("//- a.py\ndef target(): ...\n//- test_a.py\nfrom a import target\n{tests}"));
    let text = project.text("orient", json!({"nodes": "target"}));
    assert!(text.contains("callers: 2500 certain") && text.contains("tests: at least "), "{text}");
    assert!(text.contains("impact: not counted"), "{text}");
    let totals = |params| project.json("orient", params)["nodes"][0]["totals"].take();
    assert!(totals(json!({"nodes": "target"}))["tests"].is_null());
    assert_eq!(totals(json!({"nodes": "target", "limit": 1}))["tests"], 2_500);
}

#[test]
fn an_unsure_intent_gives_several_matches_and_names_the_rest() {
    let file = |name| format!("//- {name}.py\ndef refund(order):\n    return 1\ndef undo(order):\n    refund(order)\n");
    let project = Project::new(&["card", "cash", "gift", "wire"].map(file).concat());
    let answer = project.json("orient", json!({"intent": "refund"}));
    assert_eq!(answer["confidence"], "low");
    assert_eq!(column(&answer["nodes"], "node"), column(&answer["candidates"], "node")[..3]);
    assert_eq!(column(&answer["nodes"][0]["callers"], "signature"), ["def undo(order)"]);
    let tight = project.text("orient", json!({"intent": "refund", "budget": 200}));
    assert_eq!(tight.matches("return 1").count(), 1, "{tight}");
    assert!(tight.split_once("other candidates:").unwrap().1.contains("wire.py"), "{tight}");
}

#[test]
fn a_match_with_no_rival_is_unsure_if_it_has_little_of_the_description() {
    let project = Project::new("//- a.py\ndef refund_order():\n    notify()\ndef idle(): ...\n");
    let confidence = |intent| project.json("orient", json!({"intent": intent}))["confidence"].take();
    assert_eq!(confidence("refund an order"), "high");
    assert_eq!(confidence("notify the warehouse of a damaged parcel"), "low");
}

#[test]
fn with_no_argument_it_maps_the_projects_own_source() {
    let project = Project::new(&format!(
        r#"{SHOP}
//- pyproject.toml
[project]
name = "shop"
scripts = {{ till = "shop.pay:charge" }}
//- web/package.json
{{"name": "@shop/web", "main": "dist/index.js", "bin": "serve.js"}}
//- web/src/index.ts
export const port = 80;
//- sync/Cargo.toml
[package]
name = "sync"
//- sync/src/lib.rs
/// Sends the day's orders. Twice if need be.
pub fn push() {{}}
//- sync/src/main.rs
fn main() {{ sync::push() }}
//- examples/demo.py
from vendor.big import Big
from shop.wire import Wire
def main(): return Big(), Wire()
//- vendor/big.py
class Big: ...
//- shop/wire.py
# Generated by a compiler. DO NOT EDIT!
class Wire: ...
"#
    ));
    expect![[r#"
        files: 3 python, 2 rust, 1 typescript; not mapped: 1 example, 1 generated, 1 test, 1 vendored
        packages: shop (shop/__init__.py), sync (sync/src/lib.rs), @shop/web (web/src/index.ts)
        commands: till (shop.pay.charge), web (serve.js)
        mains: sync/src/main.rs::main
        shop/  3 files
          cart.py::Cart  class: What a customer is about to buy
          pay.py::charge  function
          cart.py::add_tax  function
          pay.py::receipts  function
        sync/  2 files
          src/lib.rs::push  function: Sends the day's orders
        other folders: web/ (1)
    "#]]
    .assert_eq(&project.text("orient", json!({})));
    for node in column(&project.json("orient", json!({}))["map"]["definitions"], "node") {
        assert_eq!(project.json("orient", json!({"nodes": node}))["nodes"][0]["node"], node);
    }
    expect![[r#"
        files: 1 python
        vendor/  1 file
          big.py::Big  class
    "#]]
    .assert_eq(&project.text("orient", json!({"nodes": "vendor/"})));
}
