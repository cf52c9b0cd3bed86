//! What a sentence-transformers folder declares about its model.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::bert::{Config, Pooling};
use crate::embedder::Role;
use crate::{Error, Result};

pub(super) const WEIGHTS: &str = "model.safetensors";
pub(super) const TOKENIZER: &str = "tokenizer.json";

#[derive(Debug)]
pub(super) struct Layout {
    pub network: Config,
    pub pooling: Pooling,
    /// Whether vectors are compared by their angle alone.
    pub is_unit: bool,
    pub max_tokens: usize,
    pub lower_case: bool,
    query_prefix: String,
    passage_prefix: String,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    #[serde(rename = "type")]
    class: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    max_seq_length: Option<usize>,
    do_lower_case: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    prompts: HashMap<String, String>,
    default_prompt_name: Option<String>,
    similarity_fn_name: Option<String>,
}

/// Puts a file in the folder before it is read, if there is such a file to be had.
type Provide<'a> = &'a dyn Fn(&str) -> Result<()>;

impl Layout {
    pub(super) fn read(folder: &Path, provide: Provide) -> Result<Self> {
        let network = network(folder, provide)?;
        let (mut pooling, mut is_normalised) = (Pooling::Mean, false);
        for module in json::<Vec<Module>>(folder, "modules.json", provide)?.unwrap_or_default() {
            let is_inside = Path::new(&module.path).components().all(|part| matches!(part, Component::Normal(_)));
            match module.class.rsplit('.').next() {
                Some("Transformer") if module.path.is_empty() => {}
                Some("Pooling") if is_inside => {
                    let name = format!("{}/config.json", module.path);
                    let config = json(folder, name.trim_start_matches('/'), provide)?;
                    pooling = pooling_of(&config.ok_or_else(|| Error::file(&folder.join(name), "it is missing"))?)?;
                }
                Some("Normalize") => is_normalised = true,
                _ => return Err(unsupported(&format!("the module `{}` at `{}`", module.class, module.path))),
            }
        }
        let input: Input = json(folder, "sentence_bert_config.json", provide)?.unwrap_or_default();
        let usage: Usage = json(folder, "config_sentence_transformers.json", provide)?.unwrap_or_default();
        let prefix = |names: &[&str]| {
            let names = names.iter().copied().chain(usage.default_prompt_name.as_deref());
            names.filter_map(|name| usage.prompts.get(name)).find(|it| !it.is_empty()).cloned().unwrap_or_default()
        };
        Ok(Self {
            max_tokens: input.max_seq_length.unwrap_or(usize::MAX).max(8).min(network.max_position_embeddings),
            network,
            pooling,
            is_unit: is_normalised || usage.similarity_fn_name.as_deref() != Some("dot"),
            lower_case: input.do_lower_case,
            query_prefix: prefix(&["query"]),
            passage_prefix: prefix(&["document", "passage", "corpus"]),
        })
    }

    pub(super) fn prefix(&self, role: Role) -> &str {
        match role {
            Role::Query => &self.query_prefix,
            Role::Passage => &self.passage_prefix,
        }
    }
}

fn network(folder: &Path, provide: Provide) -> Result<Config> {
    let path = folder.join("config.json");
    let config: Value = json(folder, "config.json", provide)?
        .ok_or_else(|| Error::Request(format!("{} is missing, so this is no model", path.display())))?;
    let architecture = config["model_type"].as_str().unwrap_or("unnamed");
    if architecture != "bert" {
        return Err(unsupported(&format!("the architecture `{architecture}`")));
    }
    if let Some(positions) = config["position_embedding_type"].as_str().filter(|&kind| kind != "absolute") {
        return Err(unsupported(&format!("the position embedding `{positions}`")));
    }
    serde_json::from_value(config).map_err(|error| Error::file(&path, error))
}

/// Older folders have a flag for each mode, and newer ones name it.
fn pooling_of(config: &Map<String, Value>) -> Result<Pooling> {
    if config.get("include_prompt") == Some(&Value::Bool(false)) {
        return Err(unsupported("pooling that leaves out the prompt"));
    }
    let flagged = config.iter().filter(|(_, on)| **on == true).filter_map(|(key, _)| key.strip_prefix("pooling_mode_"));
    let modes: Vec<&str> = flagged.chain(config.get("pooling_mode").and_then(Value::as_str)).collect();
    match modes[..] {
        ["mean" | "mean_tokens"] => Ok(Pooling::Mean),
        ["cls" | "cls_token"] => Ok(Pooling::First),
        ["max" | "max_tokens"] => Ok(Pooling::Max),
        _ => Err(unsupported(&format!("the pooling `{}`", modes.join(" + ")))),
    }
}

fn unsupported(what: &str) -> Error {
    Error::Request(format!(
        "{what} is not supported; choose a BERT sentence-transformer such as {}, or serve this model and use `girder \
         embeddings openai`",
        crate::DEFAULT_MODEL
    ))
}

fn json<T: DeserializeOwned>(folder: &Path, name: &str, provide: Provide) -> Result<Option<T>> {
    provide(name)?;
    let path = folder.join(name);
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.map_err(Error::at(&path))?,
    };
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map(Some).map_err(|error| Error::file(&path, error))
}
