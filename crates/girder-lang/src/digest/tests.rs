//! Each line of a table is two versions of a file, with `⏎` for a line break.

fn check(path: &str, are_same: bool, table: &str) {
    let language = crate::language_of(path).unwrap();
    let digest = |text: &str| {
        let package = if path.ends_with(".go") && !text.contains("package") { "package p\n" } else { "" };
        let digested = language.digest(&format!("{package}{}\n", text.trim().replace('⏎', "\n")));
        assert_eq!(digested.outline.broken_lines, [0; 0], "{text}");
        (digested.top_level, digested.digests)
    };
    let is_wrong = |line: &&str| line.split_once(" <> ").map(|(old, new)| digest(old) == digest(new)) != Some(are_same);
    assert_eq!(table.trim().lines().filter(is_wrong).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn python() {
    let formatting = r#"
        x = 'it\'s' <> x = "it's"
        x = U'a' 'b' f'{c}' <> x = f"ab{c}"
        x = (a +⏎ b) * 0XFF + 1. <> x = ((a + b) * 0xff) + 1.0
        def f(a, b): return a, b <> def f(⏎  a,⏎  b,⏎):⏎  return (a, b,)
        class A(): pass <> class A:⏎  """Doc."""⏎  pass
        """Old."""⏎import b, a⏎from c import (e, d) <> """New."""⏎import a⏎import b⏎from c import d⏎from c import e
        with a as b, c as d: pass <> with (⏎  a as b,⏎  c as d,⏎): pass
        for a in b: pass <> for (⏎  a⏎) in b: pass
        x: a[b] | None = 1 <> x: (⏎  a[b] | None⏎) = 1
        a(); b() <> a()⏎b()"#;
    check("a.py", true, formatting);
    let behaviour = r#"
        x = (a + b) * c <> x = a + b * c
        x = not (a and b) <> x = not a and b
        x = "y" <> x = y
        x = "y" <> x = b"y"
        x = "\n" <> x = r"\n"
        x = "{y}" <> x = f"{y}"
        x = f"{y:>3}" <> x = f"{y:>4}"
        x = "a b" <> x = "a  b"
        x = """a⏎""" <> x = """a"""
        x = (1,) <> x = (1)
        x = y[1,] <> x = y[1]
        x = 1 <> x = 1.0
        f((a, b)) <> f(a, b)
        def f(): return <> def f(): return f
        def f():⏎  if a:⏎    b()⏎    c() <> def f():⏎  if a:⏎    b()⏎  c()
        if a:⏎  b()⏎  X = 1 <> if a:⏎  b()⏎X = 1
        @a⏎def f(): pass <> @b⏎def f(): pass
        from a import b as c <> from a import c as b
        from .a import b <> from ..a import b
        from a import *⏎from b import * <> from b import *⏎from a import *"#;
    check("a.py", false, behaviour);
}

#[test]
fn typescript() {
    let formatting = r#"
        const f = x => new A <> const f = (x) => new A();
        const o = {'a': 'b', c: .50} <> const o = { a: "b", c: 0.5, };
        type T = A | B <> type T =⏎  | A⏎  | B;
        interface I { a: 1, b: 2 } <> interface I { a: 1; b: 2; }
        import {b, a} from 'x'⏎import c from 'c' <> import c from "c";⏎import { a, b } from "x";
        const x = a && b || c <> const x = (a && b) || c;
        const e = <p>a b <b>c</b></p> <> const e = (⏎<p>⏎  a⏎  b{" "}⏎  <b>c</b>⏎</p>⏎);"#;
    check("a.tsx", true, formatting);
    let behaviour = r#"
        function f() { return x } <> function f() { return⏎x }
        const x = (await a).b <> const x = await a.b
        const x = (a?.b).c <> const x = a?.b.c
        const x = `a ${b}` <> const x = `a${b}`
        const x = [a,,] <> const x = [a,]
        type T = (A | B)[] <> type T = A | B[]
        for (a;;) {} <> for (;a;) {}
        import a from "x" <> import { a } from "x"
        import "a"⏎import "b" <> import "b"⏎import "a"
        const e = <p>a <b/></p> <> const e = <p>a<b/></p>
        // @vitest-environment node⏎f() <> // @vitest-environment jsdom⏎f()"#;
    check("a.tsx", false, behaviour);
}

#[test]
fn rust() {
    let formatting = "
        fn f() { g(|x| x + 1) } <> fn f() { g(|x| { x + 1 },) }
        fn f() { match a { A => return, B => b() } } <> fn f() { match a { A => { return; } B => { b() } } }
        fn f<T>() where T: A {} <> fn f<T>() where T: A, {}
        fn f() { m!(g(a), [b]) } <> fn f() { m!(g(a,), [b,],) }
        use b::{d, c};⏎#[cfg(x)] use a;⏎use b; <> #[cfg(x)] use a;⏎use b::{self, c, d};";
    check("a.rs", true, formatting);
    let behaviour = "
        fn f() { g(|| { a() }) } <> fn f() { g(|| { a(); }) }
        fn f() { (a.b)() } <> fn f() { a.b() }
        fn f() { (*a).b } <> fn f() { *a.b }
        fn f() { m!(a, (b,)) } <> fn f() { m!(a, (b)) }
        #[cfg(x)] use a;⏎use b; <> use a;⏎#[cfg(x)] use b;
        use a::b; <> pub use a::b;
        #[inline] fn f() {} <> #[cold] fn f() {}";
    check("a.rs", false, behaviour);
}

#[test]
fn go() {
    let formatting = r#"
        func f() (int) { if (a) { b(); c() } } <> func f() int {⏎if a {⏎b()⏎c()⏎}⏎}
        import "b"⏎import "a" <> import (⏎"a"⏎"b"⏎)"#;
    check("a.go", true, formatting);
    let behaviour = r#"
        //go:build linux⏎⏎package p <> //go:build darwin⏎⏎package p
        //go:embed a.txt⏎var s string <> //go:embed b.txt⏎var s string
        // int a;⏎import "C" <> // long a;⏎import "C"
        func Example() {⏎f()⏎// Output:⏎// 1⏎} <> func Example() {⏎f()⏎// Output:⏎// 2⏎}
        import a "x" <> import _ "x""#;
    check("a.go", false, behaviour);
}

#[test]
fn java() {
    check("A.java", true, "import b.B; import a.A; enum E { X, Y } <> import a.A; import b.B; enum E { X, Y, }");
    let behaviour = "
        class A { void f() { if (a) b(); } } <> class A { void f() { if (a); b(); } }
        class A { int f() { return (int) (a * b); } } <> class A { int f() { return (int) a * b; } }
        class A { @B void f() {} } <> class A { @C void f() {} }";
    check("A.java", false, behaviour);
}
