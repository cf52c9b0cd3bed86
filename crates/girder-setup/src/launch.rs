//! Starts a server or a hook as an agent would, and listens to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(10);
const LAST_WORDS_PATIENCE: Duration = Duration::from_millis(500);
const MOST_OUTPUT: u64 = 1 << 20;

pub(crate) struct Handshake {
    pub(crate) version: String,
    pub(crate) tools: Vec<String>,
}

pub(crate) fn handshake(command: Command) -> Result<Handshake> {
    let mut server = Process::start(command)?;
    let client = json!({"name": "girder-doctor", "version": env!("CARGO_PKG_VERSION")});
    let opening = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let info = server.request("initialize", opening)?;
    server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    let listing = server.request("tools/list", json!({}))?;
    let tools = listing["tools"].as_array().into_iter().flatten().filter_map(|tool| tool["name"].as_str());
    Ok(Handshake {
        version: info["serverInfo"]["version"].as_str().unwrap_or("unknown").to_owned(),
        tools: tools.map(str::to_owned).collect(),
    })
}

pub(crate) fn first_line(command: Command) -> Result<String> {
    let mut process = Process::start(command)?;
    drop(process.child.stdin.take());
    process.line()
}

#[cfg(not(windows))]
pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

#[cfg(windows)]
pub(crate) fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.args(["/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

struct Process {
    child: Child,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
    deadline: Instant,
}

impl Process {
    fn start(mut command: Command) -> Result<Self> {
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| Error(format!("{}: {error}", command.get_program().display())))?;
        let (stdout, stderr) = (lines(child.stdout.take()), lines(child.stderr.take()));
        Ok(Self { child, stdout, stderr, deadline: Instant::now() + PATIENCE })
    }

    fn send(&mut self, message: Value) {
        // If the process has gone, the next read says so, and with its own words.
        let _ = self.child.stdin.as_mut().map(|stdin| writeln!(stdin, "{message}"));
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}));
        loop {
            let line = self.line()?;
            let mut message: Value = serde_json::from_str(&line)
                .map_err(|_| Error(format!("it printed `{line:.200}`, which is not MCP")))?;
            if message["id"] == method {
                let result = message.get_mut("result").map(Value::take);
                return result.ok_or_else(|| Error(format!("it refused {method}: {}", message["error"]["message"])));
            }
        }
    }

    fn line(&mut self) -> Result<String> {
        self.stdout.recv_timeout(self.deadline.saturating_duration_since(Instant::now())).map_err(|cause| {
            Error(match (cause, self.stderr.recv_timeout(LAST_WORDS_PATIENCE)) {
                (RecvTimeoutError::Timeout, _) => format!("it gave no answer in {} seconds", PATIENCE.as_secs()),
                (RecvTimeoutError::Disconnected, Ok(words)) => format!("it stopped with `{words:.200}`"),
                (RecvTimeoutError::Disconnected, Err(_)) => "it stopped without a word".into(),
            })
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn lines(stream: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    if let Some(stream) = stream {
        let lines = BufReader::new(stream.take(MOST_OUTPUT)).lines();
        thread::spawn(move || lines.map_while(std::io::Result::ok).try_for_each(|line| sender.send(line)));
    }
    receiver
}
