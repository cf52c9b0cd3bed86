//! A bug fails one call.

use std::io::{self, Write};

use girder_tools::Control;
use serde_json::json;

use crate::project::{Project, SHOP, column};

struct Panicking;

impl Write for Panicking {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        panic!("out of ink")
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_panic_fails_its_call_and_the_next_one_is_answered() {
    let project = Project::new(SHOP);
    let error = project.session.export_calls(&mut Panicking, &Control::default()).unwrap_err();
    assert_eq!(format!("{}: {error}", error.code), "internal: a bug in Girder failed this call: out of ink");
    project.write("shop/new.py", "def refund(): ...\n");
    let found = project.json("find_definition", json!({"name": "refund"}));
    assert_eq!(column(&found["definitions"], "node"), ["shop/new.py::refund"]);
}
