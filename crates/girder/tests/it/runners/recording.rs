//! `girder record` for JavaScript and Rust.

use super::Suite;
use crate::project::{Run, assert_has};

fn recorded(fixture: &str) -> Suite {
    let suite = Suite::new(fixture);
    let run = suite.girder(&["record"]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert_eq!(suite.0.git(&["status", "--porcelain"]), "");
    suite
}

/// The names of the tests in the observed scope, with a `?` after those that were not seen to run the node.
fn observed(suite: &Suite, node: &str) -> Vec<String> {
    let result = suite.girder(&["tests", node, "--scope=observed", "--json"]).result();
    let name = |test: &serde_json::Value| {
        format!("{}{}", test["name"].as_str().unwrap(), if test["certainty"] == "observed" { "" } else { "?" })
    };
    let mut names: Vec<_> = result["tests"].as_array().unwrap().iter().map(name).collect();
    names.sort();
    names
}

const PRICES: &str = "
function price(kind) {
  return kind === 'gift' ? gift() : plain();
}
function gift() {
  return 0;
}
function plain() {
  return 1;
}
";

fn check_javascript(package: &str, shop: &str, head: &str, extension: &str) {
    let suite = recorded(&format!(
        "//- package.json\n{package}\n//- shop.{extension}\n{shop}
//- gift's.test.{extension}\n{head}\nit('gift', () => {{ price('gift'); }});
//- plain.test.{extension}\n{head}\nit('plain', () => {{ price('plain'); }});
it('fails', () => {{ throw new Error(price('plain')); }});
it.skip('skipped', () => {{ price('gift'); }});
//- process.test.{extension}\n{head}\nit('process', () => {{ execSync('true'); price('plain'); }});"
    ));
    assert_eq!(
        observed(&suite, "shop.EXT::gift".replace("EXT", extension).as_str()),
        ["fails?", "gift", "process?", "skipped?"]
    );
}

const REQUIRE: &str = "const { price } = require('./shop.js'), { execSync } = require('node:child_process');";

#[test]
fn vitest_is_recorded_through_source_maps() {
    let types = "interface Café {\r\n  a: '🛒';\r\n  b: string;\r\n  c: string;\r\n}\r\n";
    let head =
        "import { it } from 'vitest'; import { execSync } from 'node:child_process'; import { price } from './shop';";
    check_javascript("{}", &format!("{types}{PRICES}export {{ price }};"), head, "ts");
}

#[test]
fn vitest_is_recorded_in_a_project_with_a_browsers_transforms() {
    let suite = recorded(&format!(
        "//- vitest.config.mjs
export default {{ test: {{ projects: [{{ test: {{ environment: './web.mjs', pool: 'threads' }} }}] }} }};
//- web.mjs
export default {{ name: 'web', viteEnvironment: 'client', setup: () => ({{ teardown() {{}} }}) }};
//- shop.ts\n{PRICES}export {{ price }};
//- a.test.ts\nimport {{ it }} from 'vitest'; import {{ price }} from './shop';\nit('gift', () => {{ price('gift'); }});"
    ));
    assert_eq!(observed(&suite, "shop.ts::gift"), ["gift"]);
    assert!(observed(&suite, "plain").is_empty());
}

#[test]
fn jest_mocha_and_node_are_recorded() {
    let shop = format!("{PRICES}module.exports = {{ price }};");
    check_javascript(r#"{"devDependencies": {"jest": "*"}}"#, &shop, REQUIRE, "js");
    check_javascript(r#"{"devDependencies": {"mocha": "*"}, "mocha": {"spec": "*.test.js"}}"#, &shop, REQUIRE, "js");
    check_javascript("{}", &shop, &format!("const {{ it }} = require('node:test'); {REQUIRE}"), "js");
}

#[test]
fn a_runner_that_is_not_installed_is_named() {
    let suite = Suite::new("//- a.test.js\nimport { it } from 'vitest';\nit('adds', () => {});\n");
    std::fs::remove_file(suite.0.beside("node_modules")).unwrap();
    assert_has(&suite.girder(&["record"]).failure(4), "npm install --save-dev vitest");
}

const CRATE: &str = r#"
//- Cargo.toml
[package]
name = "shop"
edition = "2021"
//- src/lib.rs
pub fn price<T: Into<bool>>(is_gift: T) -> u8 {
    if is_gift.into() { gift() } else { plain() }
}
fn gift() -> u8 {
    0
}
fn plain() -> u8 {
    RATE
}
const RATE: u8 = rate();
const fn rate() -> u8 {
    1
}
#[test] fn unit_gift() { price(true); }
#[test] fn unit_plain() { price(false); }
//- tests/api.rs
#[test] fn api_gift() { shop::price(true); }
#[test] fn api_gift_not() { shop::price(false); }
#[test] fn fails() { assert_eq!(shop::price(false), 9); }
#[test] #[ignore] fn ignored() { shop::price(true); }
#[test] fn process() { shop::price(false); std::process::Command::new("true").status().unwrap(); }
"#;

#[test]
fn rust_is_recorded_test_by_test() {
    let suite = recorded(CRATE);
    assert!(!suite.0.root.join("target").exists());
    assert_eq!(observed(&suite, "gift"), ["api_gift", "fails?", "ignored?", "process?", "unit_gift"]);
    assert!(observed(&suite, "rate").contains(&"unit_plain?".to_owned()));
}

#[test]
fn llvm_tools_of_another_version_are_not_taken() {
    use std::os::unix::fs::PermissionsExt;

    let suite = Suite::new(CRATE);
    let tools = suite.0.beside("tools");
    std::fs::create_dir(&tools).unwrap();
    for (name, version) in [("rustc", "LLVM version: 99.1"), ("llvm-cov", "LLVM version 98.1")] {
        std::fs::write(tools.join(name), format!("#!/bin/sh\necho '{version}'\n")).unwrap();
        std::fs::set_permissions(tools.join(name), std::fs::Permissions::from_mode(0o700)).unwrap();
    }
    let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
    let error = Run::with_input(suite.0.girder(&["record"]).env("PATH", path), "").failure(4);
    assert_has(&error, "`llvm-cov` of LLVM 99, which rustc uses, is missing; run `rustup component add llvm-tools`");
}
