//! Keeps the saved index up to date for as long as a session is open.

use std::time::Duration;

use girder_tools::{Reply, Session};

use crate::output::{Failure, warn};

/// How often the files are checked when the system will not watch them.
const POLL: Duration = Duration::from_secs(2);

/// Whether something else refreshes the index when there are no events to go by.
#[derive(PartialEq)]
pub(crate) enum Fallback {
    Calls,
    Polling,
}

/// Follows a session on which `watch` has been called, and reports each new generation.
pub(crate) fn follow(
    session: &Session,
    fallback: Fallback,
    mut report: impl FnMut(Reply) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut patience = Duration::MAX;
    while !session.is_closed() {
        if let Some(failure) = session.watch_failure().filter(|_| patience != POLL) {
            if fallback == Fallback::Calls {
                warn(format_args!("{failure}; they are checked at each call instead"));
                return Ok(());
            }
            warn(format_args!("{failure}; they are checked every {} s instead", POLL.as_secs()));
            patience = POLL;
        }
        match session.await_change(patience) {
            Ok(update) => update.map_or(Ok(()), &mut report)?,
            Err(error) => warn(error.message),
        }
    }
    Ok(())
}
