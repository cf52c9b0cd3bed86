use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use girder_tools::{Control, Session, envelope};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const SHOP: &str = r#"
//- pyproject.toml
[project]
name = "shop"
//- shop/__init__.py
//- shop/cart.py
TAX = 0.2


class Cart:
    """What a customer is about to buy."""

    def __init__(self, prices):
        self.prices = prices

    def total(self, discount):
        """The sum of the prices with tax."""
        return add_tax(sum(self.prices)) - discount


class GiftCart(Cart):
    def total(self, discount):
        return 0


def add_tax(amount):
    return amount * (1 + TAX)


def _forgotten():
    return None
//- shop/pay.py
import json

from shop.cart import Cart


def charge(cart: Cart):
    return json.dumps(cart.total(0))


def summarise(row):
    return row.total(1)


def receipt(number):
    return f"Receipt {number}"


def receipts(numbers):
    return map(receipt, numbers)
//- tests/test_pay.py
from shop.cart import Cart, add_tax
from shop.pay import charge, receipts


def test_charge():
    assert charge(Cart([1]))


def test_add_tax():
    assert add_tax(1) > 1


def test_receipts():
    assert list(receipts([1]))
"#;

/// A committed repository. Each `//- PATH` line of a fixture starts a file.
pub(crate) struct Project {
    pub(crate) session: Session,
    scratch: TempDir,
}

impl Project {
    pub(crate) fn new(fixture: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().join("my project");
        fs::create_dir(&root).unwrap();
        let project = Self { session: Session::open_in(&root, &scratch.path().join("home")).unwrap(), scratch };
        for file in fixture.split("//- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap();
            project.write(path.trim_end(), text);
        }
        project.git(&["init", "-q"]);
        project.commit();
        project
    }

    pub(crate) fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Change"]);
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.session.root().join(path)
    }

    /// The folder above the root.
    pub(crate) fn outside(&self) -> &Path {
        self.scratch.path()
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn replace(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(path)).unwrap();
        assert!(text.contains(old), "{path} has no {old:?}");
        self.write(path, &text.replace(old, new));
    }

    pub(crate) fn git(&self, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(self.session.root()).env("GIT_CONFIG_GLOBAL", self.outside().join("none"));
        assert!(git.status().unwrap().success());
    }

    /// The text of an answer, or an error's code and message.
    pub(crate) fn text(&self, tool: &str, params: Value) -> String {
        match self.session.call(tool, &params, &Control::default()) {
            Ok(reply) => reply.text() + "\n",
            Err(error) => format!("{}: {error}\n", error.code),
        }
    }

    pub(crate) fn json(&self, tool: &str, params: Value) -> Value {
        let mut envelope = envelope(tool, &self.session.call(tool, &params, &Control::default()));
        assert_eq!(envelope["ok"], true, "{envelope}");
        envelope["result"].take()
    }
}

/// One field of each row of a list.
pub(crate) fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap()).collect()
}
