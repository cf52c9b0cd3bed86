//! Vitest, Jest, Mocha or `node --test`, whichever the nearest `package.json` names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use girder_model::{DefKind, Definition};
use regex::Regex;
use serde_json::Value;

use crate::runner::{Checkout, FileTests, SelectedTest, TestCommand, path_argument};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Framework {
    Vitest,
    Jest,
    Mocha,
    Node,
}

const PACKAGES: [(&str, Framework); 3] =
    [("vitest", Framework::Vitest), ("jest", Framework::Jest), ("mocha", Framework::Mocha)];

/// What is filled in when a test runs: `${size}`, and in tables `%s` or `$size`.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)\$\{.*\}|%[sdifjoOp#$%]|\$[\w#][\w.]*|\\.*").expect("the pattern is valid"));

impl Framework {
    fn of_package(text: &str) -> Option<Self> {
        let package: Value = serde_json::from_str(text).ok()?;
        let script = package["scripts"]["test"].as_str().unwrap_or_default();
        let in_script = |word| script.split_whitespace().any(|part| part.rsplit('/').next() == Some(word));
        let installed = |name| ["devDependencies", "dependencies"].iter().any(|list| package[list].get(name).is_some());
        let scripted = PACKAGES.iter().chain(&[("--test", Self::Node)]).find(|(word, _)| in_script(word));
        scripted.or_else(|| PACKAGES.iter().find(|(name, _)| installed(*name))).map(|&(_, framework)| framework)
    }

    fn program(self) -> &'static [&'static str] {
        match self {
            Self::Vitest => &["npx", "vitest", "run"],
            Self::Jest => &["npx", "jest", "--runTestsByPath"],
            Self::Mocha => &["npx", "mocha"],
            Self::Node => &["node", "--test"],
        }
    }

    fn filter_flag(self) -> &'static str {
        match self {
            Self::Vitest | Self::Jest => "--testNamePattern",
            Self::Mocha => "--grep",
            Self::Node => "--test-name-pattern",
        }
    }

    /// A pattern for the name that this framework gives the last of `lineage`.
    fn pattern(self, lineage: &[&Definition]) -> String {
        // A subtest only runs with the test around it.
        let end = lineage.iter().position(|outer| outer.kind == DefKind::Test).map_or(lineage.len(), |at| at + 1);
        let lineage = &lineage[..end];
        if self == Self::Node {
            // Node 20 matches a test's own title, not those of its suites.
            return lineage.last().map(|test| title_pattern(&test.name)).unwrap_or_default();
        }
        // Whatever suite calls a helper function comes before the titles inside it.
        let helper = lineage.iter().rposition(|outer| !matches!(outer.kind, DefKind::Test | DefKind::Suite));
        let titles = lineage[helper.map_or(0, |at| at + 1)..].iter().map(|part| title_pattern(&part.name));
        // Versions of Vitest differ in what they put between titles.
        let separator = if self == Self::Vitest { "(?: >)? " } else { " " };
        format!("{}{}", if helper.is_some() { ".*" } else { "" }, titles.collect::<Vec<_>>().join(separator))
    }
}

fn title_pattern(title: &str) -> String {
    PLACEHOLDER.split(title).map(regex::escape).collect::<Vec<_>>().join(".*")
}

pub(super) fn commands(tests: &[SelectedTest], checkout: &Checkout) -> Vec<TestCommand> {
    // A filter applies to every file of a command, so only files with the same one can share it.
    let mut runs = BTreeMap::<_, Vec<String>>::new();
    for file in FileTests::group(tests) {
        let (folder, framework) = checkout
            .nearest(file.path, &["package.json"], Framework::of_package)
            .or_else(|| checkout.nearest(file.path, &["package.json"], |_| Some(Framework::Node)))
            .unwrap_or(("", Framework::Node));
        let filter = (!file.is_whole()).then(|| {
            let patterns: BTreeSet<_> =
                file.definitions.iter().map(|test| framework.pattern(&file.lineage(test))).collect();
            format!("{}=^(?:{})$", framework.filter_flag(), Vec::from_iter(patterns).join("|"))
        });
        runs.entry((folder, framework, filter)).or_default().push(path_argument(folder, file.path));
    }
    let commands = runs.into_iter().map(|((folder, framework, filter), files)| {
        TestCommand::new(folder, framework.program(), filter.into_iter().chain(files))
    });
    commands.collect()
}

#[cfg(test)]
mod tests {
    use super::title_pattern;
    use crate::runner::commands_for;

    const TESTS: &str = r#"describe("cart", () => { it("adds 1.5", () => {}); it("adds", () => {}); });"#;

    fn command(package: &str) -> String {
        commands_for(&[("package.json", package), ("a.test.ts", TESTS)], &[r#"a.test.ts::"cart"."adds 1.5""#]).concat()
    }

    #[test]
    fn each_framework_gets_its_own_filter() {
        assert_eq!(
            command(r#"{"devDependencies": {"vitest": "1"}}"#),
            r"$ npx vitest run --testNamePattern=^(?:cart(?: >)? adds 1\.5)$ a.test.ts"
        );
        assert_eq!(
            command(r#"{"devDependencies": {"jest": "1"}}"#),
            r"$ npx jest --runTestsByPath --testNamePattern=^(?:cart adds 1\.5)$ a.test.ts"
        );
        assert_eq!(command("{}"), r"$ node --test --test-name-pattern=^(?:adds 1\.5)$ a.test.ts");
    }

    #[test]
    fn the_test_script_outranks_dependencies() {
        assert_eq!(
            command(r#"{"scripts": {"test": "c8 mocha"}, "devDependencies": {"jest": "1"}}"#),
            r"$ npx mocha --grep=^(?:cart adds 1\.5)$ a.test.ts"
        );
    }

    #[test]
    fn whole_files_share_a_command_in_the_package_that_has_the_framework() {
        let files = [
            ("web/package.json", r#"{"devDependencies": {"vitest": "1"}}"#),
            ("web/ui/package.json", "{}"),
            ("web/ui/a.test.tsx", "test('a', () => {});"),
            ("web/ui/b.test.js", "test('b', () => {});"),
        ];
        assert_eq!(
            commands_for(&files, &[r#"web/ui/a.test.tsx::"a""#, r#"web/ui/b.test.js::"b""#]),
            ["web$ npx vitest run ui/a.test.tsx ui/b.test.js"]
        );
    }

    #[test]
    fn placeholders_match_anything_and_the_rest_matches_itself() {
        assert_eq!(title_pattern("adds ${a + b} (twice)"), r"adds .* \(twice\)");
        assert_eq!(title_pattern("%s + $item.size is 50%"), r".* \+ .* is 50%");
    }
}
