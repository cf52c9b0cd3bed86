//! The transport, which also decides when the server's life is over.

use std::collections::HashSet;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::{future, io, process};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncReadExt, AsyncWrite, Chain, Stdin, Stdout};

use crate::output::Exit;

/// A longer request is refused without being kept in memory.
const MAX_REQUEST_MIB: usize = 4;
/// How rmcp ends its own refusal of a request that is too long or malformed.
const BARE_REFUSAL: &[u8] = b"\"message\":\"Invalid request\"}}\n";
/// Well below what tokio's stdout takes whole in one write.
const MAX_REFUSAL_BYTES: usize = 64 << 10;

/// Lines on stdin and stdout. The end of input is held back until every request has its answer, because rmcp would
/// give up on them after a few seconds.
pub(super) struct Stdio {
    lines: AsyncRwTransport<RoleServer, Chain<Stdin, &'static [u8]>, Explaining>,
    unanswered: HashSet<RequestId>,
    input_ended: bool,
}

impl Stdio {
    pub(super) fn open() -> Self {
        #[cfg(unix)]
        std::thread::spawn(exit_when_stdout_closes);
        // The last line counts even without its newline.
        let input = tokio::io::stdin().chain(&b"\n"[..]);
        let lines =
            AsyncRwTransport::new(input, Explaining(tokio::io::stdout())).with_max_line_length(MAX_REQUEST_MIB << 20);
        Self { lines, unanswered: HashSet::new(), input_ended: false }
    }

    fn track(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            JsonRpcMessage::Request(request) => {
                self.unanswered.insert(request.id.clone());
            }
            JsonRpcMessage::Notification(message) => {
                if let ClientNotification::CancelledNotification(cancelled) = &message.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.remove(id);
                }
            }
            _ => {}
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answered = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        if let Some(id) = answered {
            self.unanswered.remove(id);
        }
        let sending = self.lines.send(message);
        async { sending.await.map_err(|_| client_left()) }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if !self.input_ended {
            if let Some(message) = self.lines.receive().await {
                self.track(&message);
                return Some(message);
            }
            self.input_ended = true;
        }
        if self.unanswered.is_empty() {
            return None;
        }
        // To send an answer, the caller has to drop this future; it then asks again.
        future::pending().await
    }

    async fn close(&mut self) -> io::Result<()> {
        self.lines.close().await
    }
}

/// Stdout, with the limit named in rmcp's refusal. rmcp writes that itself, and has no setting for its words.
struct Explaining(Stdout);

impl AsyncWrite for Explaining {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let stdout = Pin::new(&mut self.0);
        let Some(start) = bytes.strip_suffix(BARE_REFUSAL).filter(|start| start.len() < MAX_REFUSAL_BYTES) else {
            return stdout.poll_write(context, bytes);
        };
        let message = format!("Invalid request: it is malformed, or longer than the limit of {MAX_REQUEST_MIB} MiB");
        let end = format!("\"message\":\"{message}\"}}}}\n");
        stdout.poll_write(context, &[start, end.as_bytes()].concat()).map_ok(|_| bytes.len())
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}

fn client_left() -> ! {
    process::exit(Exit::Done as i32)
}

/// Notices a client that died during a long call, which otherwise only the next write would.
#[cfg(unix)]
fn exit_when_stdout_closes() {
    use rustix::event::{PollFd, PollFlags, poll};

    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
    if rustix::io::retry_on_intr(|| poll(&mut watched, None)).is_ok()
        && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
    {
        client_left();
    }
}
