//! `go test`, one command for each package.

use std::collections::{BTreeMap, BTreeSet};

use girder_model::{DefKind, Definition};

use crate::paths;
use crate::runner::{Checkout, SelectedTest, TestCommand, below};

pub(super) fn commands(tests: &[SelectedTest], checkout: &Checkout) -> Vec<TestCommand> {
    let mut packages = BTreeMap::<_, Vec<&Definition>>::new();
    for test in tests {
        let module = checkout.nearest(test.path, &["go.mod"], |_| Some(())).map_or("", |(folder, ())| folder);
        packages.entry((module, below(module, paths::parent(test.path)))).or_default().push(test.definition);
    }
    let commands = packages.into_iter().map(|((module, package), tests)| {
        let package = if package.is_empty() { ".".to_owned() } else { format!("./{package}") };
        TestCommand::new(module, &["go", "test", &package], filters(&tests))
    });
    commands.collect()
}

fn filters(tests: &[&Definition]) -> Vec<String> {
    let (benchmarks, names): (BTreeSet<_>, BTreeSet<_>) =
        tests.iter().map(|test| test.name.as_str()).partition(|name| name.starts_with("Benchmark"));
    let any_of = |names: BTreeSet<&str>| format!("^({})$", Vec::from_iter(names).join("|"));
    let mut filters = Vec::new();
    // A suite's method runs inside some test function, and nothing here says which.
    if tests.iter().all(|test| test.kind != DefKind::Method) {
        filters.extend(["-run".to_owned(), any_of(names)]);
    }
    if !benchmarks.is_empty() {
        filters.extend(["-bench".to_owned(), any_of(benchmarks), "-benchtime=1x".to_owned()]);
    }
    filters
}

#[cfg(test)]
mod tests {
    use crate::runner::commands_for;

    const TESTS: &str = "package p
func TestA(t *testing.T) {}
func TestAB(t *testing.T) {}
func BenchmarkA(b *testing.B) {}
func (s *Suite) TestC() {}
";

    #[test]
    fn a_package_is_named_from_its_own_module() {
        let files = [("go.mod", ""), ("a_test.go", TESTS), ("tools/go.mod", ""), ("tools/p/a_test.go", TESTS)];
        assert_eq!(
            commands_for(&files, &["a_test.go::TestAB", "a_test.go::TestA", "tools/p/a_test.go::TestA"]),
            ["$ go test . -run ^(TestA|TestAB)$", "tools$ go test ./p -run ^(TestA)$"]
        );
    }

    #[test]
    fn a_benchmark_runs_once() {
        assert_eq!(
            commands_for(&[("a_test.go", TESTS)], &["a_test.go::BenchmarkA"]),
            ["$ go test . -run ^()$ -bench ^(BenchmarkA)$ -benchtime=1x"]
        );
    }

    #[test]
    fn a_method_of_a_suite_runs_the_package() {
        assert_eq!(commands_for(&[("p/a_test.go", TESTS)], &["p/a_test.go::Suite.TestC"]), ["$ go test ./p"]);
    }
}
