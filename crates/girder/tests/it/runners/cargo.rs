use super::Suite;

const WORKSPACE: &str = r#"
//- Cargo.toml
[workspace]
members = ["marks", "the shop"]
resolver = "2"
//- marks/Cargo.toml
[package]
name = "marks"
edition = "2021"
//- marks/src/lib.rs
pub fn ran(mark: &str) {
    let mut file = std::fs::File::options().append(true).create(true).open(std::env::var("RAN").unwrap()).unwrap();
    std::io::Write::write_all(&mut file, format!("{mark}\n").as_bytes()).unwrap();
}
pub fn chosen(mark: &str) { ran(mark) }
//- the shop/Cargo.toml
[package]
name = "shop"
edition = "2021"
[dependencies]
marks = { path = "../marks" }
"#;

#[test]
fn cargo_runs_the_chosen_tests_of_every_kind_of_target() {
    let files = r#"[[bin]]
name = "till"
path = "src/main.rs"
//- the shop/src/lib.rs
mod cart;
mod outer {
    #[path = "../elsewhere/odd name.rs"]
    mod moved;
}
#[test] fn adds() { marks::ran("root adds") }
#[test] fn café() { marks::chosen("café") }
#[test] fn r#match() { marks::chosen("match") }
//- the shop/src/outer/unused.txt
//- the shop/src/cart.rs
#[cfg(test)]
mod tests {
    #[test] fn adds() { marks::chosen("adds") }
    #[test] fn adds_two() { marks::ran("adds two") }
}
//- the shop/src/elsewhere/odd name.rs
#[test] fn adds() { marks::chosen("moved") }
//- the shop/src/main.rs
mod screen;
fn main() {}
#[test] fn café() { marks::ran("bin café") }
//- the shop/src/screen.rs
#[test] fn draws() { marks::chosen("bin") }
//- the shop/tests/api.rs
mod common;
#[test] fn adds() { marks::ran("api adds") }
//- the shop/tests/common/mod.rs
#[test] fn shared() { marks::chosen("common") }
//- the shop/examples/demo/main.rs
fn main() {}
#[test] fn shows() { marks::chosen("example") }
//- the shop/benches/speed.rs
#[test] fn counts() { marks::chosen("bench") }
"#;
    let expected = ["adds", "bench", "bin", "café", "common", "example", "match", "moved"];
    Suite::new(&[WORKSPACE, files].concat()).check(&["chosen"], &expected);
}

#[test]
fn each_test_gets_the_features_that_it_needs() {
    let files = r#"[features]
default = ["std"]
std = []
net = []
tls = []
[[test]]
name = "wire"
required-features = ["net"]
//- the shop/src/lib.rs
#[cfg(all(test, feature = "net"))]
mod socket;
#[cfg(feature = "std")]
#[test] fn with_std() { marks::chosen("std") }
#[test]
#[cfg(not(feature = "std"))]
fn without_std() { marks::chosen("no std") }
//- the shop/src/socket.rs
#[test] fn opens() { marks::chosen("socket") }
//- the shop/tests/wire.rs
#![cfg(feature = "tls")]
#[test] fn shakes() { marks::chosen("wire") }
"#;
    Suite::new(&[WORKSPACE, files].concat()).check(&["chosen"], &["no std", "socket", "std", "wire"]);
}

#[test]
fn a_condition_that_a_macro_hides_turns_on_every_feature() {
    let files = r#"[features]
net = []
//- the shop/src/lib.rs
macro_rules! cfg_net { ($($item:item)*) => { $(#[cfg(feature = "net")] $item)* }; }
cfg_net! {
    mod socket;
}
//- the shop/src/socket.rs
#[test] fn opens() { marks::chosen("socket") }
"#;
    Suite::new(&[WORKSPACE, files].concat()).check(&["opens"], &["socket"]);
}

#[test]
fn tests_that_macros_make_are_run() {
    let files = r#"//- the shop/src/lib.rs
macro_rules! one { ($name:ident, $body:expr) => { #[test] fn $name() { $body } }; }
one!(first, marks::chosen("first"));
one!(second, marks::ran("second"));
//- the shop/tests/rows.rs
#[test] fn other() { marks::ran("other") }
mod table {
    macro_rules! many { ($($name:ident: $body:expr,)*) => { $(#[test] fn $name() { $body })* }; }
    many! { a: marks::ran("a"), b: marks::chosen("b"), }
}
//- the shop/tests/stores.rs
macro_rules! group { ($name:ident) => { mod $name { #[test] fn works() { marks::chosen(stringify!($name)) } } }; }
mod groups {
    group!(disk);
    group!(memory);
}
"#;
    let suite = Suite::new(&[WORKSPACE, files].concat());
    for (node, expected) in [("first", &["first"][..]), ("many", &["a", "b"]), ("works", &["disk", "memory"])] {
        let run = suite.girder(&["tests", node, "--run", "--limit", "1"]);
        assert_eq!(suite.marks(), expected, "{run:?}");
    }
}

#[test]
fn a_function_with_cases_is_named_as_a_module() {
    let files = "//- the shop/src/lib.rs
#[rstest] fn plain() { marks::chosen(\"\") }
#[rstest] fn rows(#[values(1, 2)] n: u8) { marks::chosen(\"\") }
#[test_case(1; \"one\")] fn cases(n: u8) { marks::chosen(\"\") }
";
    assert_eq!(
        Suite::new(&[WORKSPACE, files].concat()).commands(&["chosen"]),
        [
            "(cd './the shop' && cargo test -p shop --lib -- --exact plain)",
            "(cd './the shop' && cargo test -p shop --lib -- cases:: rows::)"
        ]
    );
}
