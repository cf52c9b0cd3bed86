//! What a command prints, and the status that it exits with.

use std::fmt::Display;
use std::io::{self, Write};

use girder_tools::{ErrorCode, Reply, ToolError, envelope};

#[derive(Clone, Copy)]
pub(crate) enum Exit {
    Done = 0,
    Internal = 1,
    Usage = 2,
    ToolError = 3,
    NotReady = 4,
    TestsFailed = 5,
    TimedOut = 124,
    Interrupted = 130,
}

/// Why a command stopped.
pub(crate) struct Failure {
    error: ToolError,
    exit: Exit,
}

impl Failure {
    /// The command was given something that it cannot read, so no tool ran.
    pub(crate) fn usage(message: String) -> Self {
        Self { error: ToolError::new(ErrorCode::InvalidArgument, message), exit: Exit::Usage }
    }

    /// Prints the failure of the tool or command `name`.
    pub(crate) fn report(self, name: &str, json: bool) -> Exit {
        // There is nowhere left to report a failed write, and the status still tells.
        let _ = if json {
            print_line(envelope(name, &Err(self.error)))
        } else {
            writeln!(io::stderr(), "{}", error_text(&self.error))
        };
        self.exit
    }
}

impl From<ToolError> for Failure {
    fn from(error: ToolError) -> Self {
        let exit = match error.code {
            ErrorCode::Internal => Exit::Internal,
            ErrorCode::NotReady => Exit::NotReady,
            ErrorCode::Timeout => Exit::TimedOut,
            ErrorCode::Cancelled => Exit::Interrupted,
            ErrorCode::InvalidArgument
            | ErrorCode::NotFound
            | ErrorCode::Ambiguous
            | ErrorCode::OutsideRoot
            | ErrorCode::Refused
            | ErrorCode::Io
            | ErrorCode::Git => Exit::ToolError,
        };
        Self { error, exit }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        internal(error).into()
    }
}

pub(crate) fn internal(cause: impl Display) -> ToolError {
    ToolError::new(ErrorCode::Internal, cause.to_string())
}

/// An error as both a person and a model read it.
pub(crate) fn error_text(error: &ToolError) -> String {
    format!("error: {}", error.message)
}

pub(crate) fn warn(message: impl Display) {
    // There is nowhere left to report a failed write.
    let _ = writeln!(io::stderr(), "warning: {message}");
}

pub(crate) fn render(name: &str, reply: Reply, json: bool) -> String {
    if json { envelope(name, &Ok(reply)).to_string() } else { reply.text() }
}

pub(crate) fn print_line(line: impl Display) -> io::Result<()> {
    Stdout.write_all(format!("{line}\n").as_bytes())
}

/// Standard output that ends the process quietly once its reader has had enough, as `head` does.
pub(crate) struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes).map_err(exit_if_closed)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().map_err(exit_if_closed)
    }
}

fn exit_if_closed(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::BrokenPipe {
        std::process::exit(Exit::Done as i32);
    }
    io::Error::new(error.kind(), format!("cannot write to stdout: {error}"))
}
