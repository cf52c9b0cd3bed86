//! Raw JSON-RPC with `girder mcp`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command};

use serde_json::{Value, json};

pub(crate) struct Client {
    pub(crate) server: Child,
    replies: Option<BufReader<ChildStdout>>,
}

impl Client {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut server = command.spawn().unwrap();
        Self { replies: server.stdout.take().map(BufReader::new), server }
    }

    pub(crate) fn initialized(command: &mut Command) -> Self {
        let mut client = Self::start(command);
        client.initialize();
        client
    }

    pub(crate) fn initialize(&mut self) -> Value {
        let hello = self.request("initialize", initialize_params());
        self.send(json!({"method": "notifications/initialized"}));
        hello["result"].clone()
    }

    pub(crate) fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_line(&message.to_string());
    }

    pub(crate) fn send_line(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// The next message; none once the server has ended.
    pub(crate) fn receive(&mut self) -> Option<Value> {
        let line = self.replies.as_mut().unwrap().lines().next()?;
        Some(serde_json::from_str(&line.unwrap()).unwrap())
    }

    /// Skips notifications.
    pub(crate) fn response(&mut self) -> Option<Value> {
        std::iter::from_fn(|| self.receive()).find(|message| message.get("method").is_none())
    }

    #[track_caller]
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": method, "method": method, "params": params}));
        let response = self.response().unwrap();
        assert_eq!(response["id"], method);
        response
    }

    #[cfg(unix)]
    pub(crate) fn close_stdin(&mut self) {
        self.server.stdin = None;
    }

    #[cfg(unix)]
    pub(crate) fn close_stdout(&mut self) {
        self.replies = None;
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub(crate) fn initialize_params() -> Value {
    json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}})
}

/// The params of a call whose answer names `shop/pay.py`.
pub(crate) fn find_charge() -> Value {
    json!({"name": "find_definition", "arguments": {"name": "charge"}})
}

/// The text of a response to `tools/call`.
#[track_caller]
pub(crate) fn text(response: &Value, is_error: bool) -> &str {
    assert_eq!(response["result"]["isError"], is_error, "{response}");
    assert_eq!(response["result"].get("structuredContent"), None);
    response["result"]["content"][0]["text"].as_str().unwrap()
}
