//! Overloads, constructors, and interfaces that are outside the project or not declared.

use expect_test::expect;
use serde_json::json;

use crate::project::{Project, column};
use crate::relations::ask;

const JAVA: &str = "
//- src/main/java/org/shop/Bag.java
package org.shop;
public interface Bag<E> {
    void add(E item);
    void add(int count);
    void add(E item, final java.util.Map<String, E> tags);
}
//- src/main/java/org/shop/Cart.java
package org.shop;
import java.util.Map;
public class Cart implements Bag<String> {
    public Cart() { this(0); }
    public Cart(int size) {}
    public void add(String item) {}
    public void add(int count) {}
    public void add(String item, Map<String, String> tags) {}
    public void add(Cart other, int times) {}
    private void clear() {}
}
//- src/main/java/org/shop/gift/GiftCart.java
package org.shop.gift;
import org.shop.Cart;
public class GiftCart extends Cart implements Runnable {
    GiftCart() { super(1); }
    public void add(String item) {}
    public void add(int count) {}
    public void add(long count) {}
    public void clear() {}
    public void run() {}
    public static void main(String[] words) { new Cart(); }
}
//- src/main/java/org/shop/gift/Bag.java
package org.shop.gift;
class Bag {}
";

/// The names that a question lists, without their files.
fn listed(project: &Project, question: &str) -> String {
    let answer = project.json("ask_codebase", json!({"question": question}));
    assert!(column(&answer["items"], "certainty").iter().all(|&it| it == "must"), "{answer}");
    column(&answer["items"], "node").iter().filter_map(|node| node.rsplit("::").next()).collect::<Vec<_>>().join(" ")
}

#[test]
fn overriding_follows_the_overload() {
    let project = Project::new(JAVA);
    for (question, expected) in [
        ("who implements Bag.add(E)", "Cart.add~1 GiftCart.add~1"),
        ("who implements Bag#add(int count)", "Cart.add~2 GiftCart.add~2"),
        ("who implements Bag.add(E, Map<String, E>)", "Cart.add~3"),
        ("who overrides Cart.add(int)", "GiftCart.add~2"),
        ("what does GiftCart.add(String) override", "Cart.add~1 Bag.add~1"),
        ("what does GiftCart.add(long) override", ""),
        ("what does Cart.add(Cart, int) implement", ""),
        ("what does GiftCart.clear override", ""),
    ] {
        assert_eq!(listed(&project, question), expected, "{question}");
    }
    assert!(ask(&project, &["who calls Cart.add(double)"]).starts_with("not_found"));
}

#[test]
fn an_overload_that_the_headers_leave_open_is_only_possible() {
    let project = Project::new(JAVA);
    project.replace("src/main/java/org/shop/Cart.java", "Cart other, int times", "Cart other");
    let answer = project.json("ask_codebase", json!({"question": "what does Cart.add(Cart) implement"}));
    assert_eq!(column(&answer["items"], "certainty"), ["may"]);
}

#[test]
fn anonymous_classes_in_one_method_do_not_overload_each_other() {
    let project = Project::new(
        "
//- Task.java
interface Task<T> { void run(T input); }
class Tasks {
    Object[] all = { new Task<String>() { public void run(String s) {} }, new Task<Long>() { public void run(Long n) {} } };
}
",
    );
    assert_eq!(listed(&project, "who implements Task.run").split(' ').count(), 2);
}

#[test]
fn a_class_stands_for_its_constructors() {
    let project = Project::new(JAVA);
    assert_eq!(listed(&project, "who calls Cart"), "Cart.Cart~1 GiftCart.GiftCart GiftCart.main");
    assert_eq!(listed(&project, "who calls org.shop.Cart.Cart(int)"), "Cart.Cart~1 GiftCart.GiftCart");
    let constructors = project.json("find_definition", json!({"name": "org.shop.Cart.Cart"}));
    assert_eq!(column(&constructors["definitions"], "kind"), ["constructor", "constructor"]);
}

#[test]
fn names_come_with_their_packages() {
    let project = Project::new(JAVA);
    assert_eq!(listed(&project, "who uses org.shop.Bag"), "Cart");
    assert_eq!(listed(&project, "who uses org.shop.gift.Bag"), "");
    assert_eq!(listed(&project, "who implements Runnable"), "GiftCart");
    assert_eq!(listed(&project, "who implements java.lang.Runnable"), "GiftCart");
}

#[test]
fn a_class_that_is_run_is_not_unused() {
    let unused = Project::new(JAVA).json("ask_codebase", json!({"relation": "unused"}));
    let rows = unused["items"].as_array().unwrap().iter().filter(|row| row["kind"] == "class");
    assert_eq!(rows.map(|row| &row["node"]).collect::<Vec<_>>(), ["src/main/java/org/shop/gift/Bag.java::Bag"]);
}

#[test]
fn a_method_that_may_fit_an_undeclared_interface_is_not_dead() {
    let project = Project::new(
        "
//- store.ts
interface Store { save(): void; drop(): void }
class Disk { save() {} drop() {} }
export function keep(store: Store) { store.save(); }
keep(new Disk());
//- sink.py
from typing import Protocol
class _Sink(Protocol):
    def _emit(self): ...
class _Plain:
    def _close(self): ...
class _Log:
    def _emit(self): ...
    def _close(self): ...
def _send(sink: _Sink, plain: _Plain):
    sink._emit()
    plain._close()
_send(_Log(), _Plain())
",
    );
    let questions = ["who calls Disk.save", "who calls _Log._emit", "who calls _Log._close", "unused"];
    expect![[r#"
        store.ts::Disk.save  method, line 2
        callers: none
        but it may be called through an interface that its type does not declare: see the callers of store.ts::Store.save

        sink.py::_Log._emit  method, line 7
        callers: none
        but it may be called through an interface that its type does not declare: see the callers of sink.py::_Sink._emit

        sink.py::_Log._close  method, line 8
        callers: none

        unused: 1 certain, 4 possible
        sink.py
          8 _Log._close
        exported, so other projects may use it:
        store.ts
          1 Store.drop
          2 Disk.drop
        it may be called through an interface that its type does not declare:
        store.ts
          2 Disk.save
        sink.py
          7 _Log._emit
        no site can mean these; uses by strings, templates or generated code would not be seen
    "#]].assert_eq(&ask(&project, &questions));
}

#[test]
fn implementations_are_of_the_namesake_that_can_have_them() {
    let project = Project::new(
        "
//- go.mod
module shop
//- render.go
package shop

type Render interface{ Render() }
type Page struct{}

func (Page) Render() {}
",
    );
    expect![[r#"
        render.go::Render  interface, line 3
        implementations: 1 certain
        render.go
          4 Page  [has the interface's methods]
        not meant here: 2 other definitions of this name (see find_definition)
    "#]]
    .assert_eq(&project.text("ask_codebase", json!({"question": "who implements Render", "explain": true})));
}

#[test]
fn a_type_implements_an_interface_whichever_of_its_methods_are_promoted() {
    let project = Project::new(
        r#"
//- go.mod
module shop
//- stream.go
package shop

import "io"

type Stream interface { io.Reader; io.Closer }
type Closes struct{ io.Reader }
type Reads struct{ io.Closer }

func (Closes) Close() error              { return nil }
func (Reads) Read(p []byte) (int, error) { return 0, nil }
"#,
    );
    assert_eq!(listed(&project, "who implements Stream"), "Closes Reads");
}
