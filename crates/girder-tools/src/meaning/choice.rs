//! `embeddings`: choosing the provider, and showing the choice.

use girder_embed::{Embedder, Error, Patience, Setting, choose_endpoint, choose_local};
use girder_index::{Control, Progress};
use serde::Serialize;

use super::not_ready;
use crate::reply::Report;
use crate::views::put;
use crate::{Reply, ToolError};

pub enum EmbeddingsRequest {
    Show,
    None,
    Local { model: String },
    OpenAi { url: String, model: String, key_variable: String },
}

#[derive(Serialize)]
struct Chosen {
    #[serde(flatten)]
    setting: Setting,
    warnings: Vec<String>,
}

/// Carries out the request for every project of this user. A choice that fails leaves the last one in force.
pub fn embeddings(request: &EmbeddingsRequest, control: &Control) -> Result<Reply, ToolError> {
    let home = girder_index::home()?;
    let megabytes = |bytes: u64| (bytes / 1_000_000) as usize;
    let report =
        |done, total| control.report(Progress { phase: "downloading", done: megabytes(done), total: megabytes(total) });
    let setting = match request {
        EmbeddingsRequest::Show => Setting::read(&home),
        EmbeddingsRequest::None => Ok(Setting::None),
        EmbeddingsRequest::Local { model } => choose_local(&home, model, &report),
        EmbeddingsRequest::OpenAi { url, model, key_variable } => choose_endpoint(url, model, key_variable),
    };
    let setting = setting.map_err(explain)?;
    if !matches!(request, EmbeddingsRequest::Show) {
        setting.write(&home).map_err(explain)?;
    }
    // An endpoint that fails is still saved: its key may be set only where the agent runs.
    let trial = Embedder::open(&home, &setting).and_then(|embedder| match (embedder, request) {
        (Some(embedder), EmbeddingsRequest::OpenAi { .. }) => {
            let patience = Patience { is_hurried: true, is_cancelled: &|| control.is_cancelled() };
            embedder.queries(&["a first text"], patience).map(drop)
        }
        _ => Ok(()),
    });
    Ok(Reply::new(Chosen { setting, warnings: trial.err().iter().map(Error::to_string).collect() }))
}

fn explain(error: Error) -> ToolError {
    match error {
        Error::Request(message) => ToolError::invalid(message),
        error => not_ready(error),
    }
}

impl Report for Chosen {
    fn rows(&self) -> usize {
        0
    }

    fn text(&self, _rows: usize) -> String {
        let mut text = match &self.setting {
            Setting::None => "embeddings: none\nsearch goes by words; `girder embeddings local` adds meaning\n".into(),
            Setting::Local { model, revision: None } => format!("embeddings: local\nmodel: {model}\n"),
            Setting::Local { model, revision: Some(revision) } => {
                format!("embeddings: local\nmodel: {model}\nrevision: {revision}\n")
            }
            Setting::OpenAi { url, model, key_env } => format!(
                "embeddings: openai\nmodel: {model}\nurl: {url}\nkey: from {key_env}\n\
                 queries, and words from each project's code, are sent there\n"
            ),
        };
        if self.setting != Setting::None {
            put!(text, "`girder index` computes a project's vectors; a server does so in the background");
        }
        self.warnings.iter().for_each(|warning| put!(text, "warning: {warning}"));
        text
    }
}
