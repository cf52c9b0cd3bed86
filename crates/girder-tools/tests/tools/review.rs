//! `review_changes` on refactorings, and on what they leave behind.

use expect_test::expect;
use serde_json::json;

use crate::project::{Project, SHOP};

fn review(project: &Project) -> String {
    project.text("review_changes", json!({}))
}

fn full(project: &Project) -> String {
    project.text("review_changes", json!({"full": true}))
}

#[test]
fn a_renamed_type_is_one_row_wherever_its_methods_are() {
    let project = Project::new(
        "
//- a.go
package a
type Cart struct { n int }
func (c *Cart) Total() int { return c.n }
func (c *Cart) Clear() { c.n = 0 }
//- a.py
class Cart:
    def total(self): return 1
    def copy(self): return Cart()
//- src/lib.rs
struct Cart { n: u8 }
impl Cart { fn total(&self) -> u8 { self.n } }
impl Clone for Cart { fn clone(&self) -> Cart { Cart { n: self.n } } }
//- A.java
class Cart { Cart() {} int total() { return 1; } }
",
    );
    ["a.go", "a.py", "src/lib.rs", "A.java"].iter().for_each(|path| project.replace(path, "Cart", "Basket"));
    expect![[r#"
        since HEAD: 4 renamed
        A.java
          1 renamed Basket, was Cart, with 2 members
        a.go
          2 renamed Basket, was Cart, with 3 members
        a.py
          1 renamed Basket, was Cart, with 2 members
        src/lib.rs
          1 renamed Basket, was Cart, with 3 members
    "#]]
    .assert_eq(&review(&project));
}

#[test]
fn values_and_types_that_are_gone_are_found_and_comments_and_namesakes_are_not() {
    let project = Project::new(
        "
//- limits.py
LIMIT = 1
class Shape: ...
def near(): return LIMIT
//- uses.py
import limits as rules
from limits import Shape
def area(shape: Shape): return rules.LIMIT
//- decoy.py
# LIMIT
def own(LIMIT): return LIMIT, 'Shape'
//- go.mod
module m
//- a/a.go
package a
const Limit = 1
//- a/near.go
package a
// Limit
var x = Limit
//- b/b.go
package b
import \"m/a\"
var y = a.Limit
",
    );
    project.replace("limits.py", "LIMIT = 1\nclass Shape: ...\n", "");
    project.replace("a/a.go", "const Limit = 1\n", "");
    expect![[r#"
        since HEAD: 3 removed
        may break:
        a/a.go
          2 removed Limit
            old name still at:
              a/near.go:3 var x = Limit
              b/b.go:3 var y = a.Limit
        limits.py
          1 removed LIMIT
            old name still at:
              limits.py:1 def near(): return LIMIT
              uses.py:3 def area(shape: Shape): return rules.LIMIT
          2 removed Shape
            old name still at:
              uses.py:2 from limits import Shape
              uses.py:3 def area(shape: Shape): return rules.LIMIT
    "#]]
    .assert_eq(&review(&project));
}

#[test]
fn calls_that_no_longer_fit_are_listed_and_mended_ones_are_not() {
    let project = Project::new(SHOP);
    project.replace("shop/cart.py", "discount):\n        \"", "discount, coupon):\n        \"");
    project.replace("shop/cart.py", "self, prices)", "self, prices, owner)");
    project.replace("shop/cart.py", "def add_tax(amount)", "def add_tax(amount, rate=0)");
    project.replace("shop/cart.py", "return None", "return 1");
    expect![[r#"
        since HEAD: 1 modified, 3 signature
        may break:
        shop/cart.py
          7 signature Cart.__init__
            - def __init__(self, prices)
            + def __init__(self, prices, owner)
            no longer fits:
              tests/test_pay.py:6 assert charge(Cart([1]))
          10 signature Cart.total
            - def total(self, discount)
            + def total(self, discount, coupon)
            may no longer fit:
              shop/cart.py:16(may) def total(self, discount):
              shop/pay.py:7(may) return json.dumps(cart.total(0))
              and shop/pay.py:11(unknown)
        the rest:
        shop/cart.py
          20 signature add_tax
            - def add_tax(amount)
            + def add_tax(amount, rate=0)
            used at shop/cart.py:12 tests/test_pay.py:1,10
          24 modified _forgotten, no test reaches it
        other code that depends on this: 3 possible, in shop/pay.py, shop/cart.py
    "#]]
    .assert_eq(&full(&project));
    project.replace("tests/test_pay.py", "Cart([1])", "Cart([1], None)");
    assert!(!full(&project).contains("charge(Cart("));
}

#[test]
fn a_parameter_s_new_type_matters_and_its_new_name_does_not() {
    let project =
        Project::new("//- A.java\nclass A {\n void f(int a) {}\n void g(int a) {}\n void h() { f(1);\n g(2); }\n}\n");
    project.replace("A.java", "f(int a)", "f(int b)");
    project.replace("A.java", "g(int a)", "g(long a)");
    expect![[r#"
        since HEAD: 2 signature
        may break:
        A.java
          3 signature A.g, no test reaches it
            - void g(int a)
            + void g(long a)
            may no longer fit:
              A.java:5(may) g(2); }
        the rest:
        A.java
          2 signature A.f, no test reaches it
            - void f(int a)
            + void f(int b)
            used at A.java:4
        other code that depends on this: 1 certain, in A.java
    "#]]
    .assert_eq(&full(&project));
}

#[test]
fn a_move_need_not_be_staged_or_exact() {
    let project = Project::new(SHOP);
    std::fs::rename(project.path("shop/pay.py"), project.path("shop/l'été payé.py")).unwrap();
    let body = "def add_tax(amount):\n    rounded = round(amount, 2)\n    print(rounded, amount, TAX)\n    return amount * (1 + TAX)\n";
    project.replace("shop/cart.py", "def add_tax(amount):\n    return amount * (1 + TAX)\n", body);
    project.git(&["add", "shop/cart.py"]);
    project.git(&["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Next"]);
    project.replace("shop/cart.py", body, "from shop.tax import add_tax\n");
    project.write("shop/tax.py", &body.replace(", 2)", ", 3)"));
    expect![[r#"
        since HEAD: 1 added, 1 modified, 2 moved
        may break:
        shop/l'été payé.py
          moved file, was in shop/pay.py, with 4 members
            old name still at:
              tests/test_pay.py:2 from shop.pay import charge, receipts
              tests/test_pay.py:6 assert charge(Cart([1]))
              tests/test_pay.py:14 assert list(receipts([1]))
        the rest:
        shop/cart.py
          modified imports
        shop/tax.py
          added file
          1 moved add_tax, was in shop/cart.py, and edited
    "#]]
    .assert_eq(&review(&project));
}

#[test]
fn the_order_of_fields_and_of_counted_constants_is_a_change() {
    let project = Project::new("//- a.rs\nenum E { A, B }\n//- a.go\npackage a\nconst (\nX = iota\nY\n)\n");
    project.replace("a.rs", "A, B", "B, A");
    project.replace("a.go", "Y", "W\nY");
    expect![[r#"
        since HEAD: 1 added, 2 modified
        a.go
          4 added W
          5 modified Y
        a.rs
          1 modified E
    "#]]
    .assert_eq(&review(&project));
}

#[test]
fn a_range_in_the_past_is_compared_as_it_was() {
    let project = Project::new(SHOP);
    project.replace("shop/pay.py", "charge(cart: Cart)", "charge(cart)");
    project.commit();
    project.git(&["rm", "-q", "shop/pay.py"]);
    project.commit();
    expect![[r#"
        since HEAD~2..HEAD~1: 1 signature
        shop/pay.py
          6 signature charge
            - def charge(cart: Cart)
            + def charge(cart)
        the range does not end at HEAD: lines are those of its end, and uses and tests were not looked for
    "#]]
    .assert_eq(&project.text("review_changes", json!({"since": "HEAD~2..HEAD~1", "full": true})));
}

#[test]
fn line_endings_that_git_converts_are_no_change() {
    let project = Project::new("//- a.py\nA = '''a\nb'''\nB = 1\n");
    project.git(&["config", "core.autocrlf", "true"]);
    project.write("a.py", "A = '''a\r\nb'''\r\nB = 2\r\n");
    expect![[r#"
        since HEAD: 1 modified
        a.py
          3 modified B
    "#]]
    .assert_eq(&review(&project));
}
