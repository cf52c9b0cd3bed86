//! The service as other processes see it: starting it, stopping it, and passing calls to it.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Once;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use girder_tools::{ErrorCode, Request, ToolError, find_tool};
use reqwest::Client;
use serde_json::{Value, json};

use super::not_ready;
use super::state::{Folder, State};
use crate::output::{internal, warn};

const PATIENCE: Duration = Duration::from_secs(15);
const PAUSE: Duration = Duration::from_millis(20);
/// How often a call is sent again because the service went away under it.
const RESENDS: usize = 3;
const LOG: &str = "log";

pub(crate) struct Remote {
    folder: Folder,
    client: Client,
    warned: Once,
}

impl Remote {
    pub(crate) fn new(home: &Path) -> Result<Self, ToolError> {
        // The client wants a provider even for plain HTTP. This fails only if there is one already.
        #[expect(deprecated, reason = "the other provider, aws-lc, is a large C build on every platform")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A kept connection may be to a service that has gone, and it would hide whether a call arrived.
        let client =
            Client::builder().no_proxy().tls_certs_only([]).pool_max_idle_per_host(0).build().map_err(internal)?;
        Ok(Self { folder: Folder::new(home), client, warned: Once::new() })
    }

    /// None if the service cannot be had, and the caller has to answer for itself.
    pub(crate) async fn forward(&self, request: &Request) -> Option<Result<String, ToolError>> {
        let may_repeat = find_tool(&request.tool, None).is_ok_and(|tool| tool.read_only);
        let mut cause = String::new();
        for attempt in 0..=RESENDS {
            let state = match self.folder.last_state().filter(|_| attempt == 0 && self.folder.is_claimed()) {
                Some(state) => Ok(state),
                None => self.ensure(&[]).await,
            };
            let state = match state {
                Ok(state) if state.version == env!("CARGO_PKG_VERSION") => state,
                Ok(state) => {
                    return self.give_up(&format!("it is version {}; run `girder service restart`", state.version));
                }
                Err(error) => return self.give_up(&error.message),
            };
            let sent = self.client.post(state.url() + "/service/call").bearer_auth(&state.token).json(request).send();
            match async { sent.await?.error_for_status()?.json().await }.await {
                Ok(outcome) => return Some(outcome),
                Err(error) if may_repeat || error.is_connect() || error.is_status() => cause = error.to_string(),
                Err(_) => {
                    let message =
                        "the service ended during the call; see whether the change was made before you repeat it";
                    return Some(Err(ToolError::new(ErrorCode::NotReady, message)));
                }
            }
        }
        self.give_up(&cause)
    }

    fn give_up<T>(&self, cause: &str) -> Option<T> {
        self.warned.call_once(|| warn(format_args!("the service is not used, and this process answers: {cause}")));
        None
    }

    pub(super) async fn status(&self) -> Result<Value, ToolError> {
        let started = Instant::now();
        while self.folder.is_claimed() {
            if let Some((_, status)) = self.ping().await {
                return Ok(status);
            }
            self.pause(started).await?;
        }
        Ok(json!({"running": false}))
    }

    /// Starts the service with these arguments, unless it runs or another process is starting it.
    pub(super) async fn ensure(&self, arguments: &[String]) -> Result<State, ToolError> {
        let (started, mut child) = (Instant::now(), None::<thread::JoinHandle<()>>);
        // One process starts it. A second service could come up just after the first has been told to stop.
        let turn = self.folder.file("start-lock")?;
        loop {
            if let Some((state, _)) = self.ping().await {
                turn.unlock().ok();
                return Ok(state);
            }
            match &child {
                None if turn.try_lock().is_err() => {}
                _ if self.folder.is_claimed() => {}
                None => child = Some(self.spawn(arguments)?),
                Some(child) if child.is_finished() => {
                    let log = fs::read_to_string(self.folder.path().join(LOG)).unwrap_or_default();
                    let cause = log.lines().last().unwrap_or("it gave no reason").trim_start_matches("error: ");
                    return Err(not_ready(format!("the service did not start: {cause}")));
                }
                Some(_) => {}
            }
            self.pause(started).await?;
        }
    }

    pub(super) async fn stop(&self) -> Result<(), ToolError> {
        let (started, mut told) = (Instant::now(), None);
        while self.folder.is_claimed() {
            match self.ping().await {
                // A client that needed it has started another.
                Some((state, _)) if told.is_some_and(|pid| pid != state.pid) => break,
                Some((state, _)) => {
                    let request = self.client.post(state.url() + "/service/stop").bearer_auth(&state.token);
                    told = request.timeout(PATIENCE).send().await.ok().map(|_| state.pid);
                }
                None => {}
            }
            self.pause(started).await?;
        }
        Ok(())
    }

    /// The token goes to the port only while a service holds the lock, since anyone may listen there afterwards.
    async fn ping(&self) -> Option<(State, Value)> {
        let state = self.folder.last_state().filter(|_| self.folder.is_claimed())?;
        let request = self.client.get(state.url() + "/service/status").bearer_auth(&state.token).timeout(PATIENCE / 3);
        let status: Value = request.send().await.ok()?.error_for_status().ok()?.json().await.ok()?;
        (status["pid"] == state.pid).then_some((state, status))
    }

    async fn pause(&self, started: Instant) -> Result<(), ToolError> {
        tokio::time::sleep(PAUSE).await;
        if started.elapsed() < PATIENCE {
            return Ok(());
        }
        let process = self.folder.last_state().map(|state| format!("; end process {}", state.pid));
        Err(not_ready(format!("the service does not answer{}", process.unwrap_or_default())))
    }

    /// Gives the thread that waits for it, without which it would linger as a zombie of a shim.
    fn spawn(&self, arguments: &[String]) -> Result<thread::JoinHandle<()>, ToolError> {
        let log = self.folder.file(LOG)?;
        log.set_len(0).ok();
        let mut command = Command::new(env::current_exe().map_err(internal)?);
        command.args(["service", "start", "--foreground"]).args(arguments).current_dir(self.folder.path());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        // So that it outlives an interrupt in this terminal, and the client that needed it first.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        {
            const DETACHED_IN_OWN_GROUP: u32 = 0x0000_0208;
            std::os::windows::process::CommandExt::creation_flags(&mut command, DETACHED_IN_OWN_GROUP);
        }
        let mut child = command.spawn().map_err(|error| not_ready(format!("cannot start the service: {error}")))?;
        thread::Builder::new().spawn(move || drop(child.wait())).map_err(internal)
    }
}
