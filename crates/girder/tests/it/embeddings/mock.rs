//! A loopback HTTP server, and an embeddings endpoint on it.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) path: String,
    pub(crate) authorization: Option<String>,
    pub(crate) body: Value,
}

/// The status with any headers after it, and the body.
pub(crate) type Response = (&'static str, Vec<u8>);

pub(crate) struct Server {
    pub(crate) url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    scripted: Arc<Mutex<VecDeque<Response>>>,
}

impl Server {
    pub(crate) fn start(answer: impl Fn(&Request) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self { url, requests: Arc::default(), scripted: Arc::default() };
        let (requests, scripted) = (server.requests.clone(), server.scripted.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read(BufReader::new(&stream)) else { continue };
                let (status, body) = scripted.lock().unwrap().pop_front().unwrap_or_else(|| answer(&request));
                requests.lock().unwrap().push(request);
                let head = format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n", body.len());
                let _ = stream.write_all(&[head.as_bytes(), &body].concat());
            }
        });
        server
    }

    /// Its model has a dimension for each of a few topics, and it lists the vectors backwards.
    pub(crate) fn endpoint() -> Self {
        const TOPICS: [[&str; 2]; 3] = [["dog", "puppy"], ["boat", "ship"], ["rain", "drizzle"]];
        Self::start(|request| {
            let embed = |(index, text): (usize, &Value)| {
                let has = |word: &&str| text.as_str().unwrap().split([' ', '.']).any(|it| it == *word);
                let topics = TOPICS.iter().map(|words| f64::from(words.iter().any(has)));
                json!({"index": index, "embedding": topics.chain([0.1]).collect::<Vec<_>>()})
            };
            let data: Vec<_> = request.body["input"].as_array().unwrap().iter().enumerate().rev().map(embed).collect();
            ("200 OK", json!({"data": data}).to_string().into())
        })
    }

    /// Answers the next request so, whatever it is.
    pub(crate) fn then(&self, status: &'static str, body: Value) {
        self.scripted.lock().unwrap().push_back((status, body.to_string().into()));
    }

    /// Those since the last time.
    pub(crate) fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// How many texts each of those requests had.
    pub(crate) fn batches(&self) -> Vec<usize> {
        self.requests().iter().map(|request| request.body["input"].as_array().unwrap().len()).collect()
    }
}

fn read(mut stream: impl BufRead) -> Option<Request> {
    let head: Vec<String> = stream.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)).map(str::to_owned);
    let mut body = vec![0; header("content-length: ").map_or(0, |length| length.parse().unwrap())];
    Read::read_exact(&mut stream, &mut body).ok()?;
    Some(Request {
        path: head.first()?.split(' ').nth(1)?.to_owned(),
        authorization: header("authorization: "),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}
