//! A bug in extraction or resolution costs one file.
//!
//! No text is known to cause a panic. But a new file reuses what is stored for one with the same content, so a stored
//! record that breaks its invariants stands in for a faulty extractor.

use girder_index::SkipReason;
use girder_model::{ExprId, Facts, Outline};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::project::{Project, id, names, refresh};

const TEXT: &str = "def f():\n    f()\n";

fn assert_costs_one_file<T: Serialize + DeserializeOwned>(table: &str, spoil: fn(&mut T), reason: SkipReason) {
    let project = Project::plain(&[("first.py", TEXT)]);
    let index = project.open();
    refresh(&index);
    let store = rusqlite::Connection::open(index.store_path()).unwrap();
    let blob: Vec<u8> = store.query_row(&format!("SELECT data FROM {table}"), [], |row| row.get(0)).unwrap();
    let mut record = postcard::from_bytes(&blob).unwrap();
    spoil(&mut record);
    let mut blob = postcard::to_stdvec(&record).unwrap();
    blob.extend((xxhash_rust::xxh3::xxh3_64(&blob) as u32).to_le_bytes());
    store.execute(&format!("UPDATE {table} SET data = ?"), [blob]).unwrap();

    project.write("copy.py", TEXT);
    project.write("other.py", "def g():\n    g()\n");
    let index = project.open();
    let snapshot = refresh(&index);
    let skipped: Vec<_> = snapshot.skipped().iter().map(|one| (one.path.as_str(), one.reason)).collect();
    assert_eq!(skipped, [("copy.py", reason)]);
    assert_eq!(names(&snapshot, "other.py"), ["g"]);
    assert_eq!(snapshot.links(id(&snapshot, "other.py")).unwrap().answers[0].targets.len(), 1);

    project.write("copy.py", "def mended(): ...\n");
    let snapshot = refresh(&index);
    assert!(snapshot.skipped().is_empty());
    assert_eq!(names(&snapshot, "copy.py"), ["mended"]);
}

#[test]
fn a_panic_in_extraction_costs_one_file() {
    let spoil = |outline: &mut Outline| (outline.definitions[0].line, outline.definitions[0].end_line) = (0, u32::MAX);
    assert_costs_one_file("outlines", spoil, SkipReason::ExtractionFailed);
}

#[test]
fn a_panic_in_resolution_costs_one_file() {
    let spoil = |facts: &mut Facts| facts.sites[0].expr = ExprId(9999);
    assert_costs_one_file("facts", spoil, SkipReason::ResolutionFailed);
}
