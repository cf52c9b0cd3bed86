use std::fs;

use crate::embeddings::mock::Server;
use crate::project::{Project, assert_has};

fn found(project: &Project, words: &[&str]) -> Vec<String> {
    let result = project.memory(&[&["search", "--json"], words].concat()).result();
    result["pages"].as_array().unwrap().iter().map(|hit| hit["page"].as_str().unwrap().to_owned()).collect()
}

fn with_pages(pages: &[(&str, &str)]) -> Project {
    let project = Project::new();
    pages.iter().for_each(|(name, text)| project.write_by_hand(&format!("pages/{name}.md"), text));
    project
}

#[test]
fn words_are_found_by_stem_without_accents_and_inside_text_with_no_spaces() {
    let project = with_pages(&[
        ("a", "Notes on debugging the queue."),
        ("b", "The office in Kraków, and the one in Łódź."),
        ("c", "明日は東京都庁で会議があります。Rustについて話します。"),
        ("d", "Die Häuser an der Straße werden im nächsten Jahr von der Stadt gekauft und dann umgebaut."),
    ]);
    for (query, page) in [
        ("debug", "a"),
        ("krakow", "b"),
        ("KRAKÓW", "b"),
        ("lodz", "b"),
        ("京都庁", "c"),
        ("会議", "c"),
        ("rust", "c"),
        ("Haus", "d"),
        ("\"queue\" NEAR( * -", "a"),
    ] {
        assert_eq!(found(&project, &[query]), [page], "{query}");
    }
    assert_eq!(found(&project, &["大阪府"]), [""; 0]);
}

#[test]
fn a_deleted_or_damaged_index_gives_the_same_results() {
    let project = with_pages(&[("a", "cache cache queue"), ("b", "cache and much else besides"), ("c", "queue")]);
    project.ingest("d", "cache, soon to be rewritten").success();
    project.ingest("d", "queue of the cache").success();
    fs::remove_file(project.notes().join("pages/c.md")).unwrap();
    let search = || project.memory(&["search", "cache queue", "--json"]).result();
    let (before, index) = (search(), project.beside("state/memory-index"));
    assert_eq!(found(&project, &["cache queue"]), ["a", "d", "b"]);
    fs::remove_dir_all(&index).unwrap();
    assert_eq!(search(), before);
    fs::read_dir(&index).unwrap().for_each(|file| fs::write(file.unwrap().path(), "rubbish ".repeat(999)).unwrap());
    assert_eq!(search(), before);
}

#[test]
fn meaning_comes_from_the_provider_of_code_search() {
    let (project, server) = (with_pages(&[("a", "Walk the dog."), ("b", "Sail the boat.")]), Server::endpoint());
    assert_has(&project.memory(&["search", "puppy", "--mode", "semantic"]).failure(4), "girder embeddings local");
    project.run(&["embeddings", "openai", "--url", &format!("{}/v1/", server.url), "--model", "topics"]).success();
    assert_eq!(found(&project, &["puppy", "--mode", "fts"]), [""; 0]);
    assert_eq!(found(&project, &["puppy sail", "--mode", "semantic"]), ["a"]);
    assert_eq!(found(&project, &["puppy sail", "--mode", "hybrid"]), ["a", "b"]);
}
