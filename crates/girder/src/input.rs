//! Reads JSON from files and stdin.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use serde_json::{Value, json};

use crate::cli::Params;
use crate::output::Failure;

const STDIN: &str = "-";

/// The arguments of `girder tool`; an empty object if none were given.
pub(crate) fn params(params: &Params) -> Result<Value, Failure> {
    let path = if params.stdin { Some(Path::new(STDIN)) } else { params.file.as_deref() };
    let parsed = match (path, &params.inline) {
        (Some(path), _) => serde_json::from_str(&read(path)?),
        (None, Some(text)) => serde_json::from_str(text),
        (None, None) => Ok(json!({})),
    };
    parsed.map_err(|error| {
        Failure::usage(format!(r#"the params are not JSON ({error}); pass an object such as {{"name": "main"}}"#))
    })
}

/// The arguments, with the text of stdin in place of a `-` for one of them.
pub(crate) fn with_stdin_for(name: &str, mut params: Value) -> Result<Value, Failure> {
    if params[name] == STDIN {
        params[name] = read(Path::new(STDIN))?.into();
    }
    Ok(params)
}

fn read(path: &Path) -> Result<String, Failure> {
    io::read_to_string(open(path)?).map_err(|error| unreadable(path, error))
}

/// The values of a JSON Lines file, each as soon as its line is complete. Blank lines are skipped.
pub(crate) fn json_lines(path: &Path) -> Result<impl Iterator<Item = Result<Value, Failure>>, Failure> {
    let lines =
        open(path)?.lines().zip(1..).filter(|(line, _)| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    Ok(lines.map(move |(line, number): (_, usize)| {
        serde_json::from_str(&line.map_err(|error| unreadable(path, error))?).map_err(|error| {
            Failure::usage(format!("line {number} of {} is not JSON, from column {}", name(path), error.column()))
        })
    }))
}

/// Opens text, honouring a byte-order mark.
fn open(path: &Path) -> Result<impl BufRead + use<>, Failure> {
    let bytes: Box<dyn Read> = if path == STDIN {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(|error| unreadable(path, error))?)
    };
    Ok(BufReader::new(DecodeReaderBytes::new(bytes)))
}

fn unreadable(path: &Path, error: io::Error) -> Failure {
    Failure::usage(format!("cannot read {}: {error}", name(path)))
}

fn name(path: &Path) -> String {
    if path == STDIN { "stdin".to_owned() } else { path.display().to_string() }
}
