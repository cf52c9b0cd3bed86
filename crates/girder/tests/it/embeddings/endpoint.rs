use std::fs;

use serde_json::json;

use super::found;
use super::mock::Server;
use crate::client::{Client, text};
use crate::project::{Project, Run, assert_has};

const KEY: &str = "sk-made-up-for-this-test";

fn chosen() -> (Project, Server) {
    let (project, server) = (Project::new(), Server::endpoint());
    project.write("shop/things.py", "def walk_dog(): ...\n\ndef sail_boat(): ...\n");
    project.run(&["embeddings", "openai", "--url", &format!("{}/v1/", server.url), "--model", "topics"]).success();
    server.requests();
    (project, server)
}

fn write_many(project: &Project) {
    project.write("shop/many.py", (0..200).map(|number| format!("def step{number}(): ...\n")).collect::<String>());
}

#[test]
fn meaning_finds_what_shares_no_word() {
    let (project, _server) = chosen();
    assert_eq!(found(&project, &["puppy"])[0], "walk_dog");
    assert_eq!(found(&project, &["ship", "--semantics", "required"])[0], "sail_boat");
    assert_eq!(found(&project, &["puppy", "--semantics", "off"]), [""; 0]);
    assert_has(&project.run(&["search", "puppy"]).success(), "only the nearest in meaning");
    assert_has(&project.run(&["source", "--intent", "puppy"]).success(), "def walk_dog");
    assert_eq!(project.run(&["orient", "--intent", "ship", "--json"]).result()["nodes"][0]["line"], 3);
}

#[test]
fn a_description_is_asked_with_its_words_and_a_method_is_near_what_its_type_is() {
    let (project, server) = chosen();
    let class = |name, doc| format!("class {name}:\n    '{doc}'\n    def start(self): ...\n");
    project.write("shop/trips.py", class("Walk", "With a dog.") + &class("Voyage", "By boat."));
    project.run(&["index"]).success();
    server.requests();
    assert_eq!(found(&project, &["start the ship"])[0], "Voyage.start");
    let inputs: Vec<_> = server.requests().iter().map(|request| request.body["input"].clone()).collect();
    assert_eq!(inputs, [json!(["start the ship", "start", "ship"])]);
    assert_eq!(found(&project, &["start the puppy"])[0], "Walk.start");
}

#[test]
fn exact_names_lead_tests_follow_source_and_filters_hold() {
    let (project, _server) = chosen();
    project.write("shop/names.py", "puppy = 1\n\ndef feed(puppy): ...\n");
    project.write("shop/test_things.py", "def test_feed(puppy): ...\n");
    let all = found(&project, &["puppy"]);
    assert_eq!(all[..2], ["puppy", "feed"]);
    assert!(all.contains(&"test_feed".into()) && all.contains(&"walk_dog".into()), "{all:?}");
    assert!(!found(&project, &["puppy", "--exclude-tests"]).contains(&"test_feed".into()));
    assert_eq!(found(&project, &["puppy", "--path", "shop/names.py"]), ["puppy", "feed"]);
    assert_eq!(found(&project, &["puppy", "--language", "go"]), [""; 0]);
}

#[test]
fn each_text_is_sent_once_for_a_model() {
    let (project, server) = chosen();
    write_many(&project);
    assert_has(&project.run(&["search", "puppy"]).success(), "have no vector yet; run `girder index`");
    assert_has(&project.run(&["search", "puppy", "--semantics", "required"]).failure(4), "have no vector yet");
    assert_eq!(server.batches(), [0; 0]);

    assert_has(&project.run(&["index"]).success(), "vectors: 2");
    let batches = server.batches();
    assert_eq!((batches.len(), batches[0]), (2, 128));

    project.git(&["add", "."]);
    project.git(&["checkout-index", "--all", "--prefix=../twin/"]);
    assert_has(&project.run(&["index", "../twin"]).success(), "vectors: 2");
    assert_eq!(server.batches(), [0; 0]);

    project.write("shop/things.py", "def walk_dog(): ...\n\ndef shelter(rain): ...\n");
    assert_eq!(found(&project, &["drizzle"])[0], "shelter");
    assert_eq!(server.batches(), [1, 1]);

    project.run(&["embeddings", "openai", "--url", &format!("{}/v1", server.url), "--model", "other"]).success();
    assert_has(&project.run(&["search", "puppy"]).success(), "have no vector yet");
}

#[test]
fn a_server_computes_vectors_behind_its_calls() {
    let (project, _server) = chosen();
    write_many(&project);
    let mut client = Client::initialized(&mut project.girder(&["mcp"]));
    let mut search = |query: &str| {
        let response = client.request("tools/call", json!({"name": "search_code", "arguments": {"query": query}}));
        text(&response, false).to_owned()
    };
    let mut answers = std::iter::repeat_with(|| search("puppy")).take(1200).inspect(|answer| {
        if answer.contains("words alone") {
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
    });
    assert_has(&answers.find(|answer| !answer.contains("words alone")).unwrap(), "walk_dog");
    project.write("shop/things.py", "def shelter(rain): ...\n");
    assert_has(search("drizzle").lines().nth(1).unwrap(), "shelter");
}

#[test]
fn a_busy_endpoint_is_asked_again() {
    let (project, server) = chosen();
    server.then("429 Too Many Requests\r\nretry-after: 1", json!({}));
    server.then("503 Service Unavailable", json!({}));
    assert_has(&project.run(&["index"]).success(), "vectors: ");
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_failure_that_waiting_cannot_cure_costs_one_request_and_not_the_index() {
    let (project, server) = chosen();
    let failures = [
        ("429 Too Many Requests", json!({"error": {"code": "insufficient_quota", "message": "spent"}}), "spent"),
        ("429 Too Many Requests\r\nretry-after: 86400", json!({"error": {"message": "tomorrow"}}), "tomorrow"),
        ("401 Unauthorized", json!({}), "OPENAI_API_KEY is not set"),
        ("200 OK", json!({"data": [{"index": 0, "embedding": [1.0]}]}), "one embedding for each"),
        ("200 OK", json!("a portal"), "not a list of embeddings"),
    ];
    for (status, body, cause) in failures {
        server.then(status, body);
        let result = project.run(&["index", "--json"]).result();
        assert_eq!((&result["files"], server.requests().len()), (&json!(4), 1));
        assert_has(result["notes"][0].as_str().unwrap(), cause);
    }
    server.then("400 Bad Request", json!({"error": "no such model"}));
    let answer = project.run(&["search", "dog"]).success();
    assert_has(&answer, "walk_dog");
    assert_has(&answer, "400 Bad Request: no such model");
}

#[test]
fn the_key_goes_in_the_header_and_nowhere_else() {
    let (project, server) = (Project::new(), Server::endpoint());
    let run = |words: &[&str]| Run::with_input(project.girder(words).env("MY_KEY", KEY), "").success();
    server.then("400 Bad Request", json!({"error": {"message": format!("bad key {KEY}")}}));
    let said = run(&["embeddings", "openai", "--url", &server.url, "--model", "m", "--key-env", "MY_KEY"]);
    assert_has(&said, "bad key [key]");
    let request = server.requests().remove(0);
    assert_eq!((&*request.path, &request.body["model"]), ("/embeddings", &json!("m")));
    assert_eq!(request.authorization, Some(format!("Bearer {KEY}")));

    let with_password = server.url.replace("//", &format!("//me:{KEY}@"));
    for words in [&["--url", &with_password][..], &["--url", &server.url, "--key-env", KEY]] {
        let refusal = project.run(&[&["embeddings", "openai", "--model", "m"], words].concat()).failure(3);
        assert!(!refusal.contains(KEY), "{refusal}");
    }
    assert!(!fs::read_to_string(project.beside("state/config.toml")).unwrap().contains(KEY));
}

#[test]
fn many_processes_share_the_cache_and_a_damaged_one_is_begun_again() {
    let (project, _server) = chosen();
    write_many(&project);
    let children: Vec<_> = (0..4).map(|_| project.girder(&["index"]).spawn().unwrap()).collect();
    children.into_iter().for_each(|child| assert_has(&Run::of(child).success(), "vectors: 2"));

    fs::write(project.beside("state/vectors/1.sqlite"), [b'x'; 5000]).unwrap();
    assert_has(&project.run(&["index"]).success(), "vectors: 2");
    assert_eq!(found(&project, &["puppy"])[0], "walk_dog");
}
