use std::fs;

use serde_json::json;

use crate::client::{Client, text};
use crate::project::{Project, assert_has};

const PAY: &str = "shop/pay.py";

fn pinned() -> Project {
    let project = Project::new();
    project
        .memory(&["ingest", "cents", "--title", "In cents", "--content", "Never floats.", "--pins", "charge"])
        .success();
    project
}

fn pin(project: &Project) -> String {
    project.memory(&["read", "cents", "--json"]).result()["pins"][0]["node"].as_str().unwrap().to_owned()
}

#[test]
fn orient_mentions_a_note_and_marks_it_once_its_code_has_changed() {
    let project = pinned();
    let orient = |node| project.run(&["orient", node]).success();
    assert_has(&orient("charge"), "note on charge: In cents (memory_read cents)\n");
    assert_has(&orient(PAY), "memory_read cents");
    assert!(!orient("greet").contains("cents"));

    project.replace(PAY, "    return cart.total() * 100", "    # Why.\n    return cart.total()*100");
    assert_eq!(project.problems(), [""; 0]);
    project.replace(PAY, "*100", "*1000");
    assert_has(&orient("charge"), "(memory_read cents; its code has changed since)");
    assert_has(&project.memory(&["read", "cents"]).success(), "charge has changed since");
    assert_eq!(project.problems(), ["cents pin_changed"]);
    project.ingest("cents", "Tenths of a cent now.").success();
    assert_eq!((project.problems().len(), &*pin(&project)), (0, "shop/pay.py::charge"));
}

#[test]
fn a_server_without_the_set_says_nothing_of_notes() {
    let project = pinned();
    let says = |flags: &[&str]| {
        let mut client = Client::initialized(&mut project.girder(&[&["mcp"], flags].concat()));
        let answer = client.request("tools/call", json!({"name": "orient", "arguments": {"nodes": ["charge"]}}));
        text(&answer, false).contains("In cents")
    };
    assert_eq!([says(&[]), says(&["--tools", "memory"])], [false, true]);
}

#[test]
fn a_pin_follows_a_rename_and_a_move_and_is_flagged_when_its_code_is_gone() {
    let project = pinned();
    project.replace(PAY, "def charge", "def bill");
    assert_has(&project.run(&["orient", "bill"]).success(), "note on bill: In cents (memory_read cents)");
    assert_eq!((project.problems().len(), &*pin(&project)), (0, "shop/pay.py::bill"));
    project.git(&["mv", PAY, "shop/billing.py"]);
    assert_eq!((project.problems().len(), &*pin(&project)), (0, "shop/billing.py::bill"));
    fs::remove_file(project.root.join("shop/billing.py")).unwrap();
    assert_eq!(project.problems(), ["cents pin_vanished"]);
    assert_has(&project.note_file("pages/cents.md"), "Never floats.");
}

#[test]
fn orient_finds_a_note_whose_code_has_moved_and_changed_since_the_last_upkeep() {
    let project = pinned();
    project.replace(PAY, "100", "1000");
    project.git(&["mv", PAY, "shop/billing.py"]);
    assert_has(&project.run(&["orient", "charge"]).success(), "(memory_read cents; its code has changed since)");
}

#[test]
fn a_pin_does_not_jump_to_a_definition_that_always_had_the_same_code() {
    let project = Project::new();
    project.write("shop/twins.py", "def one():\n    return 7\n\ndef other():\n    return 7\n");
    project.memory(&["ingest", "cents", "--content", "Seven.", "--pins", "one"]).success();
    project.write("shop/twins.py", "def other():\n    return 7\n");
    assert_eq!(project.problems(), ["cents pin_vanished"]);
}

#[test]
fn a_pin_that_is_written_by_hand_is_completed_and_one_that_names_nothing_is_refused() {
    let project = Project::new();
    project.write_by_hand("pages/cents.md", "\u{feff}---\r\n# mine\r\npins: [Cart.total]\r\n---\r\nText.\r\n");
    assert_eq!((project.problems().len(), &*pin(&project)), (0, "shop/cart.py::Cart.total"));
    let saved = project.note_file("pages/cents.md");
    assert!(saved.starts_with("\u{feff}---\r\n# mine\r\n") && saved.ends_with("\r\n---\r\nText.\r\n"), "{saved:?}");
    project.memory(&["ingest", "other", "--content", "Text.", "--pins", "no_such_name"]).failure(3);
    assert!(!project.notes().join("pages/other.md").exists());
}
