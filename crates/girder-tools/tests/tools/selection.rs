//! The tests that reach code with no call written. Each project has a test that must stay out.

use serde_json::json;

use crate::project::{Project, column};

#[track_caller]
fn check(fixture: &str, expected: &[(&str, &[&str])]) {
    let project = Project::new(fixture);
    for (node, tests) in expected {
        let result = project.json("impacted_tests", json!({"nodes": [node], "limit": 0}));
        let mut names = column(&result["tests"], "name");
        names.sort_unstable();
        assert_eq!(names, *tests, "{node}: {result:#}");
    }
}

#[test]
fn python_names_in_strings() {
    check(
        r#"
//- shop/__init__.py
//- shop/cart.py
class Cart:
    @property
    def size(self): ...
    def grow(self): return self.size
def measure(thing): return getattr(thing, "size", 0)
//- shop/pay.py
def charge(): ...
def refund(): ...
def void(): ...
undo = cancel = void
//- shop/settings.py
def handlers(): return ["shop.pay.charge"]
//- tests/conftest.py
import pytest
@pytest.fixture
def till(): ...
//- tests/test_shop.py
import pytest
from unittest import mock
from shop.cart import measure
from shop.settings import handlers
from shop.pay import undo
def test_undo(): undo()
def test_measure(): measure(1)
def test_handlers(): handlers()
def test_patched():
    with mock.patch("shop.pay.refund"): ...
def test_argument(till): ...
@pytest.mark.usefixtures("till")
def test_marked(): ...
"#,
        &[
            ("Cart.size", &["test_measure"]),
            ("charge", &["test_handlers"]),
            ("refund", &["test_patched"]),
            ("pay.py::cancel", &["test_undo"]),
            ("till", &["test_argument", "test_marked"]),
        ],
    );
}

#[test]
fn python_reflection_and_plug_ins() {
    check(
        r#"
//- app/__init__.py
//- app/visitor.py
class Visitor:
    def visit(self, kind): return getattr(self, "visit_" + kind)()
    def visit_name(self): ...
//- app/actions.py
def start(): ...
//- app/plugins/csv.py
def export(): ...
//- app/main.py
import importlib
from app import actions
def act(name): getattr(actions, name)()
def load(name): return importlib.import_module(".plugins." + name, __package__)
//- tests/test_visitor.py
from app.visitor import Visitor
def test_directly(): Visitor().visit_name()
def test_by_kind(): Visitor().visit("name")
//- tests/test_main.py
from app.main import act, load
def test_act(): act("start")
def test_load(): load("csv")
def test_nothing(): ...
"#,
        &[("start", &["test_act"]), ("export", &["test_load"]), ("visit_name", &["test_by_kind", "test_directly"])],
    );
}

#[test]
fn a_method_that_a_library_calls() {
    check(
        r#"
//- codec.py
import signing
class Codec:
    def dumps(self, value): ...
    def pretty(self): return self.dumps(1)
    def size(self): ...
    def is_empty(self): return self.size()
def sign(): return signing.Signer(serializer=Codec())
//- test_codec.py
from codec import sign
def test_sign(): sign()
def test_nothing(): ...
//- go.mod
module example.com/web
//- web.go
package web
import "net/http"
type Router struct{}
func (r *Router) ServeHTTP(w http.ResponseWriter, q *http.Request) {}
func (r *Router) Retry() { r.ServeHTTP(nil, nil); r.log() }
func (r *Router) log() {}
func Again(r *Router) { r.Retry() }
//- web_test.go
package web
import ("net/http/httptest"; "testing")
func TestServe(t *testing.T) { httptest.NewServer(&Router{}) }
func TestNothing(t *testing.T) {}
"#,
        &[("Codec.dumps", &["test_sign"]), ("ServeHTTP", &["TestServe"]), ("Router.log", &[])],
    );
}

#[test]
fn a_test_that_starts_a_program_may_run_anything() {
    check(
        r#"
//- Cargo.toml
[package]
name = "tool"
//- src/main.rs
fn main() { greet() }
fn greet() {}
//- tests/cli.rs
use std::process::Command;
fn run() { Command::new(env!("CARGO_BIN_EXE_tool")).output().unwrap(); }
#[test]
fn runs_the_binary() { run() }
#[test]
fn nothing() {}
//- tests/test_cli.py
import asyncio, subprocess
def test_from_python(): subprocess.run(["tool"])
//- tests/test_async.py
import asyncio
def test_async(): asyncio.run(None)
"#,
        &[("greet", &["runs_the_binary", "test_from_python"]), ("nothing", &["nothing"])],
    );
}

#[test]
fn rust_operators_drop_and_macros() {
    check(
        r#"
//- Cargo.toml
[package]
name = "money"
//- src/lib.rs
pub struct Money;
impl PartialEq<Money> for &str { fn eq(&self, _: &Money) -> bool { parse() } }
fn parse() -> bool { true }
pub struct Guard;
impl Drop for Guard { fn drop(&mut self) {} }
pub trait Cents { fn cents(self) -> u8; }
macro_rules! cents { ($($t:ty)*) => { $(impl Cents for $t { fn cents(self) -> u8 { 0 } })* } }
cents!(u8 u16);
pub fn total<T: Cents>(value: T) -> u8 { value.cents() }
macro_rules! each { ($f:ident [$($n:literal)*]) => { $($f($n);)* } }
fn tick(_: u8) {}
pub fn ticks() { each!(tick [1 2]); }
//- tests/it.rs
#[test]
fn compares() { assert!("1" == money::Money); }
#[test]
fn drops() { let _ = money::Guard; }
#[test]
fn ticks() { money::ticks() }
"#,
        &[("parse", &["compares"]), ("Guard.drop", &["drops"]), ("tick", &["ticks"])],
    );
}

#[test]
fn what_a_runner_loads_first() {
    check(
        r#"
//- go.mod
module example.com/m
//- a/tables.go
package a
func init() { fill() }
func fill() {}
//- a/a.go
package a
func Get() {}
//- a/main_test.go
package a
import "testing"
func TestMain(m *testing.M) { prepare() }
func prepare() {}
//- a/a_test.go
package a
import "testing"
func TestInPackage(t *testing.T) {}
//- b/b_test.go
package b
import ("testing"; "example.com/m/a")
func TestImporter(t *testing.T) { a.Get() }
//- c/c_test.go
package c
import "testing"
func TestElsewhere(t *testing.T) {}
//- web/package.json
{}
//- web/vitest.setup.ts
import { seed } from "./db";
seed();
//- web/db.ts
export function seed() {}
export function clear() {}
//- web/src/a.test.ts
import { clear } from "../db";
describe("with hook", () => {
  beforeEach(() => clear());
  it("inside", () => {});
});
it("outside", () => {});
//- py/conftest.py
import pytest
def helper(): ...
@pytest.fixture(autouse=True)
def always(): ...
//- py/test_a.py
from conftest import helper
def test_imports_it(): helper()
//- py/deep/test_b.py
def test_below(): ...
"#,
        &[
            ("fill", &["TestImporter", "TestInPackage"]),
            ("prepare", &["TestInPackage"]),
            ("seed", &["inside", "outside"]),
            ("clear", &["inside"]),
            ("always", &["test_below", "test_imports_it"]),
        ],
    );
}

#[test]
fn a_module_held_as_a_value_and_a_computed_import() {
    check(
        r#"
//- handlers.ts
export function save() {}
//- locales/de.js
exports.greet = function greet() {};
//- main.ts
import * as handlers from "./handlers";
export function dispatch(name: string) { handlers[name](); }
export function translate(name: string) { return import(`./locales/${name}.js`); }
//- main.test.ts
import { dispatch, translate } from "./main";
it("dispatches", () => dispatch("save"));
it("translates", () => translate("de"));
it("nothing", () => {});
"#,
        &[("save", &["dispatches"]), ("locales/de.js", &["translates"])],
    );
}

#[test]
fn the_first_tests_take_different_paths() {
    let mut fixture = "//- lib.py\ndef core(): ...\ndef often(): core()\ndef seldom(): core()\n".to_owned();
    fixture += "//- test_lib.py\nfrom lib import often, seldom\n";
    (0..8).for_each(|number| fixture += &format!("def test_{number}(): often()\n"));
    fixture += "def test_last(): seldom()\n";
    let result = Project::new(&fixture).json("impacted_tests", json!({"nodes": ["core"], "limit": 2}));
    assert_eq!(column(&result["tests"], "name"), ["test_0", "test_last"]);
}
