//! Runs blocking work under a time limit, and words its progress.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use girder_tools::{Control, ErrorCode, ToolError};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::{Failure, internal};

const TIME_LIMIT_VARIABLE: &str = "GIRDER_MCP_TIMEOUT_SECONDS";
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(120);

/// How often progress is reported. Work that ends sooner reports none.
pub(crate) const TICK: Duration = Duration::from_millis(200);

/// The time that one tool call may take.
pub(crate) fn time_limit() -> Result<Duration, Failure> {
    let Some(value) = env::var_os(TIME_LIMIT_VARIABLE).filter(|value| !value.is_empty()) else {
        return Ok(DEFAULT_TIME_LIMIT);
    };
    let seconds = value.to_str().and_then(|text| text.trim().parse::<f64>().ok()).filter(|&seconds| seconds > 0.0);
    let seconds = seconds.ok_or_else(|| {
        Failure::usage(format!(
            "{TIME_LIMIT_VARIABLE} is {value:?}; set it to a number of seconds above 0, such as 300"
        ))
    })?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// The error of a call that ran out of time. `advice` is what to do if indexing was the cause.
pub(crate) fn timed_out(limit: Duration, indexing: Option<String>, advice: &str) -> ToolError {
    let seconds = limit.as_secs_f64();
    let message = match indexing {
        Some(progress) => format!(
            "no answer within {seconds} s: the project is still being indexed ({progress}); {advice}, or raise \
             {TIME_LIMIT_VARIABLE}"
        ),
        None => format!("no answer within {seconds} s; ask for less, or raise {TIME_LIMIT_VARIABLE}"),
    };
    ToolError::new(ErrorCode::Timeout, message)
}

/// Whether a call is known to be at indexing. A phase that counts nothing may be over, as the last one stays.
fn is_indexing(control: &Control) -> bool {
    let progress = control.progress();
    progress.done < progress.total || progress.phase == "waiting"
}

pub(crate) fn describe(control: &Control) -> String {
    let progress = control.progress();
    let unit = match progress.phase {
        "downloading" => "MB",
        "embedding" => "definitions",
        _ => "files",
    };
    match progress.total {
        0 => progress.phase.to_owned(),
        total => format!("{}, {} of {total} {unit}", progress.phase, progress.done),
    }
}

/// How far a call is with indexing, if it is at that.
pub(crate) fn indexing(control: &Control) -> Option<String> {
    is_indexing(control).then(|| describe(control))
}

/// Waits for `work` with a progress bar on a terminal. At the limit it is cancelled and left behind.
pub(crate) fn run<T: Send + 'static>(
    limit: Option<Duration>,
    work: impl FnOnce(&Control) -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    let control = Control::default();
    let (sender, receiver) = mpsc::channel();
    let worker_control = control.clone();
    thread::Builder::new().spawn(move || sender.send(work(&worker_control)).is_ok()).map_err(internal)?;

    let started = Instant::now();
    let limit = limit.unwrap_or(Duration::MAX);
    let mut bar = None;
    loop {
        match receiver.recv_timeout(TICK.min(limit.saturating_sub(started.elapsed()))) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Disconnected) => return Err(internal("the command panicked")),
            Err(RecvTimeoutError::Timeout) if started.elapsed() >= limit => {
                let error = timed_out(limit, indexing(&control), "run `girder index`, which has no time limit");
                control.cancel();
                return Err(error);
            }
            Err(RecvTimeoutError::Timeout) => draw(&mut bar, &control),
        }
    }
}

fn draw(bar: &mut Option<ProgressBar>, control: &Control) {
    if !is_indexing(control) || !io::stderr().is_terminal() {
        *bar = None;
        return;
    }
    let progress = control.progress();
    let bar = bar.get_or_insert_with(|| {
        let style = ProgressStyle::with_template("{bar:30} {wide_msg}").expect("the template is valid");
        ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
    });
    bar.update(|state| {
        state.set_len(progress.total as u64);
        state.set_pos(progress.done as u64);
    });
    bar.set_message(describe(control));
}
