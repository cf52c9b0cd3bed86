use super::Suite;

const SHOP: &str = r#"
//- shop.cjs
exports.ran = function ran(mark) { require("node:fs").appendFileSync(process.env.RAN, mark + "\n"); };
exports.chosen = function chosen(mark) { exports.ran(mark); };
"#;

const TITLES: &str = r#"
describe("cart", () => {
  it("adds", () => chosen("adds"));
  it("adds two", () => ran("adds two"));
  it("it's \"1.5\" (a|b) [c] $5 - 100%s*", () => chosen("marks"));
  it("it's \"105\" (a|b) [c] $5 - 100%s*", () => ran("other marks"));
  it("café `ls` $(ls) 🛒", () => chosen("café"));
  it("tab\there", () => chosen("escape"));
  for (const size of [1, 2]) it(`size ${size} fits`, () => chosen(`size ${size}`));
});
describe("till", () => {
  it("opens", () => ran("till opens"));
});
"#;
const CHOSEN: [&str; 6] = ["adds", "café", "escape", "marks", "size 1", "size 2"];

const SUITES: &str = r#"
const name = "named";
const group = (title, body) => describe(title, body);
describe("a", () => { it("same", () => chosen("a same")); });
describe("b", () => { it("same", () => ran("b same")); });
describe(name, () => { it("by a variable", () => chosen("variable")); });
group("wrapped", () => { it("inside", () => chosen("wrapped")); });
"#;

fn files(head: &str, files: &[(&str, &str)]) -> String {
    files.iter().fold(SHOP.to_owned(), |all, (path, text)| format!("{all}//- {path}\n{head}\n{text}\n"))
}

const VITEST: &str = "import { describe, it } from 'vitest';\nimport { chosen, ran } from './shop.cjs';";
const REQUIRE: &str = "const { chosen, ran } = require('./shop.cjs');";

#[test]
fn vitest_runs_the_chosen_titles_with_no_package_json() {
    let tables = r#"
it.each([[1, "x"], [2, "y"]])("row %i is %s", (n) => chosen(`row ${n}`));
it.each([{ n: 3 }])("object $n", ({ n }) => chosen(`row ${n}`));
it("rows", () => ran("rows"));
describe.each(["x"])("table %s", () => { it("in", () => chosen("table")); it("out", () => ran("out")); });
"#;
    let suite = Suite::new(&files(
        VITEST,
        &[("it's [a].test.ts", TITLES), ("suites.test.ts", SUITES), ("tables.test.ts", tables)],
    ));
    let mut expected = [&CHOSEN[..], &["a same", "variable", "wrapped", "row 1", "row 2", "row 3", "table"]].concat();
    expected.sort_unstable();
    suite.check(&["chosen"], &expected);
}

#[test]
fn vitest_runs_no_file_or_title_that_only_resembles_a_chosen_one() {
    let suite = Suite::new(&files(
        VITEST,
        &[
            ("a.test.ts", "it('one', () => chosen('a one')); it('two', () => ran('a two'));"),
            ("b.test.ts", "it('one', () => ran('b one')); it('two', () => chosen('b two'));"),
            ("c.test.ts", "it('three', () => chosen('c three')); it('four', () => ran('c four'));"),
            ("[id] data.test.ts", "it('one', () => ran('data one'));"),
            ("a.test.tsx", "it('one', () => ran('tsx one'));"),
        ],
    ));
    assert_eq!(suite.commands(&["chosen"]).len(), 2);
    suite.check(&["chosen"], &["a one", "b two", "c three"]);
}

#[test]
fn a_test_in_a_shared_function_runs_in_the_files_that_call_it() {
    let shared = "export function behaves(name) { it('saves', () => chosen(name)); it('loads', () => ran(name)); }";
    let caller = "import { behaves } from './spec-shared'; describe('disk', () => { behaves('disk'); });";
    Suite::new(
        &files(VITEST, &[("spec-shared.ts", shared), ("disk.test.ts", caller)]).replace("spec-shared", "store-spec"),
    )
    .check(&["store-spec.ts::behaves.\"saves\""], &["disk"]);
}

#[test]
fn jest_and_mocha_run_the_chosen_titles() {
    for runner in ["jest", "mocha"] {
        let package = format!("//- package.json\n{{\"devDependencies\": {{\"{runner}\": \"*\"}}}}\n");
        let suite = Suite::new(&(files(REQUIRE, &[("it's a.test.js", &[TITLES, SUITES].concat())]) + &package));
        suite.check(&["chosen"], &[&["a same"], &CHOSEN[..], &["variable", "wrapped"]].concat());
    }
}

#[test]
fn node_runs_the_chosen_titles() {
    let head = format!("const {{ describe, it }} = require('node:test');\n{REQUIRE}");
    Suite::new(&files(&head, &[("it's a.test.js", TITLES)])).check(&["chosen"], &CHOSEN);
}

#[test]
fn an_unknown_runner_is_left_to_the_test_script_or_named() {
    let tests = files(REQUIRE, &[("a.test.js", "it('adds', () => chosen(''));")]);
    let package = "//- package.json\n{\"scripts\": {\"test\": \"jasmine\"}}\n";
    assert_eq!(Suite::new(&(tests.clone() + package)).commands(&["chosen"]), ["npm test"]);
    let suite = Suite::new(&tests);
    assert_eq!(suite.commands(&["chosen"]), ["# no test runner is known for a.test.js"]);
    let error = suite.girder(&["tests", "chosen", "--run"]).failure(4);
    assert_eq!(error, "error: some tests did not run: no test runner is known for a.test.js\n");
}
