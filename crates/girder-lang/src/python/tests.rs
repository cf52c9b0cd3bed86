use expect_test::expect;

use crate::fixture::{check, check_outline, check_references};

#[test]
fn outline_numbers_twins_and_takes_in_decorators() {
    check_outline(
        "test_cart.py",
        r#"
LIMIT = 3
class Cart:
    size: int
    def __init__(self):
        self.items = []
    @property
    def total(self): ...
    @total.setter
    def total(self, value): ...
double = lambda x: x * 2
# Why it matters.
@mark.slow
def test_total():
    def helper(): ...
"#,
        expect![[r#"
            1 constant LIMIT [1-1]
            2 class Cart [2-9]
            3 field Cart.size [3-3]
            4 constructor Cart.__init__ [4-5]
            5 field Cart.items [5-5]
            7 property Cart.total~1 [6-7]
            9 property Cart.total~2 [8-9]
            10 function double [10-10]
            13 function test_total [11-14] (test)
            14 function test_total.helper [14-14]
        "#]],
    );
}

#[test]
fn receiver_type_survives_a_renamed_reexport() {
    check(
        r#"
//- shop/cart.py
class Cart:
    def total(self): ...
def load(): return Cart()
//- shop/__init__.py
from .cart import load as load_cart
//- app.py
from shop import load_cart
class Invoice:
    def total(self): ...
def pay(other):
    load_cart().total()
    other.total()
"#,
        expect![[r#"
            app.py:5 load_cart -> shop/cart.py load
            app.py:5 total -> shop/cart.py Cart.total
            app.py:6 total ?> (receiver has no type)
            shop/cart.py:3 Cart -> shop/cart.py Cart
        "#]],
    );
}

#[test]
fn each_use_sees_the_assignments_that_reach_it() {
    check(
        r#"
//- a.py
class A:
    def go(self): ...
class B:
    def go(self): ...
def run(flag):
    x = A()
    x.go()
    x = B()
    x.go()
    if flag:
        x = A()
        return
    x.go()
    while flag:
        x.go()
        x = A()
"#,
        expect![[r#"
            a.py:6 A -> a.py A
            a.py:7 go -> a.py A.go
            a.py:8 B -> a.py B
            a.py:9 go -> a.py B.go
            a.py:11 A -> a.py A
            a.py:13 go -> a.py B.go
            a.py:15 go ~> a.py B.go | a.py A.go
            a.py:16 A -> a.py A
        "#]],
    );
}

#[test]
fn annotations_carry_types_through_containers_and_tests() {
    check(
        r#"
//- a.py
import typing as t
class A:
    def go(self): ...
class B:
    def go(self): ...
async def fetch() -> "A": ...
async def run(all: t.Dict[str, t.Optional[A]], one: A | B):
    for _, a in all.items():
        a.go()
    (await fetch()).go()
    one.go()
    if isinstance(one, A):
        return
    one.go()
"#,
        expect![[r#"
            a.py:8 items external
            a.py:9 go -> a.py A.go
            a.py:10 fetch -> a.py fetch
            a.py:10 go -> a.py A.go
            a.py:11 go ~> a.py A.go | a.py B.go
            a.py:12 isinstance external
            a.py:14 go -> a.py B.go
        "#]],
    );
}

#[test]
fn overrides_are_possible_except_through_super() {
    check(
        r#"
//- a.py
class Base:
    def kind(self): ...
    def describe(self): self.kind()
class Mixin:
    def kind(self): ...
class Both(Mixin, Base): ...
class Sub(Base):
    def kind(self): super().kind()
Base().kind()
"#,
        expect![[r#"
            a.py:3 kind ~> a.py Base.kind | a.py Mixin.kind | a.py Sub.kind
            a.py:8 super external
            a.py:8 kind -> a.py Base.kind
            a.py:9 Base -> a.py Base
            a.py:9 kind -> a.py Base.kind
        "#]],
    );
}

#[test]
fn a_library_value_is_external_whatever_the_project_names() {
    check(
        r#"
//- a.py
import os.path
class Log:
    def __init__(self): self.lines = []
    def append(self, line): self.lines.append(line)
def join(): os.path.join("a")
"#,
        expect![[r#"
            a.py:4 append external
            a.py:5 join external
        "#]],
    );
}

#[test]
fn fixtures_type_the_parameters_of_tests() {
    check(
        r#"
//- pyproject.toml
[tool.setuptools.packages.find]
where = ["lib"]
//- lib/shop.py
class Cart:
    def total(self): ...
//- tests/conftest.py
import pytest, shop
@pytest.fixture
def cart():
    yield shop.Cart()
//- tests/test_cart.py
def test_total(cart):
    cart.total()
def helper(cart):
    cart.total()
"#,
        expect![[r#"
            tests/conftest.py:2 fixture external
            tests/conftest.py:4 Cart -> lib/shop.py Cart
            tests/test_cart.py:2 total -> lib/shop.py Cart.total
            tests/test_cart.py:4 total ?> (receiver has no type)
        "#]],
    );
}

#[test]
fn callbacks_constants_and_annotations_are_references() {
    check_references(
        r#"
//- a.py
LIMIT = 3
class Cart: ...
def key(x): ...
//- b.py
import a
def run(cart: "a.Cart", local):
    return sorted(local, key=a.key)[:a.LIMIT]
"#,
        expect![[r#"
            b.py:1 a -> a.py
            b.py:2 Cart -> a.py Cart
            b.py:3 key -> a.py key
            b.py:3 LIMIT -> a.py LIMIT
        "#]],
    );
}

#[test]
fn assigning_an_inherited_property_uses_it() {
    check_references(
        r#"
//- a.py
class A:
    @property
    def debug(self): ...
    @debug.setter
    def debug(self, value): ...
class B(A):
    def run(self): self.debug = 1
"#,
        expect![[r#"
            a.py:6 A -> a.py A
            a.py:7 debug -> a.py A.debug~1 | a.py A.debug~2
        "#]],
    );
}

#[test]
fn keywords_choose_among_overload_signatures() {
    check(
        r#"
//- a.py
from typing import overload
class Group:
    def add(self): ...
@overload
def group(name: str) -> int: ...
@overload
def group(**options) -> Group: ...
def group(name=None, **options): ...
group(chain=True).add()
"#,
        expect![[r#"
            a.py:4 overload external
            a.py:6 overload external
            a.py:9 group -> a.py group~3
            a.py:9 add -> a.py Group.add
        "#]],
    );
}
