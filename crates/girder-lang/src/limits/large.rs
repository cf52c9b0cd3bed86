//! Inputs of a size at which work that grew with its square would be felt.

use girder_model::SiteKind;

use super::{on_big_stack, repeated};
use crate::fixture::sites;

/// Checks how many calls a one-file project has, and what the last one means.
fn check(path: &str, parts: &[&str], count: usize, last: &str) {
    on_big_stack(|| {
        let printed = sites(&format!("//- {path}\n{}\n", parts.concat()), &[SiteKind::Call]);
        let (_, meaning) = printed.lines().last().unwrap().split_once(' ').unwrap();
        assert_eq!((printed.lines().count(), meaning), (count, last));
    });
}

#[test]
fn many_definitions() {
    let last = |path| format!("f4999 -> {path} f4999");
    check("a.py", &[&repeated(5000, "def f@(): f@()\n")], 5000, &last("a.py"));
    check("a.rs", &[&repeated(5000, "fn f@() { f@() }\n")], 5000, &last("a.rs"));
    check("a.ts", &[&repeated(5000, "export function f@() { f@() }\n")], 5000, &last("a.ts"));
    check("a.go", &["package a\n", &repeated(5000, "func f@() { f@() }\n")], 5000, &last("a.go"));
    let methods = repeated(5000, "void f@() { f@(); }\n");
    check("A.java", &["class A {", &methods, "}"], 5000, "f4999 -> A.java A.f4999");
}

#[test]
fn many_methods_in_blocks_of_their_own() {
    let methods = repeated(10_000, "func (t T) M@() { t.M@() }\n");
    check("a.go", &["package a\ntype T struct{}\n", &methods], 10_000, "M9999 -> a.go T.M9999");
    let blocks = repeated(10_000, "impl S { fn f@(&self) { self.f@() } }\n");
    check("a.rs", &["struct S;\n", &blocks], 10_000, "f9999 -> a.rs S.f9999");
}

#[test]
fn a_default_method_is_found_among_many_implementations() {
    let traits = repeated(200, "trait T@ { fn f@(&self) {} }\nimpl T@ for S {}\n");
    check("a.rs", &["struct S;\n", &traits, "fn g(s: S) { s.f150() }"], 1, "f150 -> a.rs T150.f150");
}

#[test]
fn too_many_implementations_of_one_name_are_unknown() {
    let blocks = repeated(500, "struct T@;\nimpl From<T@> for S { fn from(t: T@) -> S { S::from(t) } }\n");
    check("a.rs", &["struct S;\n", &blocks], 500, "from ?> (too many definitions have the name)");
}

#[test]
fn a_long_chain_of_embedding_or_inheritance() {
    let types = repeated(1500, "type T@@ struct{ T@ }\nfunc (t T@) M@() {}\n");
    let call = "func f(t T1500) { t.M1450() }";
    check("a.go", &["package a\ntype T0 struct{}\n", &types, call], 1, "M1450 -> a.go T1450.M1450");
    let classes = repeated(1500, "class C@@(C@):\n def m@(self): ...\n");
    check("a.py", &["class C0: ...\n", &classes, "def f(c: C1500): c.m1450()"], 1, "m1450 -> a.py C1451.m1450");
}

#[test]
fn calls_through_a_large_interface() {
    let (methods, calls) = (repeated(1000, "M@()\n"), repeated(1000, "i.M@()\n"));
    let parts = ["package a\ntype I interface {\n", &methods, "}\nfunc f(i I) {\n", &calls, "}"];
    check("a.go", &parts, 1000, "M999 -> a.go I.M999");
}

#[test]
fn names_past_the_limit_of_glob_searches_are_unknown() {
    check("a.py", &[&repeated(5000, "from m@ import *\nf@()\n")], 5000, "f4999 ?> (name is not bound)");
}

#[test]
fn many_global_and_exported_names() {
    let (globals, listed) = (repeated(10_000, " global a@\n a@ = g\n"), repeated(10_000, "'a@',\n"));
    let parts = ["def g(): ...\ndef f():\n", &globals, "__all__ = [", &listed, "]\ndef h(): a9999()"];
    check("a.py", &parts, 1, "a9999 -> a.py g");
}

#[test]
fn many_locals_and_arms() {
    let kind = "struct S;\nimpl S { fn next(self) -> S { self } }\n";
    let locals = repeated(5000, "let s = s.next();\n");
    check("a.rs", &[kind, "fn f(s: S) {", &locals, "}"], 5000, "next -> a.rs S.next");
    let arms = repeated(5000, "@ => s.next(),\n");
    check("a.rs", &[kind, "fn f(s: S, n: u32) { match n {", &arms, "} }"], 5000, "next -> a.rs S.next");
}
