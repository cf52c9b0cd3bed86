//! `girder embeddings`, and the thread that keeps a long-lived session's vectors up to date.

use std::ops::Deref;
use std::thread;

use girder_tools::{EmbeddingsRequest, Session, ToolError};

use crate::cli::Provider;
use crate::job;
use crate::output::{Failure, internal, print_line, render, warn};

pub(crate) fn choose(provider: Option<Provider>, json: bool) -> Result<(), Failure> {
    let request = match provider {
        None => EmbeddingsRequest::Show,
        Some(Provider::None) => EmbeddingsRequest::None,
        Some(Provider::Local { model }) => EmbeddingsRequest::Local { model },
        Some(Provider::Openai { url, model, key_env }) => {
            EmbeddingsRequest::OpenAi { url, model, key_variable: key_env }
        }
    };
    let reply = job::run(None, move |control| girder_tools::embeddings(&request, control))?;
    Ok(print_line(render("embeddings", reply, json))?)
}

pub(crate) fn keep_up(session: impl Deref<Target = Session> + Send + 'static) -> Result<(), ToolError> {
    thread::Builder::new().spawn(move || session.keep_embedding(|failure| warn(failure))).map(drop).map_err(internal)
}
