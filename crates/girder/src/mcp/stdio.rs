//! The transport, which also decides when the server's life is over.

use std::collections::HashSet;
use std::{future, io, process};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncReadExt, Chain, Stdin, Stdout};

use crate::output::Exit;

/// A longer request is refused without being kept in memory.
const MAX_REQUEST_BYTES: usize = 4 << 20;

/// Lines on stdin and stdout. The end of input is held back until every request has its answer, because rmcp would
/// give up on them after a few seconds.
pub(super) struct Stdio {
    lines: AsyncRwTransport<RoleServer, Chain<Stdin, &'static [u8]>, Stdout>,
    unanswered: HashSet<RequestId>,
    input_ended: bool,
}

impl Stdio {
    pub(super) fn open() -> Self {
        #[cfg(unix)]
        std::thread::spawn(exit_when_stdout_closes);
        // The last line counts even without its newline.
        let input = tokio::io::stdin().chain(&b"\n"[..]);
        let lines = AsyncRwTransport::new(input, tokio::io::stdout()).with_max_line_length(MAX_REQUEST_BYTES);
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
