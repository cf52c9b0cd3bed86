use std::collections::{BTreeSet, HashMap};
use std::fs;

use expect_test::expect;
use girder_tools::{Control, Drawing};
use protobuf::Message;
use scip::types::{Document, Index, Occurrence, SymbolRole};
use serde_json::{Value, json};

use crate::project::{Project, SHOP};

fn calls(project: &Project) -> Vec<Value> {
    let mut out = Vec::new();
    project.session.export_calls(&mut out, &Control::default()).unwrap();
    String::from_utf8(out).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn an_exported_index_reads_back_to_the_same_edges() {
    let project =
        Project::new(&format!("{SHOP}//- é b.ts\nconst é = () => 1;\n/* é */ é();\ntest('a.b', () => é());\n"));
    let index = Index::parse_from_bytes(&project.session.export_scip(&Control::default()).unwrap().0).unwrap();
    let all = || index.documents.iter().flat_map(|it| it.occurrences.iter().map(move |one| (&*it.relative_path, one)));
    let is_definition = |it: &(&str, &Occurrence)| it.1.symbol_roles & SymbolRole::Definition as i32 != 0;
    let place = |(file, it): (&str, &Occurrence)| format!("{file}:{}", it.range[0] + 1);
    let defined: HashMap<_, _> = all().filter(is_definition).map(|it| (&it.1.symbol, place(it))).collect();
    assert_eq!(defined.len(), all().filter(is_definition).count());
    assert!(defined.keys().all(|symbol| scip::symbol::parse_symbol(symbol).is_ok()));

    let written = |(file, it): (&str, &Occurrence)| {
        project.read(file).lines().nth(it.range[0] as usize).unwrap()[it.range[1] as usize..it.range[2] as usize]
            .to_owned()
    };
    let mut edges = BTreeSet::new();
    for it in all().filter(|it| !is_definition(it)) {
        let symbols = index.documents.iter().flat_map(|document| &document.symbols);
        let overrides =
            symbols.filter(|other| other.relationships.iter().any(|to| to.symbol == it.1.symbol && to.is_reference));
        let targets = [&it.1.symbol].into_iter().chain(overrides.map(|other| &other.symbol));
        edges.extend(targets.map(|symbol| format!("{} {} {}", place(it), written(it), defined[symbol])));
    }
    let mut expected = BTreeSet::new();
    for call in calls(&project).iter().filter(|call| call["certainty"] != "unknown") {
        let edge =
            |to: &Value| format!("{}:{} {} {}:{}", call["file"], call["line"], call["name"], to["file"], to["line"]);
        expected.extend(call["targets"].as_array().unwrap().iter().map(|to| edge(to).replace('"', "")));
    }
    assert!(expected.len() == 10 && expected.is_subset(&edges), "{expected:#?} {edges:#?}");
    assert!(!edges.iter().any(|edge| edge.starts_with("shop/pay.py:11")), "a guess is no edge");
}

const UNTYPED: &str = "//- a.js\nexport class A { run() {} }\nexport class B { run() {} stop() {} }\nexport class C extends B { stop() {} }\n\
    //- b.js\nexport function f(x, y) { '😀'; x.run(); x.stop(); y.run(); }\n";

/// What a compiler would say, with columns in UTF-16 units.
fn compiled(project: &Project) {
    let occurrence = |range: [i32; 3], symbol: &str, symbol_roles| Occurrence {
        range: range.into(),
        symbol: format!("scip-typescript npm {symbol}"),
        symbol_roles,
        ..Occurrence::default()
    };
    let document =
        |path: &str, occurrences| Document { relative_path: path.into(), occurrences, ..Document::default() };
    let (run, stop) = ("shop 1 `a.js`/B#run().", "shop 1 `a.js`/B#stop().");
    let documents = vec![
        document("a.js", vec![occurrence([1, 17, 20], run, 1), occurrence([1, 26, 30], stop, 1)]),
        document(
            "b.js",
            vec![
                occurrence([0, 34, 37], run, 0),
                occurrence([0, 43, 47], stop, 0),
                occurrence([0, 53, 56], "other 1 X#run().", 0),
            ],
        ),
    ];
    fs::write(project.outside().join("index.scip"), Index { documents, ..Index::default() }.write_to_bytes().unwrap())
        .unwrap();
}

fn import(project: &Project) -> String {
    let imported = project.session.import_scip(&project.outside().join("index.scip"), None, &Control::default());
    imported.map_or_else(|error| error.message, |reply| reply.text())
}

fn certainties(project: &Project) -> String {
    let calls = calls(project);
    calls
        .iter()
        .map(|call| format!("{} {}", call["certainty"].as_str().unwrap(), call["targets"].as_array().unwrap().len()))
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn an_imported_index_settles_sites_while_their_files_match() {
    let project = Project::new(UNTYPED);
    let (open, settled) = ("unknown 2, unknown 2, unknown 2", "must 1, may 2, external 0");
    let status = || project.session.status(&Control::default()).unwrap().json()["scip"].clone();
    assert_eq!((&*certainties(&project), status()), (open, Value::Null));
    compiled(&project);
    assert_eq!(import(&project), "settled 3 of 3 open sites in 2 files");
    assert_eq!((&*certainties(&project), status()), (settled, json!({"settled": 3, "imported": 3})));
    let callers = |node| project.json("ask_codebase", json!({"relation": "callers", "node": node}))["total"].clone();
    assert_eq!((callers("B.run"), callers("A.run"), callers("C.stop")), (1.into(), 0.into(), 1.into()));

    project.replace("a.js", "class A", "class Z");
    assert_eq!((&*certainties(&project), &status()["settled"]), ("unknown 2, unknown 2, external 0", &1.into()));
    project.replace("a.js", "class Z", "class A");
    project.write("c.js", "import { B } from './a.js';\nclass D extends B { stop() {} }\n");
    assert_eq!(certainties(&project), "must 1, unknown 3, external 0");
    project.write("c.js", "");
    assert_eq!(certainties(&project), settled);
    project.session.forget_scip().unwrap();
    assert_eq!(certainties(&project), open);
}

#[test]
fn a_file_that_changed_before_the_import_is_left_out() {
    let project = Project::new(UNTYPED);
    compiled(&project);
    project.replace("b.js", "f(x", "ff(x");
    expect![[r#"
        settled 0 of 0 open sites in 1 file
        changed since the index was made, and left out: b.js"#]]
    .assert_eq(&import(&project));
    fs::write(project.outside().join("index.scip"), "not an index").unwrap();
    assert!(import(&project).contains("is not a SCIP index"));
}

#[test]
fn drawings_show_neighbours_and_keep_names_as_text() {
    let project = Project::new(&format!("{SHOP}//- a.test.js\nfunction f() {{}}\ntest('<b>\\\\\"]', () => f());\n"));
    let draw = |node, format| project.session.draw(node, format, 1, 25, &Control::default()).unwrap();
    let all = [
        draw("Cart.total", Drawing::Dot),
        draw("shop/pay.py", Drawing::Mermaid),
        draw("f", Drawing::Dot),
        draw("f", Drawing::Mermaid),
    ];
    expect![[r##"
        digraph girder {
          rankdir=LR;
          node [shape=box];
          n0 [label="Cart.total\nshop/cart.py", penwidth=3];
          n1 [label="charge\nshop/pay.py"];
          n2 [label="summarise\nshop/pay.py"];
          n3 [label="add_tax\nshop/cart.py"];
          n4 [label="GiftCart.total\nshop/cart.py"];
          n0 -> n3 [label="calls", style=solid];
          n1 -> n0 [label="calls (may)", style=dashed];
          n2 -> n0 [label="calls (unknown)", style=dotted];
          n4 -> n0 [label="implements", style=solid];
        }
        flowchart LR
          n0["shop/pay.py"]
          n1["tests/test_pay.py"]
          n2["shop/cart.py"]
          n0 -->|"imports"| n2
          n1 -->|"imports"| n0
          style n0 stroke-width:3px
        digraph girder {
          rankdir=LR;
          node [shape=box];
          n0 [label="f\na.test.js", penwidth=3];
          n1 [label="\"<b>\\\"]\"\na.test.js"];
          n1 -> n0 [label="calls", style=solid];
        }
        flowchart LR
          n0["f<br>a.test.js"]
          n1["#34;#60;b#62;#92;#34;#93;#34;<br>a.test.js"]
          n1 -->|"calls"| n0
          style n0 stroke-width:3px
    "##]]
    .assert_eq(&all.concat());
}
