use expect_test::{Expect, expect};
use serde_json::json;

use crate::project::{Project, SHOP};

/// The lines that each rename changes, as they become, and then those that it lists.
fn check(fixture: &str, renames: &[(&str, &str)], expected: Expect) {
    let project = Project::new(fixture);
    let mut actual = String::new();
    for (node, new_name) in renames {
        let params = json!({"node": node, "new_name": new_name});
        let text = project.text("rename_symbol", params.clone());
        if !text.starts_with("would rename") {
            actual += &text;
            continue;
        }
        let result = project.json("rename_symbol", params);
        let added = result["diff"].as_str().unwrap().lines().filter_map(|line| line.strip_prefix('+'));
        actual.extend(
            added.map(|line| line.strip_prefix("++ b/").map_or(format!("  {}\n", line.trim()), |it| format!("{it}\n"))),
        );
        for list in ["unknown", "mentions"] {
            let row = |it: &serde_json::Value| {
                format!("{list} {}:{} {}\n", it["file"], it["line"], it["reason"]).replace('"', "")
            };
            actual.extend(result[list].as_array().unwrap().iter().map(row));
        }
    }
    expected.assert_eq(&actual);
}

#[test]
fn a_method_takes_its_overrides_and_leaves_untyped_calls() {
    let project = Project::new(SHOP);
    expect![[r#"
        would rename shop/cart.py::Cart.total to amount: 3 places in 2 files
        dry run: nothing was written; pass dry_run false (--apply) to do it
        with it: shop/cart.py::GiftCart.total
        unknown, to be checked by hand: 1
        shop/pay.py
          11 return row.total(1)   (receiver has no type)
        --- a/shop/cart.py
        +++ b/shop/cart.py
        @@ -7,13 +7,13 @@
             def __init__(self, prices):
                 self.prices = prices

        -    def total(self, discount):
        +    def amount(self, discount):
                 """The sum of the prices with tax."""
                 return add_tax(sum(self.prices)) - discount


         class GiftCart(Cart):
        -    def total(self, discount):
        +    def amount(self, discount):
                 return 0


        --- a/shop/pay.py
        +++ b/shop/pay.py
        @@ -4,7 +4,7 @@


         def charge(cart: Cart):
        -    return json.dumps(cart.total(0))
        +    return json.dumps(cart.amount(0))


         def summarise(row):
    "#]]
    .assert_eq(&project.text("rename_symbol", json!({"node": "Cart.total", "new_name": "amount"})));
    project.git(&["diff", "--quiet"]);
    let before = ["shop/cart.py", "shop/pay.py"].map(|path| project.read(path));
    expect![[r#"
        renamed shop/cart.py::Cart.total to amount: 3 places in 2 files
        with it: shop/cart.py::GiftCart.total
        unknown, to be checked by hand: 1
        shop/pay.py
          11 return row.total(1)   (receiver has no type)
        changed: shop/cart.py, shop/pay.py
    "#]]
    .assert_eq(&project.text("rename_symbol", json!({"node": "Cart.total", "new_name": "amount", "dry_run": false})));
    assert_eq!(project.read("shop/cart.py"), before[0].replace("def total", "def amount"));
    assert_eq!(project.read("shop/pay.py"), before[1].replace("cart.total", "cart.amount"));
}

#[test]
fn python_follows_reexports_and_keeps_aliases() {
    check(
        r#"
//- shop/__init__.py
from .cart import load as load
__all__ = ["load"]
//- shop/cart.py
COUNT = 0
COUNT = COUNT + 1
def load():
    """Like json's load."""
    global COUNT
    COUNT += 1
class Box:
    size = 1
    def __init__(self): self.size = 2
class Crate(Box):
    __slots__ = ("size",)
    size: int
//- app.py
import json, shop
from shop import load as fetch
from shop.cart import Box
def run(other):
    fetch(), shop.load(), json.load(other), other.load()
def shadow(load):
    return load()
def copy():
    load = shop.load
    return load(), Box().size, dict(size=1)
//- README.md
Call `load`.
"#,
        &[("shop/cart.py::load", "open_cart"), ("COUNT", "TOTAL"), ("Box.size", "volume")],
        expect![[r#"
            app.py
              from shop import open_cart as fetch
              fetch(), shop.open_cart(), json.load(other), other.load()
              load = shop.open_cart
            shop/__init__.py
              from .cart import open_cart as open_cart
              __all__ = ["open_cart"]
            shop/cart.py
              def open_cart():
            unknown app.py:5 receiver has no type
            unknown app.py:9 not resolved
            mentions README.md:1 another language
            mentions shop/cart.py:4 in a comment
            shop/cart.py
              TOTAL = 0
              TOTAL = TOTAL + 1
              global TOTAL
              TOTAL += 1
            app.py
              return load(), Box().volume, dict(size=1)
            shop/cart.py
              volume = 1
              def __init__(self): self.volume = 2
              __slots__ = ("volume",)
              volume: int
            unknown app.py:10 not resolved
        "#]],
    );
}

#[test]
fn a_fixture_is_renamed_with_the_parameters_that_ask_for_it() {
    check(
        "//- conftest.py\nimport pytest\n@pytest.fixture\ndef cart(): ...\n//- test_a.py\ndef test_a(cart):\n    assert cart\n",
        &[("cart", "basket")],
        expect![[r#"
            conftest.py
              def basket(): ...
            test_a.py
              def test_a(basket):
              assert basket
        "#]],
    );
}

#[test]
fn typescript_spells_out_shorthands_and_closes_tags() {
    check(
        r#"
//- cart.tsx
export interface Priced { price: number; total(): number }
export class Cart implements Priced { price = 1; total() { return this.price; } }
export function load(): Cart;
export function load(id?: string) { return new Cart(); }
export function Row(props: {}) { return <p>Row</p>; }
//- index.ts
export { load, Row as Line } from "./cart";
//- app.tsx
import { load } from "./index";
import { Row, Priced } from "./cart";
export const api = { load };
api.load();
export function show(item: Priced) {
  const { price } = item;
  const copy: Priced = { price, total() { return 0; } };
  return <Row>{price + copy.total()}</Row>;
}
"#,
        &[
            ("cart.tsx::load", "open"),
            ("Row", "Item"),
            ("Priced.price", "cost"),
            ("Cart.total", "delete"),
            ("Row", "row"),
        ],
        expect![[r#"
            app.tsx
              import { open } from "./index";
              export const api = { load: open };
            cart.tsx
              export function open(): Cart;
              export function open(id?: string) { return new Cart(); }
            index.ts
              export { open, Row as Line } from "./cart";
            app.tsx
              import { Item, Priced } from "./cart";
              return <Item>{price + copy.total()}</Item>;
            cart.tsx
              export function Item(props: {}) { return <p>Row</p>; }
            index.ts
              export { load, Item as Line } from "./cart";
            unknown cart.tsx:5 not resolved
            app.tsx
              const { cost: price } = item;
            cart.tsx
              export interface Priced { cost: number; total(): number }
              export class Cart implements Priced { cost = 1; total() { return this.cost; } }
            unknown app.tsx:7 a key of an object
            app.tsx
              const copy: Priced = { price, delete() { return 0; } };
              return <Row>{price + copy.delete()}</Row>;
            cart.tsx
              export interface Priced { price: number; delete(): number }
              export class Cart implements Priced { price = 1; delete() { return this.price; } }
            refused: cannot rename `cart.tsx::Row` to `row`: at app.tsx:8 the new name would mean something else
        "#]],
    );
}

#[test]
fn commonjs_exports_follow() {
    check(
        "//- a.js\nfunction load() {}\nmodule.exports = { load };\n//- b.js\nconst { load } = require('./a');\nload();\n",
        &[("a.js::load", "open")],
        expect![[r#"
            a.js
              function open() {}
              module.exports = { open };
            b.js
              const { open } = require('./a');
              open();
        "#]],
    );
}

#[test]
fn rust_follows_traits_fields_and_macros() {
    check(
        r#"
//- Cargo.toml
[package]
name = "shop"
//- src/lib.rs
mod cart;
pub use cart::{Cart, Priced};
pub fn show(size: u8) -> u8 {
    let mut cart = Cart { size };
    let Cart { ref mut size } = cart;
    assert_eq!(*size, Cart::total(&Cart { size: 1 }));
    *size
}
//- src/cart.rs
pub trait Priced { type Unit; fn total(&self) -> u8; }
pub struct Cart { pub size: u8 }
impl Priced for Cart { type Unit = u8; fn total(&self) -> Self::Unit { self.size } }
impl Default for Cart { fn default() -> Self { Self { size: 0 } } }
pub struct Other;
impl Other { fn total(&self) {} }
"#,
        &[
            ("Cart.size", "count"),
            ("Priced.total", "sum"),
            ("Priced.Unit", "Measure"),
            ("Cart", "Basket"),
            ("default", "new"),
        ],
        expect![[r#"
            src/cart.rs
              pub struct Cart { pub count: u8 }
              impl Priced for Cart { type Unit = u8; fn total(&self) -> Self::Unit { self.count } }
              impl Default for Cart { fn default() -> Self { Self { count: 0 } } }
            src/lib.rs
              let mut cart = Cart { count: size };
              let Cart { count: ref mut size } = cart;
              assert_eq!(*size, Cart::total(&Cart { count: 1 }));
            src/cart.rs
              pub trait Priced { type Unit; fn sum(&self) -> u8; }
              impl Priced for Cart { type Unit = u8; fn sum(&self) -> Self::Unit { self.size } }
            src/lib.rs
              assert_eq!(*size, Cart::sum(&Cart { size: 1 }));
            src/cart.rs
              pub trait Priced { type Measure; fn total(&self) -> u8; }
              impl Priced for Cart { type Measure = u8; fn total(&self) -> Self::Measure { self.size } }
            src/cart.rs
              pub struct Basket { pub size: u8 }
              impl Priced for Basket { type Unit = u8; fn total(&self) -> Self::Unit { self.size } }
              impl Default for Basket { fn default() -> Self { Self { size: 0 } } }
            src/lib.rs
              pub use cart::{Basket, Priced};
              let mut cart = Basket { size };
              let Basket { ref mut size } = cart;
              assert_eq!(*size, Basket::total(&Basket { size: 1 }));
            refused: cannot rename `src/cart.rs::Cart.default` to `new`: it implements or overrides a member of a type outside the project; `force` renames it all the same
        "#]],
    );
}

#[test]
fn go_follows_interfaces_and_embedded_fields() {
    check(
        r#"
//- go.mod
module shop
//- cart/cart.go
package cart
type Priced interface { Total() int }
type Cart struct{ Size int }
func (c *Cart) Total() int { return c.Size }
func (c *Cart) String() string { return "" }
type Gift struct { Cart }
func New() Gift { return Gift{Cart: Cart{Size: 1}} }
//- cart/more.go
package cart
import "example.com/tax"
func Other(p Priced) { Other(tax.Rate{}) }
//- main.go
package main
import "shop/cart"
func main() { g := cart.New(); g.Cart.Total(); var p cart.Priced = &g; p.Total() }
"#,
        &[
            ("Cart.Total", "Sum"),
            ("cart/cart.go:3", "Basket"),
            ("New", "make2"),
            ("New", "Other"),
            ("String", "Text"),
            ("main.go::main", "start"),
        ],
        expect![[r#"
            cart/cart.go
              type Priced interface { Sum() int }
              func (c *Cart) Sum() int { return c.Size }
            main.go
              func main() { g := cart.New(); g.Cart.Sum(); var p cart.Priced = &g; p.Sum() }
            unknown cart/more.go:3 an outside value that may be taken for the interface
            cart/cart.go
              type Basket struct{ Size int }
              func (c *Basket) Total() int { return c.Size }
              func (c *Basket) String() string { return "" }
              type Gift struct { Basket }
              func New() Gift { return Gift{Basket: Basket{Size: 1}} }
            main.go
              func main() { g := cart.New(); g.Basket.Total(); var p cart.Priced = &g; p.Total() }
            refused: cannot rename `cart/cart.go::New` to `make2`: that would hide it from `main.go`
            refused: cannot rename `cart/cart.go::New` to `Other`: it would collide with `cart/more.go::Other`, line 3
            refused: cannot rename `cart/cart.go::Cart.String` to `Text`: it may implement an interface outside the project; `force` renames it all the same
            refused: cannot rename `main.go::main` to `start`: it is called by the language or a test runner under that name; `force` renames it all the same
        "#]],
    );
}

#[test]
fn a_java_class_takes_its_constructors_and_its_file() {
    let project = Project::new(
        "//- shop/Cart.java\npackage shop;\npublic class Cart { Cart() {} void add(int a) {} void add(String a) {} }\n\
         //- App.java\nimport shop.Cart;\nclass App { void run() { Cart cart = new Cart(); cart.add(1); cart.add(\"\"); } }\n",
    );
    project.json("rename_symbol", json!({"node": "Cart.add(int)", "new_name": "put", "dry_run": false}));
    project.json("rename_symbol", json!({"node": "Cart", "new_name": "Bag", "dry_run": false}));
    assert!(!project.path("shop/Cart.java").exists());
    expect![[r#"
        package shop;
        public class Bag { Bag() {} void put(int a) {} void add(String a) {} }
        import shop.Bag;
        class App { void run() { Bag cart = new Bag(); cart.put(1); cart.add(""); } }
    "#]]
    .assert_eq(&(project.read("shop/Bag.java") + &project.read("App.java")));
}

#[test]
fn names_that_collide_or_capture_are_refused() {
    let fixture = r#"
//- a.py
def load(): return len([])
def save(): ...
class Base:
    def run(self): ...
class Job(Base):
    def start(self): ...
    def __eq__(self, other): ...
//- b.py
import json
from a import load
def f(item):
    return load(), item
"#;
    let names = ["save", "len", "item", "json", "class", "a.b", "two words", "a-b", "load"];
    let renames: Vec<_> = names
        .map(|name| ("a.py::load", name))
        .into_iter()
        .chain([("start", "run"), ("run", "start"), ("__eq__", "eq"), ("a.py", "c")])
        .collect();
    check(
        fixture,
        &renames,
        expect![[r#"
        refused: cannot rename `a.py::load` to `save`: `a.py` declares or imports `save` in the same scope
        refused: cannot rename `a.py::load` to `len`: it would capture the `len` at a.py:1
        refused: cannot rename `a.py::load` to `item`: at b.py:4 the new name would mean something else
        refused: cannot rename `a.py::load` to `json`: `b.py` declares or imports `json` in the same scope
        refused: cannot rename `a.py::load` to `class`: that is a reserved word
        refused: cannot rename `a.py::load` to `a.b`: pass one plain name, without its type or module
        refused: cannot rename `a.py::load` to `two words`: pass one plain name, without its type or module
        refused: this would leave `a.py` with a new syntax error at line 1 (`def a-b(): return len([])`); nothing was written
        refused: cannot rename `a.py::load` to `load`: that is its name already
        refused: cannot rename `a.py::Job.start` to `run`: it would collide with `a.py::Base.run`, line 4
        refused: cannot rename `a.py::Base.run` to `start`: it would collide with `a.py::Job.start`, line 6
        refused: cannot rename `a.py::Job.__eq__` to `eq`: it is called by the language or a test runner under that name; `force` renames it all the same
        refused: cannot rename `a.py` to `c`: it is a file
    "#]],
    );
}

#[test]
fn one_file_that_cannot_be_written_stops_all() {
    let project = Project::new("//- a.py\ndef load(): ...\n");
    std::fs::write(project.path("b.py"), b"# caf\xe9\nfrom a import load\n").unwrap();
    let answer = project.text("rename_symbol", json!({"node": "load", "new_name": "read", "dry_run": false}));
    assert!(answer.starts_with("refused: `b.py` is not UTF-8"), "{answer}");
    assert_eq!(project.read("a.py"), "def load(): ...\n");
}

#[test]
fn a_failed_write_takes_back_the_earlier_ones() {
    let project = Project::new("//- a.py\ndef load(): ...\n//- z/b.py\nfrom a import load\n");
    std::fs::create_dir(project.path("z/.girder-edit.tmp")).unwrap();
    let answer = project.text("rename_symbol", json!({"node": "load", "new_name": "read", "dry_run": false}));
    assert!(answer.starts_with("io: z/b.py"), "{answer}");
    project.git(&["diff", "--quiet"]);
}

#[test]
fn other_languages_are_renamed_through_the_same_checks() {
    check(
        r#"
//- a.h
int load(void);
//- a.c
#include "a.h"
int load(void) { return 0; }
int main(void) { return load(); }
//- A.cs
interface IRun { void Go(); }
class A : IRun { public void Go() {} void B(IRun run) { run.Go(); } }
//- a.rb
class Cart
  def total; end
  def show; total; end
end
//- a.vue
<script setup>
const count = 1;
</script>
<template><p :id="count">{{ { count } }}</p></template>
"#,
        &[("load", "fetch"), ("A.Go", "Start"), ("Cart.total", "sum"), ("count", "size")],
        expect![[r#"
            a.c
              int fetch(void) { return 0; }
              int main(void) { return fetch(); }
            a.h
              int fetch(void);
            A.cs
              interface IRun { void Start(); }
              class A : IRun { public void Start() {} void B(IRun run) { run.Start(); } }
            a.rb
              def sum; end
              def show; sum; end
            a.vue
              const size = 1;
              <template><p :id="size">{{ { count: size } }}</p></template>
        "#]],
    );
}

#[test]
fn a_type_that_fits_an_interface_without_saying_so_is_not_broken_unseen() {
    check(
        r#"
//- a.ts
export interface Sink { push(n: number): void; close(): void }
export function drain(sink: Sink) { sink.push(1); sink.close(); }
class Base { close() {} }
export class Queue extends Base { push(n: number) {} }
export class Stack { push(n: number) {} }
drain(new Queue());
//- b.ts
interface Api { fetch(): void }
export const api: Api = (() => {
  const made = () => {};
  made.fetch = () => {};
  return made;
})();
export function use(given: Api) { given.fetch(); }
"#,
        &[("Queue.push", "add"), ("Stack.push", "add"), ("Api.fetch", "load")],
        expect![[r#"
            refused: cannot rename `a.ts::Queue.push` to `add`: it belongs to a type that fits `a.ts::Sink`, and may be used as one anywhere; `force` renames it all the same
            a.ts
              export class Stack { add(n: number) {} }
            unknown a.ts:1 an interface that the type may implement
            b.ts
              interface Api { load(): void }
              export function use(given: Api) { given.load(); }
            unknown b.ts:2 may be given a value that keeps the old name
            unknown b.ts:4 no such member on the receiver's type
        "#]],
    );
}

#[test]
fn a_method_that_libraries_call_on_any_value_is_refused_or_listed() {
    check(
        "//- a.py\nclass Codec:\n    def dumps(self, value): ...\n    def loads(self, text): ...\n\
         class Shelf:\n    def get(self): ...\n",
        &[("Codec.loads", "parse"), ("Shelf.get", "take")],
        expect![[r#"
            refused: cannot rename `a.py::Codec.loads` to `parse`: it may implement an interface outside the project; `force` renames it all the same
            a.py
              def take(self): ...
            unknown a.py:5 renamed, but libraries call a method of this name on values that they are given
        "#]],
    );
}
