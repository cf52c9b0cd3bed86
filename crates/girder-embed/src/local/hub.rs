//! Downloads a model from the Hugging Face hub into `models/<owner>/<name>/<revision>`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use reqwest::StatusCode;
use reqwest::blocking::Response;
use serde::Deserialize;

use super::layout::{Layout, TOKENIZER, WEIGHTS};
use crate::{Error, Result, http};

const DEFAULT_HUB: &str = "https://huggingface.co";
const TOKEN_VARIABLE: &str = "HF_TOKEN";
/// Holds the last revision that was fetched whole.
const LATEST: &str = "latest";

pub(super) fn folder(home: &Path, name: &str) -> PathBuf {
    home.join("models").join(name)
}

/// A name with no owner is one of sentence-transformers' own, as in that library.
pub(super) fn full_name(model: &str) -> Result<String> {
    let (owner, name) = model.split_once('/').unwrap_or(("sentence-transformers", model));
    let is_plain = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
    };
    if !is_plain(owner) || !is_plain(name) {
        let example = crate::DEFAULT_MODEL;
        return Err(Error::Request(format!("`{model}` is neither a folder nor a name on the hub, such as {example}")));
    }
    Ok(format!("{owner}/{name}"))
}

/// Gives the revision that is now on disk: the hub's newest, or with the hub out of reach, the last one fetched.
pub(super) fn fetch(home: &Path, name: &str, report: &dyn Fn(u64, u64)) -> Result<String> {
    let model = folder(home, name);
    let revision = match newest_revision(name) {
        Err(error @ Error::Remote(_)) => return fs::read_to_string(model.join(LATEST)).map_err(|_| error),
        revision => revision?,
    };
    let folder = model.join(&revision);
    fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
    let lock = model.join("lock");
    let _held = File::create(&lock).and_then(|file| file.lock().map(|()| file)).map_err(Error::at(&lock))?;

    let provide = |file: &str| {
        let path = folder.join(file);
        if path.exists() {
            return Ok(());
        }
        let response = get(&format!("{name}/resolve/{revision}/{file}"))?;
        response.map_or(Ok(()), |response| save(response, &path, report).map_err(Error::at(&path)))
    };
    // The small files first, so that a model that cannot run costs no large download.
    Layout::read(&folder, &provide)?;
    for file in [TOKENIZER, WEIGHTS] {
        provide(file)?;
        if !folder.join(file).exists() {
            return Err(Error::Request(format!("{name} has no {file}, which Girder needs")));
        }
    }
    fs::write(model.join(LATEST), &revision).map_err(Error::at(&model))?;
    Ok(revision)
}

fn newest_revision(name: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Model {
        sha: String,
    }
    let response = get(&format!("api/models/{name}"))?;
    let response = response.ok_or_else(|| Error::Request(format!("{name} is neither a folder nor on the hub")))?;
    let revision = response.json().ok().map(|Model { sha }| sha);
    let revision = revision.filter(|sha| !sha.is_empty() && sha.chars().all(|it| it.is_ascii_hexdigit()));
    revision.ok_or_else(|| Error::Remote(format!("the hub did not say which revision {name} is at")))
}

/// None if the hub has no such thing.
fn get(path: &str) -> Result<Option<Response>> {
    let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty());
    let url = format!("{}/{path}", hub.as_deref().unwrap_or(DEFAULT_HUB).trim_end_matches('/'));
    let failure = |cause: String| Error::Remote(format!("cannot fetch {path} from the model hub: {cause}"));
    let response = http::authorised(http::client()?.get(url), TOKEN_VARIABLE).send();
    let response = response.map_err(|error| failure(http::causes(error)))?;
    match response.status() {
        status if status.is_success() => Ok(Some(response)),
        StatusCode::NOT_FOUND => Ok(None),
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
            Err(failure(format!("{status}; check the name, or set {TOKEN_VARIABLE} if the model is private")))
        }
        status => Err(failure(status.to_string())),
    }
}

/// The file appears whole or not at all. A reply that is cut short fails to read.
fn save(mut response: Response, path: &Path, report: &dyn Fn(u64, u64)) -> std::io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let partial = path.with_extension("partial");
    let mut file = File::create(&partial)?;
    let (mut buffer, mut done, total) = (vec![0; 1 << 16], 0, response.content_length().unwrap_or(0));
    while let length @ 1.. = response.read(&mut buffer)? {
        file.write_all(&buffer[..length])?;
        done += length as u64;
        report(done, total);
    }
    file.sync_all()?;
    drop(file);
    fs::rename(partial, path)
}
