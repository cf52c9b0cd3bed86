use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::client::{Client, find_charge, text};
use crate::project::{Project, assert_has};

/// Stops the service when a test ends, however it ends.
struct Service<'p> {
    project: &'p Project,
    status: Value,
}

impl Drop for Service<'_> {
    fn drop(&mut self) {
        self.project.run(&["service", "stop"]);
    }
}

impl<'p> Service<'p> {
    fn start(project: &'p Project, flags: &[&str]) -> Self {
        project.run(&["workspace", "open", "--name", "shop"]).success();
        Self { project, status: project.run(&[&["service", "start", "--json"], flags].concat()).result() }
    }

    fn address(&self) -> &str {
        self.status["url"].as_str().unwrap().trim_start_matches("http://")
    }

    /// A header that is given replaces the usual one, and an empty one removes it.
    fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
        let (bearer, length) = (format!("Bearer {}", self.status["token"].as_str().unwrap()), body.len().to_string());
        let usual = [
            ("Host", self.address()),
            ("Authorization", &bearer),
            ("Content-Type", "application/json"),
            ("Accept", "application/json, text/event-stream"),
            ("Content-Length", &length),
        ];
        let all = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name)).chain(headers);
        let head: String =
            all.filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let (mut stream, mut response) = (TcpStream::connect(self.address()).unwrap(), String::new());
        // A refusal may close the connection before all of the body is sent.
        write!(stream, "{line} HTTP/1.1\r\nConnection: close\r\n{head}\r\n{body}").ok();
        stream.read_to_string(&mut response).ok();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn mcp(&self, query: &str, params: Value) -> Value {
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        serde_json::from_str(&self.send(&format!("POST /mcp{query}"), &[], &call.to_string()).1).unwrap()
    }

    fn now(&self) -> Value {
        self.project.run(&["service", "status", "--json"]).result()
    }
}

/// A process that has ended may wait a moment for its new parent to notice.
fn assert_ends(pid: &Value) {
    let is_alive = || {
        let listed = std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap();
        listed.stdout.trim_ascii().first().is_some_and(|&state| state != b'Z')
    };
    eventually(|| !is_alive());
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    assert!((0..600).inspect(|_| thread::sleep(Duration::from_millis(50))).any(|_| holds()));
}

#[test]
fn strangers_are_refused_everywhere() {
    let project = Project::new();
    let service = Service::start(&project, &[]);
    let ping = r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}"#;
    let own_origin = format!("http://{}", service.address());
    for (line, body) in [
        ("POST /mcp", ping),
        ("POST /api/orient", ""),
        ("GET /", ""),
        ("POST /dashboard/stats", ""),
        ("GET /service/status", ""),
    ] {
        let status = |name, value| service.send(line, &[(name, value)], body).0;
        assert_eq!([status("Origin", ""), status("Origin", &own_origin)], [200; 2], "{line}");
        assert_eq!(
            [status("Authorization", ""), status("Authorization", "Bearer "), status("Authorization", "Bearer 00")],
            [401; 3],
            "{line}"
        );
        let origins = ["http://example.com", "null", "http://127.0.0.1:1"].map(|origin| status("Origin", origin));
        let hosts =
            ["example.com", "localhost.example.com:80", "example.com@localhost"].map(|host| status("Host", host));
        assert_eq!((origins, hosts), ([403; 3], [403; 3]), "{line}");
    }
    for line in ["POST /mcp", "POST /api/orient"] {
        assert_eq!(service.send(line, &[], &" ".repeat((4 << 20) + 1)).0, 413);
    }
    let mode = fs::metadata(project.beside("state/service/state.json")).unwrap().permissions().mode();
    assert_eq!(mode & 0o077, 0);
}

#[test]
fn the_dashboards_token_can_only_read() {
    let project = Project::new();
    let service = Service::start(&project, &["--tools", "edit"]);
    let url = project.run(&["dashboard"]).success();
    let token = url.trim().rsplit('=').next().unwrap();
    let viewer = format!("Bearer {token}");
    assert_eq!(service.send(&format!("GET /?token={token}"), &[("Authorization", "")], "").0, 200);
    let status = |line| service.send(line, &[("Authorization", &viewer)], "").0;
    assert_eq!(
        ["POST /dashboard/orient", "POST /dashboard/edit_file", "POST /dashboard/manage_workspace"].map(status),
        [200, 404, 404]
    );
    assert_eq!(["POST /api/edit_file", "POST /mcp", "GET /service/status", "POST /service/stop"].map(status), [401; 4]);
}

#[test]
fn it_answers_for_open_workspaces_alone_and_keeps_its_address_over_a_restart() {
    let project = Project::new();
    let service = Service::start(&project, &[]);
    let api = |tool: &str, params: Value| service.send(&format!("POST /api/{tool}"), &[], &params.to_string());
    let (status, body) = api("find_definition", json!({"name": "charge"}));
    assert_eq!((status, body.as_str()), (200, project.run(&["def", "charge", "--json"]).success().trim()));
    assert_eq!(api("orient", json!({"workspace": project.home})).0, 404);
    assert_has(&api("edit_file", json!({})).1, "--tools edit");
    assert_has(&project.run(&["service", "start", "--tools", "edit"]).failure(4), "restart");

    fs::create_dir(project.beside("other")).unwrap();
    project.run(&["workspace", "open", "../other"]).success();
    assert_has(text(&service.mcp("", find_charge()), true), "pass `workspace`, one of: other, shop");
    assert_ne!(project.run(&["service", "restart", "--json"]).result()["pid"], service.status["pid"]);
    assert_has(text(&service.mcp("?workspace=shop", find_charge()), false), "shop/pay.py");
    assert_ends(&service.status["pid"]);
    assert_has(&project.run(&["stats"]).success(), "find_definition");
}

#[test]
fn an_idle_workspace_is_unloaded_and_comes_back_fresh() {
    let project = Project::new();
    let service = Service::start(&project, &["--idle-seconds", "1"]);
    text(&service.mcp("", find_charge()), false);
    eventually(|| service.now()["loaded"] == json!([]));
    #[cfg(target_os = "linux")]
    eventually(|| {
        let descriptors = fs::read_dir(format!("/proc/{}/fd", service.status["pid"])).unwrap().flatten();
        descriptors.filter_map(|it| fs::read_link(it.path()).ok()).all(|it| !it.to_string_lossy().contains("inotify"))
    });
    project.write("shop/pay.py", "\n\ndef charge(later): ...\n");
    assert_has(text(&service.mcp("", find_charge()), false), "3 def charge(later)");
}

#[test]
fn a_shim_starts_the_service_and_survives_its_end() {
    let project = Project::new();
    let service = Service { project: &project, status: Value::Null };
    let mut shims = [(); 3].map(|()| Client::initialized(&mut project.girder(&["mcp", "--shared"])));
    let mut pids = Vec::new();
    for is_killed in [false, true, false] {
        shims.iter_mut().for_each(|shim| shim.send(json!({"id": 1, "method": "tools/call", "params": find_charge()})));
        shims.iter_mut().for_each(|shim| assert_has(text(&shim.response().unwrap(), false), "shop/pay.py"));
        let status = service.now();
        assert_eq!(status["loaded"], json!([project.root.canonicalize().unwrap()]));
        match is_killed {
            true => assert!(project.command("kill", &["-9", &status["pid"].to_string()]).status().unwrap().success()),
            false => assert_eq!(project.run(&["service", "stop"]).success(), "not running\n"),
        }
        assert_ends(&status["pid"]);
        pids.push(status["pid"].clone());
    }
    assert!(pids[0] != pids[1] && pids[1] != pids[2]);
    assert_eq!(project.run(&["workspace", "list", "--json"]).result()["workspaces"], json!([]));
}

#[test]
fn a_port_that_is_taken_is_named() {
    let (project, taken) = (Project::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port().to_string();
    assert_has(
        &project.run(&["service", "start", "--port", &port]).failure(4),
        &format!("cannot listen on port {port}"),
    );
}

/// Each version of a workspace's file has a caller that is named after both, on a line that tells the version too.
#[test]
fn sixteen_clients_over_three_workspaces_get_only_right_answers_during_edits() {
    const NAMES: [&str; 3] = ["red", "green", "blue"];
    let project = Project::new();
    let write = |name: &str, version: usize| {
        let text = format!("from base import shared\n{}def {name}_{version}(): shared()\n", "\n".repeat(version % 7));
        fs::write(project.beside("draft"), text).unwrap();
        fs::rename(project.beside("draft"), project.beside(name).join("user.py")).unwrap();
    };
    for name in NAMES {
        fs::create_dir(project.beside(name)).unwrap();
        fs::write(project.beside(name).join("base.py"), "def shared(): ...\n").unwrap();
        write(name, 0);
        project.run(&["workspace", "open", &format!("../{name}")]).success();
    }
    let service = Service::start(&project, &[]);
    let (written, is_over) = (NAMES.map(|_| AtomicUsize::new(0)), AtomicBool::new(false));
    let client = |number: usize| {
        let (name, latest) = (NAMES[number % 3], &written[number % 3]);
        let mut shim = number
            .is_multiple_of(2)
            .then(|| Client::initialized(&mut project.girder(&["mcp", "--shared", "--tools", "workspaces"])));
        let call =
            json!({"name": "ask_codebase", "arguments": {"relation": "callers", "node": "shared", "workspace": name}});
        let mut seen = Vec::new();
        while seen.len() < 6 {
            let earliest = latest.load(Ordering::SeqCst);
            let response = shim
                .as_mut()
                .map_or_else(|| service.mcp("", call.clone()), |it| it.request("tools/call", call.clone()));
            let row = text(&response, false).lines().last().unwrap().trim().to_owned();
            let expected = |it: usize| format!("{} {name}_{it}: def {name}_{it}(): shared()", it % 7 + 2);
            let version = (earliest..=latest.load(Ordering::SeqCst) + 1).find(|&it| expected(it) == row);
            seen.push(version.unwrap_or_else(|| panic!("{row} is not of version {earliest} or later")));
            seen.dedup();
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            for (name, latest) in NAMES.iter().zip(&written).cycle().take_while(|_| !is_over.load(Ordering::SeqCst)) {
                write(name, latest.load(Ordering::SeqCst) + 1);
                latest.fetch_add(1, Ordering::SeqCst);
                thread::sleep(Duration::from_millis(40));
            }
        });
        let clients: Vec<_> = (0..16).map(|number| scope.spawn(move || client(number))).collect();
        let failures = clients.into_iter().filter_map(|client| client.join().err()).count();
        is_over.store(true, Ordering::SeqCst);
        assert_eq!(failures, 0);
    });
    assert_eq!((&service.now()["pid"], service.now()["loaded"].as_array().unwrap().len()), (&service.status["pid"], 3));
    project.run(&["service", "stop"]).success();
    assert_ends(&service.status["pid"]);
}
