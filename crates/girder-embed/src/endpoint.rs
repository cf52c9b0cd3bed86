//! Any server that speaks OpenAI's `POST /embeddings`.

use std::io::Read;
use std::time::{Duration, Instant};

use reqwest::StatusCode;
use reqwest::blocking::Response;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::embedder::{Provider, Role};
use crate::{Error, Patience, Result, Setting, Vector, http};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const MAX_REPLY_BYTES: u64 = 64 << 20;
/// The codes of a 429 that waiting does not cure.
const OUT_OF_CREDIT: [&str; 2] = ["insufficient_quota", "credit_balance_exhausted"];

/// Checks the arguments, and sends nothing.
pub fn choose_endpoint(url: &str, model: &str, key_variable: &str) -> Result<Setting> {
    Endpoint::new(url, model, key_variable)?;
    Ok(Setting::OpenAi { url: url.to_owned(), model: model.to_owned(), key_env: key_variable.to_owned() })
}

pub(crate) struct Endpoint {
    url: Url,
    model: String,
    key_variable: String,
}

struct Limits {
    retries: u32,
    longest_wait: Duration,
    reply: Duration,
}

const HURRIED: Limits = Limits { retries: 2, longest_wait: Duration::from_secs(2), reply: Duration::from_secs(15) };
const PATIENT: Limits = Limits { retries: 7, longest_wait: Duration::from_secs(120), reply: Duration::from_secs(300) };

struct Refusal {
    cause: String,
    /// The least to wait before trying again. None if that would not help.
    retry_after: Option<Duration>,
}

impl Endpoint {
    /// No error repeats its argument, which may be a key in the wrong place.
    pub(crate) fn new(url: &str, model: &str, key_variable: &str) -> Result<Self> {
        let refuse = |message: &str| Err(Error::Request(message.to_owned()));
        let Some(mut url) = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return refuse("the URL must start with http:// or https://, as in https://api.openai.com/v1");
        };
        if !url.username().is_empty() || url.password().is_some() {
            return refuse("the URL is saved, so it may hold no user or password; put the key in the environment");
        }
        if model.trim().is_empty() {
            return refuse("the model's name is empty");
        }
        if key_variable.is_empty() || !key_variable.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
            return refuse("--key-env takes the name of an environment variable, and not the key");
        }
        let base = url.path().trim_end_matches('/').trim_end_matches("/embeddings");
        url.set_path(&format!("{base}/embeddings"));
        Ok(Self { url, model: model.to_owned(), key_variable: key_variable.to_owned() })
    }

    fn ask(&self, body: &Value, limits: &Limits) -> std::result::Result<Vec<u8>, Refusal> {
        let client = http::client().map_err(|error| Refusal { cause: error.to_string(), retry_after: None })?;
        let request = client.post(self.url.clone()).timeout(limits.reply).json(body);
        let response = http::authorised(request, &self.key_variable).send().map_err(|error| Refusal {
            // A connection that broke may hold next time. One that cannot be made, or hangs, is reported at once.
            retry_after: (error.is_request() && !error.is_connect() && !error.is_timeout()).then_some(Duration::ZERO),
            cause: http::causes(error),
        })?;
        let (status, asked_wait) = (response.status(), asked_wait(&response));
        let mut reply = Vec::new();
        let read = response.take(MAX_REPLY_BYTES).read_to_end(&mut reply);
        if !status.is_success() {
            return Err(self.refusal(status, asked_wait, &reply));
        }
        read.map(|_| reply).map_err(|error| Refusal { cause: error.to_string(), retry_after: Some(Duration::ZERO) })
    }

    fn refusal(&self, status: StatusCode, asked_wait: Duration, reply: &[u8]) -> Refusal {
        let error = &serde_json::from_slice::<Value>(reply).unwrap_or_default()["error"];
        let variable = &self.key_variable;
        let detail = match (status, http::secret(variable)) {
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, None) => format!("{variable} is not set"),
            // The server's own words would quote a part of the key.
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) => format!("it refused the key in {variable}"),
            _ => error["message"].as_str().or(error.as_str()).unwrap_or("no reason given").to_owned(),
        };
        let is_spent = OUT_OF_CREDIT.iter().any(|&code| error["code"] == code || error["type"] == code);
        let may_pass =
            status.is_server_error() || matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT);
        Refusal { cause: format!("{status}: {detail}"), retry_after: (may_pass && !is_spent).then_some(asked_wait) }
    }

    fn failure(&self, cause: &str) -> Error {
        let cause = http::secret(&self.key_variable).map_or(cause.to_owned(), |key| cause.replace(&key, "[key]"));
        let cause: String = cause.chars().map(|it| if it.is_control() { ' ' } else { it }).take(200).collect();
        Error::Remote(format!("{}: {cause}", &self.url[..url::Position::AfterPath]))
    }

    fn vectors(&self, reply: &[u8], wanted: usize) -> Result<Vec<Vector>> {
        #[derive(Deserialize)]
        struct Reply {
            data: Vec<Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            index: usize,
            embedding: Vec<f32>,
        }
        let Reply { mut data } = serde_json::from_slice(reply)
            .map_err(|error| self.failure(&format!("the reply is not a list of embeddings: {error}")))?;
        data.sort_by_key(|entry| entry.index);
        if !data.iter().map(|entry| entry.index).eq(0..wanted) {
            return Err(self.failure(&format!("the reply does not have one embedding for each of {wanted} texts")));
        }
        if data.iter().any(|entry| entry.embedding.len() != data[0].embedding.len()) {
            return Err(self.failure("the reply's embeddings differ in length"));
        }
        data.iter().map(|entry| Vector::new(&entry.embedding, true)).collect()
    }
}

impl Provider for Endpoint {
    fn identity(&self) -> String {
        format!("{} {}", self.url, self.model)
    }

    fn embed(&self, texts: &[&str], _: Role, patience: Patience) -> Result<Vec<Vector>> {
        let limits = if patience.is_hurried { HURRIED } else { PATIENT };
        let body = json!({"model": self.model, "input": texts, "encoding_format": "float"});
        let mut retries = 0;
        loop {
            let refusal = match self.ask(&body, &limits) {
                Ok(reply) => return self.vectors(&reply, texts.len()),
                Err(refusal) => refusal,
            };
            let least = refusal.retry_after.filter(|&wait| retries < limits.retries && wait <= limits.longest_wait);
            let least = least.ok_or_else(|| self.failure(&refusal.cause))?;
            pause(least.max(FIRST_WAIT * (1 << retries)).mul_f64(1.0 + fastrand::f64() / 4.0), patience)?;
            retries += 1;
        }
    }
}

/// Zero if the server names no number of seconds.
fn asked_wait(response: &Response) -> Duration {
    let seconds = response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.trim().parse().ok());
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or_default()
}

fn pause(length: Duration, patience: Patience) -> Result<()> {
    let started = Instant::now();
    while started.elapsed() < length {
        if (patience.is_cancelled)() {
            return Err(Error::Cancelled);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}
