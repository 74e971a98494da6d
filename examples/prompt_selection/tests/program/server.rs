//! An HTTP server on the loopback interface, which answers as a test tells it to.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    /// The lines before the body, in lower case.
    pub head: Vec<String>,
    pub body: Value,
}

impl Request {
    /// The prompt and the question.
    pub fn messages(&self) -> [&str; 2] {
        [0, 1].map(|turn| self.body["messages"][turn]["content"].as_str().unwrap())
    }
}

/// A status, which headers may follow, and a body.
pub type Response = (String, Value);

pub fn completion(content: impl Into<Value>, finish_reason: &str) -> Response {
    let choice =
        json!({ "message": { "content": content.into() }, "finish_reason": finish_reason });
    ("200 OK".to_owned(), json!({ "choices": [choice] }))
}

pub fn error(status: &str, message: &str) -> Response {
    (
        status.to_owned(),
        json!({ "error": { "message": message } }),
    )
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::new((requests.clone(), respond));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || while serve(&stream, &shared.0, &shared.1).is_some() {});
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// Serves one request, unless the client has gone.
fn serve(
    mut stream: &TcpStream,
    requests: &Mutex<Vec<Request>>,
    respond: impl Fn(&Request) -> Response,
) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines
        .take_while(|line| !line.is_empty())
        .map(|line| line.to_lowercase())
        .collect();
    let length = (head.iter()).find_map(|line| line.strip_prefix("content-length: "))?;
    let body = serde_json::from_reader(reader.take(length.parse().ok()?)).ok()?;

    let mut requests = requests.lock().unwrap();
    let request = Request {
        number: requests.len(),
        head,
        body,
    };
    requests.push(request.clone());
    drop(requests);

    let (status, body) = match &*request.head[0] {
        "post /v1/chat/completions http/1.1" => respond(&request),
        _ => error("404 Not Found", "no such page"),
    };
    let length = body.to_string().len();
    let response = format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n{body}");
    stream.write_all(response.as_bytes()).ok()
}
