//! pytest, which also runs `unittest` classes.
//!
//! Known gap: a test that other classes inherit is named only under the class that defines it.

use std::collections::{BTreeMap, BTreeSet};

use crate::runner::{Checkout, FileTests, SelectedTest, TestCommand, path_argument};

const PROJECT_FILES: &[&str] = &["pyproject.toml", "setup.cfg"];

pub(super) fn commands(tests: &[SelectedTest], checkout: &Checkout) -> Vec<TestCommand> {
    let mut projects = BTreeMap::<&str, BTreeSet<String>>::new();
    for file in FileTests::group(tests) {
        let folder = checkout.nearest(file.path, PROJECT_FILES, |_| Some(())).map_or("", |(folder, ())| folder);
        let path = path_argument(folder, file.path);
        let node_ids = projects.entry(folder).or_default();
        if file.is_whole() {
            node_ids.insert(path);
            continue;
        }
        node_ids.extend(
            file.definitions
                .iter()
                .map(|test| file.lineage(test).iter().fold(path.clone(), |id, part| id + "::" + &part.name)),
        );
    }
    // Unlike bare `pytest`, this puts the project's folder on the import path.
    projects.into_iter().map(|(folder, ids)| TestCommand::new(folder, &["python", "-m", "pytest"], ids)).collect()
}

#[cfg(test)]
mod tests {
    use crate::runner::commands_for;

    const TESTS: &str = "def test_a(): ...\ndef test_ab(): ...\nclass TestCart:\n    def test_a(self): ...\n";

    #[test]
    fn node_ids_start_from_the_nearest_project() {
        let files = [("api/pyproject.toml", ""), ("api/tests/test_x.py", TESTS), ("test_y.py", TESTS)];
        let chosen = ["api/tests/test_x.py::TestCart.test_a", "api/tests/test_x.py::test_a", "test_y.py::test_ab"];
        assert_eq!(
            commands_for(&files, &chosen),
            [
                "$ python -m pytest test_y.py::test_ab",
                "api$ python -m pytest tests/test_x.py::TestCart::test_a tests/test_x.py::test_a",
            ]
        );
    }

    #[test]
    fn a_whole_file_is_its_path_and_never_an_option() {
        let files = [("-p/test_x.py", "def test_a(): ...\ndef helper(): ...\n")];
        assert_eq!(commands_for(&files, &["-p/test_x.py::test_a"]), ["$ python -m pytest ./-p/test_x.py"]);
    }
}
