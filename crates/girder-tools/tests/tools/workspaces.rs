use std::fs;

use expect_test::{Expect, expect};
use girder_tools::{Control, Host, Request, ToolSet, find_root};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Several checkouts under one home. The first part of each `//- PATH` names one.
struct Machine {
    host: Host,
    scratch: TempDir,
}

impl Machine {
    fn new(fixture: &str, opened: &[&str]) -> Self {
        let scratch = TempDir::new().unwrap();
        let machine = Self { host: Host::in_home(&scratch.path().join("home"), |_| {}), scratch };
        for (path, text) in fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap()) {
            machine.write(path, text);
        }
        for name in opened {
            machine.host.open_workspace(&machine.root(name), None, &Control::default()).unwrap();
        }
        machine
    }

    fn root(&self, name: &str) -> std::path::PathBuf {
        find_root(Some(&self.scratch.path().join(name))).unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.scratch.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// From a server in `lib`.
    fn text(&self, sets: &[ToolSet], tool: &str, params: Value) -> String {
        let request = Request { root: Ok(self.root("lib")), sets: sets.into(), tool: tool.into(), params, json: false };
        let text =
            self.host.answer(&request, &Control::default()).unwrap_or_else(|error| format!("{}: {error}", error.code));
        text.replace(self.root("").to_str().unwrap(), "") + "\n"
    }

    fn across(&self, node: &str) -> String {
        let text = self.text(&[ToolSet::Workspaces], "ask_codebase", json!({"relation": "impact", "node": node}));
        text[text.find("\nworkspace ").or(text.find("\nno other")).unwrap() + 1..].to_owned()
    }
}

const PYTHON: &str = r#"
//- lib/pyproject.toml
[project]
name = "Shop_Lib"
//- lib/src/shop/__init__.py
from .cart import Cart as Cart
//- lib/src/shop/cart.py
class Cart:
    def total(self): ...
//- web/pyproject.toml
[project]
name = "web"
dependencies = ["shop-lib[fast] >= 1"]
//- web/web/__init__.py
import shop
class WebCart(shop.Cart):
    def total(self): return super().total()
class Invoice:
    def total(self): ...
def basket() -> shop.Cart: ...
def show(thing):
    Invoice().total()
    thing.total()
//- site/pyproject.toml
[tool.poetry.dependencies]
web = "*"
[tool.poetry]
name = "site"
//- site/main.py
from web import basket
basket().total()
//- far/pyproject.toml
[project]
dependencies = ["site"]
//- stranger/main.py
from shop import Cart
Cart().total()
//- closed/pyproject.toml
[project]
dependencies = ["shop-lib"]
//- closed/secret.py
def secret(): ...
"#;

fn python() -> Machine {
    Machine::new(PYTHON, &["lib", "web", "site", "far", "stranger"])
}

#[test]
fn impact_crosses_two_hops_by_type_and_follows_the_manifests() {
    let machine = python();
    expect![[r#"
        workspace web, which depends on shop-lib: 2 certain, 1 possible
        web/__init__.py
          3 WebCart.total: def total(self): return super().total()   (overrides it)
          3 WebCart.total: def total(self): return super().total()
          9 show: thing.total()   (unknown)
        workspace site, which depends on it through web: 1 certain
        main.py
          2 (top level): basket().total()
        workspace web, which depends on shop-lib: 2 certain
        web/__init__.py
          2 WebCart: class WebCart(shop.Cart):
          6 basket: def basket() -> shop.Cart: ...
        workspace site, which depends on it through web: none
    "#]]
    .assert_eq(&(machine.across("Cart.total") + &machine.across("Cart")));
    assert!(!machine.text(&[], "ask_codebase", json!({"relation": "impact", "node": "Cart"})).contains("workspace"));

    machine.write("web/pyproject.toml", "[project]\nname = \"web\"\n");
    fs::remove_dir_all(machine.root("far")).unwrap();
    assert_eq!(
        machine.across("Cart"),
        "no other workspace depends on its package\nnot searched: far (its folder is gone)\n"
    );
}

fn check(fixture: &str, node: &str, expected: Expect) {
    let saved_on_windows = fixture
        .replace('\n', "\r\n")
        .split("//- ")
        .skip(1)
        .map(|file| format!("//- {}", file.replacen("\r\n", "\n\u{feff}", 1)))
        .collect::<String>();
    let answers = [fixture, &saved_on_windows].map(|fixture| Machine::new(fixture, &["lib", "app"]).across(node));
    assert_eq!(answers[0], answers[1]);
    expected.assert_eq(&answers[0]);
}

#[test]
fn cargo() {
    check(
        r#"
//- lib/Cargo.toml
[package]
name = "shop-lib"
//- lib/src/lib.rs
pub struct Cart;
impl Cart { pub fn total(&self) {} }
//- app/Cargo.toml
[package]
name = "app"
[target.'cfg(unix)'.dependencies]
shop-lib = "1"
//- app/src/main.rs
fn pay(cart: shop_lib::Cart) { cart.total() }
"#,
        "total",
        expect![[r#"
            workspace app, which depends on shop-lib: 1 certain
            src/main.rs
              1 pay: fn pay(cart: shop_lib::Cart) { cart.total() }
        "#]],
    );
}

#[test]
fn npm() {
    check(
        r#"
//- lib/package.json
{"name": "@shop/lib", "main": "dist/index.js"}
//- lib/src/index.ts
export function load() {}
//- app/package.json
{"devDependencies": {"@shop/lib": "^1"}}
//- app/main.ts
import { load as open } from "@shop/lib";
open();
"#,
        "load",
        expect![[r#"
            workspace app, which depends on @shop/lib: 2 certain
            main.ts
              1 (top level): import { load as open } from "@shop/lib";
              2 (top level): open();
        "#]],
    );
}

#[test]
fn go_modules() {
    check(
        r#"
//- lib/go.mod
module example.com/shop
//- lib/cart/cart.go
package cart
func Load() {}
//- app/go.mod
module example.com/app
require (
	example.com/shop v1.0.0
)
//- app/main.go
package main
import "example.com/shop/cart"
func main() { cart.Load() }
"#,
        "Load",
        expect![[r#"
            workspace app, which depends on example.com/shop: 1 certain
            main.go
              3 main: func main() { cart.Load() }
        "#]],
    );
}

#[test]
fn maven() {
    check(
        r#"
//- lib/pom.xml
<project xmlns="http://maven.apache.org/POM/4.0.0"><parent><groupId>com.shop</groupId></parent><artifactId>lib</artifactId></project>
//- lib/src/main/java/shop/Cart.java
package shop;
public class Cart { public void add(int a) {} public void add(String a) {} }
//- app/pom.xml
<project><groupId>com.shop</groupId><artifactId>app</artifactId><!-- ours -->
<dependencies><dependency><groupId>${project.groupId}</groupId><artifactId>lib</artifactId></dependency></dependencies></project>
//- app/src/main/java/App.java
import shop.Cart;
class App { void a(Cart cart) { cart.add(1); }
  void b(Cart cart) { cart.add(""); } }
"#,
        "Cart.add(int)",
        expect![[r#"
            workspace app, which depends on com.shop:lib: 1 certain
            src/main/java/App.java
              2 App.a: class App { void a(Cart cart) { cart.add(1); }
        "#]],
    );
}

#[test]
fn only_what_the_user_opened_can_be_named() {
    let (machine, sets) = (python(), [ToolSet::Workspaces]);
    let closed = machine.root("closed");
    let find =
        |sets, workspace| machine.text(sets, "find_definition", json!({"name": "basket", "workspace": workspace}));
    let manage = |operation, workspace| {
        machine.text(&sets, "manage_workspace", json!({"operation": operation, "workspace": workspace}))
    };
    assert!(
        find(&sets, json!("web")).contains("def basket")
            && find(&sets, json!(machine.root("web"))).contains("def basket")
    );
    for name in [json!("closed"), json!(closed), json!("../closed"), json!(machine.root("web").join("../closed"))] {
        assert!(find(&sets, name.clone()).starts_with("not_found: no workspace"));
        assert!(manage("open", name).starts_with("not_found: no workspace"));
    }
    assert!(find(&[], json!("web")).starts_with("invalid_argument: find_definition has no `workspace`"));
    let health = manage("health", json!("web"));
    expect![[r#"
        workspace: web
        calls: 2 must, 0 may, 1 unknown, 2 external
        packages: web
        depends on: lib
        dependents: site
        removed far from the workspaces; its files are untouched
        lib  /lib
        site  /site
        stranger  /stranger
        web  /web
    "#]]
    .assert_eq(
        &[&health[..health.find("root:").unwrap()], &manage("remove", json!("far")), &manage("list", Value::Null)]
            .concat(),
    );
    assert!(
        manage("rebuild", json!("web")).contains("2 parsed") && manage("refresh", json!("web")).contains("0 parsed")
    );
}

#[test]
fn stats_count_calls_and_bytes() {
    let machine = python();
    let returned: usize = ["Cart", "Cart.total", "nothing"]
        .map(|node| machine.text(&[], "get_source", json!({"nodes": node})))[..2]
        .iter()
        .map(|text| text.len() - 1)
        .sum();
    let row = machine.host.stats(false).unwrap().json()["tools"][0].clone();
    let size = fs::metadata(machine.root("lib").join("src/shop/cart.py")).unwrap().len();
    assert_eq!(
        json!([row["tool"], row["calls"], row["errors"], row["bytes"], row["source_bytes"]]),
        json!(["get_source", 3, 1, returned, 2 * size])
    );
    assert_eq!(machine.host.stats(true).unwrap().text(), "no calls are recorded");
}
