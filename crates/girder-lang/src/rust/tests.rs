use expect_test::expect;

use super::{Field, GRAMMAR, Kind, token_trees};
use crate::fixture::{check, check_outline, check_references};

#[test]
fn outline_keeps_trait_methods_and_fields_apart() {
    check_outline(
        "lib.rs",
        r#"
/// A cart.
#[derive(Clone)]
pub struct Cart { len: usize }
impl Cart {
    fn len(&self) -> usize { self.len }
}
impl Debug for Cart { fn fmt(&self) {} }
impl Display for Cart { fn fmt(&self) {} }
#[cfg(unix)]
fn open() {}
#[cfg(windows)]
fn open() {}
#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn adds() {}
}
"#,
        expect![[r#"
            3 struct Cart [1-3]
            3 field Cart.len~field [3-3]
            4 impl impl Cart [4-6]
            5 method Cart.len [5-5]
            7 impl impl Debug for Cart [7-7]
            7 method Cart.Debug.fmt [7-7]
            8 impl impl Display for Cart [8-8]
            8 method Cart.Display.fmt [8-8]
            10 function open~1 [9-10]
            12 function open~2 [11-12]
            14 module tests [13-17]
            16 function tests.adds [15-16] (test)
        "#]],
    );
}

#[test]
fn paths_cross_modules_and_workspace_crates() {
    check(
        r#"
//- Cargo.toml
[workspace.dependencies]
money = { path = "money", package = "shop-money" }
//- money/Cargo.toml
[package]
name = "shop-money"
edition = "2021"
//- money/src/lib.rs
mod rounding;
pub use rounding::{nearest as round, *};
fn scale() {}
//- money/src/rounding.rs
pub fn nearest() { super::scale(); scale() }
pub fn scale() {}
//- app/Cargo.toml
[package]
name = "app"
edition = "2021"
[dependencies]
money.workspace = true
log = "0.4"
//- app/src/main.rs
fn main() { money::round(); money::nearest(); log::scale() }
"#,
        expect![[r#"
            app/src/main.rs:1 round -> money/src/rounding.rs nearest
            app/src/main.rs:1 nearest -> money/src/rounding.rs nearest
            app/src/main.rs:1 scale external
            money/src/rounding.rs:1 scale -> money/src/lib.rs scale
            money/src/rounding.rs:1 scale -> money/src/rounding.rs scale
        "#]],
    );
}

#[test]
fn types_pass_through_options_locks_iterators_and_futures() {
    check(
        r#"
//- src/lib.rs
use std::sync::{Arc, Mutex};
struct Job;
impl Job { fn run(&self) {} }
struct Other;
impl Other { fn run(&self) {} }
async fn load() -> Result<Option<Job>, ()> { panic!() }
async fn all(shared: Arc<Mutex<Vec<Job>>>) -> Result<(), ()> {
    shared.lock().unwrap().iter().for_each(|job| job.run());
    if let Some(job) = load().await? { job.run() }
    let mut later = Vec::new();
    later.push(Job);
    for job in &later { job.run() }
}
"#,
        expect![[r#"
            src/lib.rs:6 panic external
            src/lib.rs:8 lock external
            src/lib.rs:8 unwrap external
            src/lib.rs:8 iter external
            src/lib.rs:8 for_each external
            src/lib.rs:8 run -> src/lib.rs Job.run
            src/lib.rs:9 load -> src/lib.rs load
            src/lib.rs:9 run -> src/lib.rs Job.run
            src/lib.rs:10 new external
            src/lib.rs:11 push external
            src/lib.rs:12 run -> src/lib.rs Job.run
        "#]],
    );
}

#[test]
fn traits_dispatch_only_where_the_type_is_open() {
    check(
        r#"
//- src/lib.rs
trait Signal { fn fire(&self); fn twice(&self) {} }
trait Loud { fn shout(&self) {} }
impl<S: Signal> Loud for S {}
struct Bell;
impl Signal for Bell { fn fire(&self) {} }
struct Kiln;
impl Kiln { fn fire(&self) {} }
fn run<S>(open: S, bell: Bell) where S: Signal {
    open.fire();
    bell.fire();
    bell.twice();
    bell.shout();
    Signal::fire(&bell);
}
"#,
        expect![[r#"
            src/lib.rs:9 fire ~> src/lib.rs Signal.fire | src/lib.rs Bell.fire
            src/lib.rs:10 fire -> src/lib.rs Bell.fire
            src/lib.rs:11 twice -> src/lib.rs Signal.twice
            src/lib.rs:12 shout -> src/lib.rs Loud.shout
            src/lib.rs:13 fire -> src/lib.rs Bell.fire
        "#]],
    );
}

#[test]
fn arguments_and_context_choose_among_implementations() {
    check(
        r#"
//- src/lib.rs
struct Id;
struct Name;
struct Key;
impl From<Id> for Key { fn from(_: Id) -> Key { Key } }
impl From<Name> for Key { fn from(_: Name) -> Key { Key } }
impl Default for Key { fn default() -> Key { Key::from(Name) } }
impl Default for Id { fn default() -> Id { Id } }
fn make() -> Key { Default::default() }
"#,
        expect![[r#"
            src/lib.rs:6 from -> src/lib.rs Key.From.from~2
            src/lib.rs:8 default -> src/lib.rs Key.default
        "#]],
    );
}

#[test]
fn macros_are_read_as_code() {
    check(
        r#"
//- src/lib.rs
macro_rules! attempt {
    ($e:expr) => { match $e { Ok(value) => value, Err(_) => return $crate::fail() } };
}
fn fail() {}
struct Job;
cfg_jobs! {
    impl Job { fn run(&self) -> bool { true } }
}
fn main(job: Result<Job, ()>, other: Job) {
    assert!(attempt!(job).run());
    json!({ "done": other.run() });
}
"#,
        expect![[r#"
            src/lib.rs:2 fail -> src/lib.rs fail
            src/lib.rs:6 cfg_jobs external
            src/lib.rs:10 assert external
            src/lib.rs:10 attempt -> src/lib.rs attempt
            src/lib.rs:10 run -> src/lib.rs Job.run
            src/lib.rs:11 json external
            src/lib.rs:11 run -> src/lib.rs Job.run
        "#]],
    );
}

#[test]
fn fields_and_constants_are_references() {
    check_references(
        r#"
//- src/lib.rs
const LIMIT: u8 = 3;
struct Cart { size: u8 }
fn fill(size: u8) -> u8 { Cart { size: LIMIT }.size + size }
"#,
        expect![[r#"
            src/lib.rs:3 Cart -> src/lib.rs Cart
            src/lib.rs:3 size -> src/lib.rs Cart.size
            src/lib.rs:3 LIMIT -> src/lib.rs LIMIT
            src/lib.rs:3 size -> src/lib.rs Cart.size
        "#]],
    );
}

#[test]
fn the_usual_build_decides_between_variants() {
    check(
        r#"
//- src/lib.rs
macro_rules! when_traced { ($($item:item)*) => { $( #[cfg(traced)] $item )* }; }
#[cfg(feature = "std")]
fn now() {}
#[cfg(not(feature = "std"))]
fn now() {}
when_traced! { fn log() {} }
#[cfg(not(traced))]
fn log() {}
#[cfg(unix)]
fn open() {}
#[cfg(windows)]
fn open() {}
fn run() { now(); log(); open() }
"#,
        expect![[r#"
            src/lib.rs:6 when_traced -> src/lib.rs when_traced
            src/lib.rs:13 now -> src/lib.rs now~1, or in another build src/lib.rs now~2
            src/lib.rs:13 log -> src/lib.rs log~2, or in another build src/lib.rs log~1
            src/lib.rs:13 open ~> src/lib.rs open~1 | src/lib.rs open~2
        "#]],
    );
}

#[test]
fn a_pinned_receiver_reaches_the_value_inside() {
    check(
        r#"
//- src/lib.rs
use std::{future::Future, io, pin::Pin};
struct Sleep;
impl Future for Sleep { fn poll(self: Pin<&mut Self>) {} }
pin_project! { struct Timeout { #[pin] delay: Sleep } }
fn open() -> io::Result<Sleep> {}
fn run(timeout: Pin<&mut Timeout>, mut boxed: Pin<Box<Sleep>>) {
    timeout.project().delay.poll();
    boxed.as_mut().poll();
    Pin::new(&mut open()?).poll();
}
"#,
        expect![[r#"
            src/lib.rs:4 pin_project external
            src/lib.rs:7 project ?> (calls a value)
            src/lib.rs:7 poll -> src/lib.rs Sleep.poll
            src/lib.rs:8 as_mut external
            src/lib.rs:8 poll -> src/lib.rs Sleep.poll
            src/lib.rs:9 new external
            src/lib.rs:9 open -> src/lib.rs open
            src/lib.rs:9 poll -> src/lib.rs Sleep.poll
        "#]],
    );
}

#[test]
fn a_macro_supplies_methods_and_the_scope_of_its_arguments() {
    check(
        r#"
//- src/lib.rs
trait Read { fn read(&self); }
macro_rules! forward { () => { fn read(&self) {} }; }
struct Pipe;
impl Read for Pipe { forward!(); }
macro_rules! each { ($($t:tt)*) => { mod fast { fn pipe() -> super::Pipe {} $($t)* } }; }
each! { fn reads() { pipe().read() } }
"#,
        expect![[r#"
            src/lib.rs:4 forward -> src/lib.rs forward
            src/lib.rs:6 each -> src/lib.rs each
            src/lib.rs:6 pipe -> src/lib.rs each.fast.pipe
            src/lib.rs:6 read -> src/lib.rs forward.read
        "#]],
    );
}

#[test]
fn a_reference_and_the_traits_in_scope_choose_among_impls() {
    check(
        r#"
//- src/lib.rs
mod traits { pub trait Walk { fn go(self); } pub trait Drive { fn go(self); } }
struct Map;
impl traits::Walk for Map { fn go(self) {} }
impl traits::Walk for &Map { fn go(self) {} }
impl traits::Drive for Map { fn go(self) {} }
fn walk(owned: Map, borrowed: &Map) {
    use traits::Walk as _;
    owned.go();
    borrowed.go();
}
"#,
        expect![[r#"
            src/lib.rs:8 go -> src/lib.rs Map.Walk.go~1
            src/lib.rs:9 go -> src/lib.rs Map.Walk.go~2
        "#]],
    );
}

#[test]
fn a_macro_argument_names_a_function() {
    check(
        r#"
//- src/lib.rs
macro_rules! getter { ($ty:ty, $name:ident) => { fn $name(&self) {} }; }
struct Cart;
impl Cart { getter!(u8, size); }
fn run(cart: Cart) { cart.size() }
"#,
        expect![[r#"
            src/lib.rs:3 getter -> src/lib.rs getter
            src/lib.rs:4 size -> src/lib.rs Cart.size
        "#]],
    );
}

#[test]
fn a_trait_may_share_its_name_with_the_type_and_lose_to_no_method_that_needs_more() {
    check(
        r#"
//- Cargo.toml
package.name = "a"
dependencies.serde = "1"
//- src/lib.rs
#[derive(Debug)]
struct Error;
impl Error { fn fmt(&mut self) {} }
impl serde::de::Error for Error { fn custom() -> Self {} }
impl serde::ser::Error for Error { fn custom() -> Self { serde::de::Error::custom() } }
impl std::fmt::Display for Error { fn fmt(&self) { self.fmt() } }
"#,
        expect![[r#"
            src/lib.rs:5 custom -> src/lib.rs Error.Error.custom~1
            src/lib.rs:6 fmt -> src/lib.rs Error.Display.fmt
        "#]],
    );
}

#[test]
fn line_endings_do_not_change_a_digest_and_a_string_does() {
    let digests = |text: &str| super::RUST.digest(text).digests;
    let text = "fn advise() {\n    print(\"one \\\n        two\");\n}\n";
    assert_eq!(digests(text), digests(&text.replace('\n', "\r\n")));
    assert_ne!(digests(text), digests(&text.replace("two", "three")));
}

#[test]
fn comments_and_macro_arguments_are_cut_as_the_grammar_would_cut_them() {
    let whole = r####"//! The "crate".
/** Its /* first */ item. */
fn first(a: u8/**/, /*! b */b: u8) -> &'static str {
    size()/* then */.next("// no comment", '"'); // "
    size()/// glued
    ;"/* nor this */"
} // After it.
cfg_rt! {
    /// Runs it.
    //// not a doc
    pub fn run<'a>(text: &'a str) -> u8 { /* a /* nested */ ) */ assert_eq!(size(')', b'\'', "\" }"), 1.5, "é"); 0 }
}
fn size() {
    select! { r#type = first(r##"a"# )"##) => second(), else => x.0.third::<u8>(br"\") }
    if !(size()) && 1 != (size()) { pin!(élan); }
    vec![1; size()]; lazy_static! { static ref ALL: Vec<u8> = size(); }
}
macro_rules! again { (a) => { inner!($a, size()); inner!(size()) }; }
"####;
    const COMPARED: [Kind; 4] = [Kind::Identifier, Kind::TokenTree, Kind::CallExpression, Kind::FunctionItem];
    let budget = &crate::budget::Budget::default();
    let shape = |tree: crate::syntax::Tree<Kind, Field>| {
        let nodes = tree.root().descendants().filter(|node| COMPARED.contains(&node.kind()));
        let nodes = Vec::from_iter(nodes.map(|node| (node.kind(), node.span(), node.children().count() > 0)));
        (nodes, tree.comments, tree.regions, tree.broken)
    };
    assert!(token_trees::parse(whole, 0, budget).unwrap().is_excerpt);
    // Half-typed too: every start of it.
    for text in whole.match_indices([' ', '\n']).map(|(end, _)| &whole[..end]) {
        let (grafted, plain) = (token_trees::parse(text, 0, budget), GRAMMAR.parse(text, 0, budget));
        assert_eq!(grafted.map(shape), plain.map(shape), "{text}");
    }
}

#[test]
fn a_shared_reference_takes_the_impl_that_is_for_references() {
    check(
        r#"
//- lib.rs
use std::io::Write;
struct Pipe;
impl Write for &Pipe {
    fn flush(&mut self) {}
}
impl Write for Pipe {
    fn flush(&mut self) { (self as &Self).flush() }
}
fn drain(mut shared: &Pipe, mut owned: Pipe) {
    shared.flush();
    owned.flush();
}
"#,
        expect![[r#"
            lib.rs:7 flush -> lib.rs Pipe.Write.flush~1
            lib.rs:10 flush -> lib.rs Pipe.Write.flush~1
            lib.rs:11 flush -> lib.rs Pipe.Write.flush~2
        "#]],
    );
}
