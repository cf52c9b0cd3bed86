use crate::project::{Project, assert_has};

#[test]
fn extract_reports_in_json_and_fails_with_a_status() {
    let project = Project::new();
    let (root, db) = (project.root.to_str().unwrap(), project.beside("out/graph.db"));
    let extract =
        |words: &[&str]| project.run(&[&["extract"], words, &["--root", root, "--db", db.to_str().unwrap()]].concat());
    assert_has(&extract(&["info"]).failure(3), "there is no database");
    assert_eq!(extract(&["scan", "--json"]).result()["status"], "changed");
    assert_eq!(
        extract(&["update", "--file", &format!("{root}/shop/pay.py"), "--json"]).result()["status"],
        "unchanged"
    );
    assert_has(&extract(&["update"]).failure(2), "needs --file");
    assert_has(&extract(&["update", "--file", "../x.py"]).failure(3), "outside the project");
    project.write("shop/pay.py", "\0");
    assert_has(&extract(&["update", "--file", "shop/pay.py"]).failure(3), "kept the earlier rows");
    assert_eq!(extract(&["delete", "--file", "shop/pay.py", "--json"]).result()["deleted"], 1);
    assert_eq!(extract(&["analyze", "--json"]).result()["is_analyzed"], true);
    assert_eq!(extract(&["info", "--json"]).result()["revision"], 2);
}

#[test]
fn exports_write_where_they_are_told() {
    let project = Project::new();
    assert_has(&project.run(&["export", "sqlite", "../graph.db"]).success(), "files written");
    assert_has(&project.run(&["export", "scip", "-o", "../index.scip"]).success(), "references");
    assert_has(&project.run(&["import", "scip", "../index.scip"]).success(), "settled 0 of");
    assert_has(&project.run(&["export", "mermaid", "charge"]).success(), "flowchart LR");
    assert_has(&project.run(&["export", "dot", "nothing_at_all"]).failure(3), "nothing is named");
    assert_eq!(project.git(&["status", "--short"]), "");
}
