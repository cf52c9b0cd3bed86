//! The optional local service: one process that many clients share, on loopback.

mod dashboard;
mod guard;
mod remote;
mod routes;
mod state;

use std::io::{self, IsTerminal};
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, Subcommand};
use girder_tools::{ErrorCode, ToolError, ToolSet, find_root};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;

pub(crate) use self::remote::Remote;
pub(crate) use self::routes::default_workspace;
use self::routes::{Service, router};
use self::state::{Folder, State, secret};
use crate::cli::Sets;
use crate::commands::{host, print_result};
use crate::output::{Failure, print_line};
use crate::runner::Runner;
use crate::{allocator, job};

const IDLE_SECONDS: u64 = 900;
/// How long the calls that are running may take to finish, once it is told to stop.
const LAST_CALLS: Duration = Duration::from_secs(3);

#[derive(Subcommand)]
pub(crate) enum Action {
    /// Start the service, unless it is running
    Start {
        #[command(flatten)]
        settings: Settings,
        /// Stay in this terminal, until interrupted
        #[arg(long)]
        foreground: bool,
    },
    /// Show whether it is running; with --json, also its token
    Status,
    /// Stop it, and wait until its process has ended
    Stop,
    /// Stop it and start it again
    Restart(Settings),
}

/// What is not given stays as it was at the last start.
#[derive(Args, Default)]
pub(crate) struct Settings {
    /// The port on 127.0.0.1; 0 for any free one [default: the last one, if it is free]
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    sets: Sets,
    /// Unload a workspace that nobody has asked about for so long [default: 900]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=1 << 30))]
    idle_seconds: Option<u64>,
}

impl Settings {
    fn words(&self) -> Vec<String> {
        let tools = self.sets.tools.iter().map(|set| format!("--tools={set}"));
        let port = self.port.map(|port| format!("--port={port}"));
        tools.chain(port).chain(self.idle_seconds.map(|seconds| format!("--idle-seconds={seconds}"))).collect()
    }

    fn are_met_by(&self, state: &State) -> bool {
        self.port.is_none_or(|port| port == 0 || port == state.port)
            && self.sets.tools.iter().all(|set| state.tools.contains(set))
            && self.idle_seconds.is_none_or(|seconds| seconds == state.idle_seconds)
    }
}

impl Action {
    pub(crate) fn run(&self, json: bool) -> (&'static str, Result<(), Failure>) {
        let name = match self {
            Self::Start { .. } => "service start",
            Self::Status => "service status",
            Self::Stop => "service stop",
            Self::Restart(_) => "service restart",
        };
        let outcome = match self {
            Self::Start { settings, foreground: true } => serve(settings, json),
            _ => with_remote(async |remote| self.ask(remote).await).and_then(|status| report(name, status, json)),
        };
        (name, outcome)
    }

    async fn ask(&self, remote: &Remote) -> Result<Value, ToolError> {
        if matches!(self, Self::Stop | Self::Restart(_)) {
            remote.stop().await?;
        }
        if let Self::Start { settings, .. } | Self::Restart(settings) = self
            && !settings.are_met_by(&remote.ensure(&settings.words()).await?)
        {
            return Err(not_ready("the service is running with other settings; use `girder service restart`"));
        }
        remote.status().await
    }
}

/// Shows the dashboard. With no workspace open yet, the project at hand becomes the first.
pub(crate) fn open_dashboard(root: Option<&Path>, no_open: bool, json: bool) -> Result<(), Failure> {
    let (host, here) = (host()?, find_root(root));
    let is_first = host.workspaces()?.json()["workspaces"] == json!([]);
    if let Some(here) =
        (is_first || root.is_some()).then_some(here).filter(|here| here.is_ok() || root.is_some()).transpose()?
    {
        job::run(None, move |control| host.open_workspace(&here, None, control))?;
    }
    let url = with_remote(async |remote| Ok(remote.ensure(&[]).await?.dashboard()))?;
    if json {
        return print_result("dashboard", json!({"url": url}));
    }
    print_line(&url)?;
    if !no_open && io::stdout().is_terminal() {
        // The address is on the screen for a machine with no browser.
        webbrowser::open(&url).ok();
    }
    Ok(())
}

fn with_remote<T>(ask: impl AsyncFnOnce(&Remote) -> Result<T, ToolError>) -> Result<T, Failure> {
    let remote = Remote::new(host()?.home())?;
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(ask(&remote))?)
}

fn report(name: &str, status: Value, json: bool) -> Result<(), Failure> {
    if json {
        return print_result(name, status);
    }
    Ok(print_line(match status["url"].as_str() {
        Some(url) => {
            format!("running at {url} as process {}; `girder service status --json` gives its token", status["pid"])
        }
        None => "not running".to_owned(),
    })?)
}

fn not_ready(message: impl Into<String>) -> ToolError {
    ToolError::new(ErrorCode::NotReady, message)
}

fn serve(settings: &Settings, json: bool) -> Result<(), Failure> {
    let runner = Runner::start(true)?;
    allocator::keep_small();
    let folder = Folder::new(runner.host()?.home());
    folder.claim()?;
    let last = folder.last_state();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match (settings.port, bind(settings.port.or(last.as_ref().map(|it| it.port)).unwrap_or(0)).await)
        {
            (None, Err(_)) => bind(0).await?,
            (Some(port), Err(error)) => return Err(not_ready(format!("cannot listen on port {port}: {error}")).into()),
            (_, Ok(listener)) => listener,
        };
        let kept = last.as_ref().map(|it| &it.tools).filter(|_| settings.sets.tools.is_empty());
        let mut tools = kept.unwrap_or(&settings.sets.tools).clone();
        tools.extend((!tools.contains(&ToolSet::Workspaces)).then_some(ToolSet::Workspaces));
        let state = State {
            pid: std::process::id(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            port: listener.local_addr()?.port(),
            idle_seconds: settings.idle_seconds.or(last.as_ref().map(|it| it.idle_seconds)).unwrap_or(IDLE_SECONDS),
            token: last.map_or_else(secret, |last| Ok(last.token))?,
            viewer_token: secret()?,
            tools,
        };
        folder.publish(&state)?;
        runner.tend_notes(default_workspace(runner, None), &state.tools);
        let service = Arc::new(Service { runner, state, stopping: watch::Sender::new(false) });
        report("service start", service.status(), json)?;
        listen(listener, service).await
    });
    runtime.shutdown_background();
    runner.rest();
    outcome
}

async fn listen(listener: TcpListener, service: Arc<Service>) -> Result<(), Failure> {
    let stopped = |service: Arc<Service>| async move { drop(service.stopping.subscribe().wait_for(|&is| is).await) };
    let unload_idle = async {
        let idle = Duration::from_secs(service.state.idle_seconds);
        loop {
            tokio::time::sleep(idle / 4).await;
            service.runner.host().inspect(|host| host.unload(idle)).ok();
        }
    };
    let give_up = async {
        tokio::select! {
            () = stopped(service.clone()) => {}
            Some(()) = terminated() => service.stop(),
        }
        tokio::time::sleep(LAST_CALLS).await;
    };
    tokio::select! {
        served = axum::serve(listener, router(service.clone())).with_graceful_shutdown(stopped(service.clone())) => Ok(served?),
        () = give_up => Ok(()),
        never = unload_idle => never,
    }
}

#[cfg(unix)]
async fn terminated() -> Option<()> {
    tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()).ok()?.recv().await
}

#[cfg(not(unix))]
async fn terminated() -> Option<()> {
    None
}
