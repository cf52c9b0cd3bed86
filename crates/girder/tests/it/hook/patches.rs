//! Codex's `apply_patch`.

use super::*;

/// Its paths start from `shop`.
fn patch(project: &Project, body: &str) -> Value {
    let input = json!({"command": format!("*** Begin Patch\n{body}*** End Patch\n")});
    let response = "Exit code: 0\nWall time: 0.3 seconds\nOutput:\nSuccess. Updated the following files:\n";
    let mut event = project.event("PostToolUse", "apply_patch", input, response.into());
    event["cwd"] = json!(project.root.join("shop"));
    event["tool_target_is_remote"] = false.into();
    event
}

const NEW_PARAMETER: &str =
    "*** Update File: pay.py\n@@\n-def charge(cart: Cart) -> int:\n+def charge(cart: Cart, tax) -> int:\n";

#[test]
fn a_patch_of_several_files_is_one_advisory() {
    let project = indexed(&[]);
    project.replace(PAY, "Cart)", "Cart, tax)");
    project.write("shop/tax.py", "def rate(): ...\n");
    let mut event =
        patch(&project, &format!("{NEW_PARAMETER}*** Add File: tax.py\n+def rate(): ...\n*** Add File: a.md\n+A\n"));
    project.index();
    let advice = project.advice(&event);
    assert_eq!(places(&advice), ["tests/test_pay.py:6"]);
    assert_has(&advice, "added shop/tax.py::rate");
    event["tool_response"] = "Exit code: 1\nOutput:\nFailed to find expected lines".into();
    assert_eq!(project.advice(&event), "");
}

#[test]
fn a_caller_mended_in_the_same_patch_raises_no_alarm() {
    let project = indexed(&[]);
    project.replace(PAY, "Cart)", "Cart, tax)");
    project.replace("tests/test_pay.py", "[2])", "[2]), 0");
    let caller = "*** Update File: ../tests/test_pay.py\n@@\n-    assert charge(Cart([2])) == 200\n+    assert charge(Cart([2]), 0) == 200\n";
    let advice = project.advice(&patch(&project, &[NEW_PARAMETER, caller].concat()));
    assert_has(&advice, "shop/pay.py::charge (no call found that does not fit)");
    assert_eq!(advice.lines().count(), 1);
}

#[test]
fn hunks_are_undone_in_the_right_place() {
    let project =
        indexed(&[("shop/two.py", "\u{feff}def a():\r\n    return 2\r\ndef b():\r\n    return 2\r\ndef c(): ...\r\n")]);
    let advice = |hunks: &str| project.advice(&patch(&project, &format!("*** Update File: two.py\n{hunks}")));
    assert_has(&advice("@@ def b():\n-    return 1\n+    return 2\n"), "changed shop/two.py::b.");
    assert_has(
        &advice("@@\n def a():\n-    return 1\n+    return 2\n@@\n+def c(): ...\n"),
        "two.py::a, added shop/two.py::c.",
    );
    assert_has(&advice("@@\n def c(): ...\n-def d(): ...\n*** End of File\n"), "removed shop/two.py::d");
    // Either function could be meant, so neither is named.
    assert_eq!(advice("@@\n-    return 1\n+    return 2\n"), "");
}

#[test]
fn a_moved_or_deleted_file_names_its_importers() {
    for (body, said) in [
        (
            "*** Update File: pay.py\n*** Move to: bill.py\n@@\n-    return \"hi\"\n+    return \"hello\"\n",
            "moved shop/pay.py to shop/bill.py",
        ),
        ("*** Delete File: pay.py\n", "removed shop/pay.py."),
    ] {
        let project = indexed(&[]);
        let to = if body.contains("Move") { project.root.join("shop/bill.py") } else { project.beside("deleted") };
        fs::rename(project.root.join(PAY), to).unwrap();
        for _ in ["before the index has it", "after"] {
            let advice = project.advice(&patch(&project, body));
            assert_has(&advice, said);
            assert_has(&advice, "tests/test_pay.py:2: from shop.pay import charge, greet");
            project.index();
        }
    }
}

#[test]
fn a_definition_moved_to_another_file_names_those_who_look_in_the_old_one() {
    let project = indexed(&[]);
    let greet = "def greet() -> str:\n    return \"hello\"\n";
    project.replace(PAY, greet, "");
    project.write("shop/talk.py", greet);
    let marked = |mark: char| greet.lines().map(|line| format!("{mark}{line}\n")).collect::<String>();
    let body =
        format!("*** Update File: pay.py\n@@\n{}*** End of File\n*** Add File: talk.py\n{}", marked('-'), marked('+'));
    let advice = project.advice(&patch(&project, &body));
    assert_has(&advice, "moved shop/pay.py::greet to shop/talk.py::greet");
    assert_eq!(places(&advice)[0], "tests/test_pay.py:2");
}
