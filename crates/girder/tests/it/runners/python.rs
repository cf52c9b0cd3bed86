use super::Suite;

const SHOP: &str = r#"
//- shop.py
import os
def ran(mark):
    with open(os.environ["RAN"], "a") as file: print(mark, file=file)
def chosen(mark): ran(mark)
"#;

fn suite(files: &str) -> Suite {
    Suite::new(&[SHOP, files].concat())
}

#[test]
fn pytest_runs_the_chosen_functions_with_all_their_parameters() {
    let suite = suite(
        r#"
//- tests/it's a "folder"/test_cart.py
import pytest
from shop import chosen, ran
def test_add(): chosen("add")
def test_add_two(): ran("add two")
def test_café(): chosen("café")
@pytest.mark.parametrize("text", ["a b", "[x]::'y'"])
def test_rows(text): chosen(text)
class TestCart:
    def test_add(self): ran("Cart.add")
    class TestEmpty:
        def test_add(self): chosen("Empty.add")
//- -x/test_pay.py
from shop import chosen, ran
def test_add(): ran("pay add")
def test_pay(): chosen("pay")
//- tests/test_optional.py
import pytest
from shop import chosen, ran
pytest.importorskip("no_such_module")
def test_a(): chosen("optional")
def test_b(): ran("optional")
"#,
    );
    suite.check(&["chosen"], &["Empty.add", "[x]::'y'", "a b", "add", "café", "pay"]);
}

#[test]
fn an_inherited_test_runs_under_each_class_that_collects_it() {
    let suite = suite(
        r#"
//- pytest.ini
//- base.py
from shop import chosen, ran
class Mixin:
    def test_shared(self): chosen(type(self).__name__)
    def test_other(self): ran("other")
class Forgotten:
    def test_never(self): chosen("never")
//- test_stores.py
import unittest
from base import Mixin
from shop import ran
class TestDisk(Mixin): pass
class TestSsd(TestDisk): pass
class Memory(Mixin, unittest.TestCase): pass
class Helper(Mixin): pass
class TestOwn(Mixin):
    def test_shared(self): ran("own")
class TestOff(Mixin):
    __test__ = False
class TestBuilt(Mixin):
    def __init__(self): pass
"#,
    );
    suite.check(&["Mixin.test_shared"], &["Memory", "TestDisk", "TestSsd"]);
    assert_eq!(suite.girder(&["tests", "--quiet", "chosen"]).success(), "base.py::Mixin.test_shared\n");
}

#[test]
fn pytests_settings_decide_what_a_test_is() {
    let files = r#"
//- checks/spec_cart.py
from shop import ran
def should_add(): ran("add")
def test_old(): ran("old")
class CartSpec:
    def should_empty(self): ran("empty")
class TestCart:
    def should_not(self): ran("not")
//- checks/test_usual.py
from shop import ran
def should_skip(): ran("usual")
//- scripts/spec_outside.py
from shop import ran
def should_stay_out(): ran("outside")
"#;
    let ini = "# Ours.\r\npython_files =\r\n  spec_*.py\r\n  b.py\r\npython_classes = *Spec\r\npython_functions = should\r\ntestpaths = checks\r\n";
    let toml = "python_files = 'spec_*.py b.py'\npython_classes = ['*Spec']\npython_functions = ['should']\ntestpaths = ['./checks/']\n";
    for settings in [
        format!("//- setup.cfg\n[tool:pytest]\n{ini}"),
        format!("//- tox.ini\n[pytest]\n{ini}"),
        format!("//- pyproject.toml\n[tool.pytest.ini_options]\n{toml}"),
    ] {
        let suite = suite(&[files, &settings].concat());
        let listed = suite.girder(&["tests", "--quiet", "ran"]).success();
        assert_eq!(listed, "checks/spec_cart.py::should_add\nchecks/spec_cart.py::CartSpec.should_empty\n");
        assert_eq!(suite.shell("python3 -m pytest"), ["add", "empty"]);
        suite.check(&["should_empty"], &["empty"]);
    }
}

const CASES: &str = r#"
from shop import chosen, ran
class Cart(TestCase):
    def test_add(self): chosen("add")
    def test_add_two(self): ran("add two")
class GiftCart(Cart):
    def test_add_two(self): ran("gift")
"#;

#[test]
fn a_project_with_no_sign_of_pytest_gets_unittest() {
    let suite = suite(&format!(
        "//- pkg/__init__.py\n//- pkg/testcart.py\nfrom unittest import TestCase{CASES}\
         //- tests/beside.py\n//- tests/test_cart.py\nimport beside\nfrom unittest import TestCase{CASES}"
    ));
    assert!(suite.commands(&["chosen"]).iter().all(|line| line.starts_with("python3 -m unittest ")));
    suite.check(&["chosen"], &["add"; 4]);
}

#[test]
fn a_django_project_gets_its_own_runner() {
    let suite = suite(&format!(
        r#"
//- manage.py
from django.conf import settings
from django.core.management import execute_from_command_line
settings.configure()
execute_from_command_line()
//- cart/__init__.py
//- cart/tests.py
from django.test import SimpleTestCase as TestCase{CASES}"#
    ));
    assert!(suite.commands(&["chosen"])[0].starts_with("python3 manage.py test "));
    suite.check(&["chosen"], &["add"; 2]);
}

#[test]
fn names_that_overflow_a_command_are_spread_over_several() {
    let padding = "x".repeat(300);
    let tests: String = (0..480).map(|n| format!("def test_{padding}_{n}():\n    chosen('long')\n\n\n")).collect();
    let suite = suite(&format!("//- test_many.py\nfrom shop import *\ndef test_other(): ran('other')\n{tests}"));
    suite.check(&["chosen"], &["long"; 480]);
}
