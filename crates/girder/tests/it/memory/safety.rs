//! Many writers, and kills.

use std::os::unix::process::CommandExt;
use std::thread;
use std::time::Instant;

use crate::project::{Project, Run, assert_has};

fn assert_whole(project: &Project, acknowledged: &[String]) {
    project.memory(&["maintenance"]).success();
    assert_eq!(
        Run::of(project.command("git", &["-C", project.notes().to_str().unwrap(), "fsck"]).spawn().unwrap()).code,
        Some(0)
    );
    assert_eq!(project.notes_git(&["status", "--porcelain"]), "");
    for name in acknowledged {
        assert_has(&project.notes_git(&["show", &format!("HEAD:pages/{name}.md")]), &format!("\nText of {name}.\n"));
        assert_has(&project.note_file("index.md"), &format!("[[{name}]]"));
        assert_has(&project.note_file("log.md"), &format!("[[{name}]]"));
    }
}

#[test]
fn two_processes_write_at_once_from_the_very_first_note() {
    let project = Project::new();
    let names = ["a", "b"].map(|writer| (0..8).map(|number| format!("{writer}-{number}")).collect::<Vec<_>>());
    thread::scope(|scope| {
        for (own, project) in names.iter().zip([&project; 2]) {
            scope.spawn(move || {
                for name in own {
                    assert_eq!(project.ingest(name, &format!("Text of {name}.")).success(), format!("saved {name}\n"));
                }
            });
        }
    });
    assert_whole(&project, &names.concat());
}

#[test]
fn kills_at_any_moment_lose_no_acknowledged_note() {
    let (project, timed) = (Project::new(), Project::new());
    let started = Instant::now();
    timed.ingest("first", "Text.").success();
    let (one_write, mut acknowledged) = (started.elapsed(), Vec::new());
    for round in 0..40_u32 {
        let name = format!("note-{round}");
        let mut command = project.girder(&["memory", "ingest", &name, "--content", &format!("Text of {name}.")]);
        let child = command.process_group(0).spawn().unwrap();
        // The golden ratio spreads the moments evenly. Every other kill takes the git that is running too.
        thread::sleep(one_write.mul_f64((f64::from(round) * 0.618).fract() * 1.2));
        let target = format!("{}{}", if round % 2 == 0 { "-" } else { "" }, child.id());
        Run::of(project.command("sh", &["-c", "kill -s KILL -- \"$0\"", &target]).spawn().unwrap());
        if Run::of(child).stdout.starts_with("saved") {
            acknowledged.push(name);
        } else if round % 3 == 0 {
            assert!(!project.ingest(&name, &format!("Text of {name}.")).success().contains("warning"));
            acknowledged.push(name);
        }
    }
    assert_whole(&project, &acknowledged);
}

#[test]
fn the_users_git_settings_and_a_repository_around_the_store_are_not_used() {
    let project = Project::new();
    let store = project.root.join("notes");
    std::fs::write(project.home.join(".gitconfig"), "[commit]\ngpgSign = true\n[user]\nuseConfigOnly = true\n")
        .unwrap();
    project.memory(&["init", "--yes", "--store", store.to_str().unwrap()]).success();
    assert_eq!(project.ingest("first", "Text.").success(), "saved first\n");
    assert_eq!(project.git(&["log", "--format=%s"]), "Start\n");
    assert_eq!(project.git(&["-C", "notes", "log", "-1", "--format=%s"]), "Write first\n");
}
