//! An OpenAI-compatible service on the loopback interface, which throttles, hangs and fails.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

pub const KEY: &str = "the-key-of-the-test-service";

const MOST_AT_ONCE: usize = 14;
const LATENCY: Duration = Duration::from_millis(1);

/// Counts of requests.
#[derive(Default)]
pub struct Meter {
    seen: AtomicUsize,
    at_work: AtomicUsize,
    /// Those that the model worked on, whether or not the answer arrived.
    pub billed: AtomicUsize,
    pub throttled: AtomicUsize,
    pub hung: AtomicUsize,
    pub failed: AtomicUsize,
}

/// Starts a service whose model replies to a prompt and a question, and returns its base URL.
pub fn start(model: fn(&str, &str) -> String) -> (String, Arc<Meter>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let meter = Arc::new(Meter::default());
    let shared = meter.clone();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let meter = shared.clone();
            thread::spawn(move || while serve(&stream, &meter, model).is_some() {});
        }
    });
    (url, meter)
}

/// Serves one request, unless the client has gone.
fn serve(mut stream: &TcpStream, meter: &Meter, model: fn(&str, &str) -> String) -> Option<()> {
    let (head, body) = read_request(stream)?;
    let count = |counter: &AtomicUsize| counter.fetch_add(1, SeqCst);
    let number = count(&meter.seen);
    let (status, reply) = if head[0] != "post /v1/chat/completions http/1.1" {
        ("404 Not Found", json!({}))
    } else if !head.contains(&format!("authorization: bearer {KEY}")) {
        ("401 Unauthorized", json!({ "error": head }))
    } else if number % 101 == 50 || meter.at_work.load(SeqCst) >= MOST_AT_ONCE {
        count(&meter.throttled);
        ("429 Too Many Requests\r\nRetry-After: 0", json!({}))
    } else if number % 37 == 20 {
        count(&meter.failed);
        ("500 Internal Server Error", json!({}))
    } else if number % 499 == 3 {
        count(&meter.hung);
        count(&meter.billed);
        // Until the client gives up.
        return stream.read(&mut [0]).ok().and(None);
    } else {
        count(&meter.billed);
        count(&meter.at_work);
        thread::sleep(LATENCY);
        meter.at_work.fetch_sub(1, SeqCst);
        let [prompt, question] = [0, 1].map(|turn| body["messages"][turn]["content"].as_str());
        let message = json!({ "content": model(prompt?, question?) });
        ("200 OK", json!({ "choices": [{ "message": message }] }))
    };
    let length = reply.to_string().len();
    let response = format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n{reply}");
    stream.write_all(response.as_bytes()).ok()
}

/// The lines of the head, in lower case, and the body.
fn read_request(stream: &TcpStream) -> Option<(Vec<String>, Value)> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines
        .take_while(|line| !line.is_empty())
        .map(|line| line.to_lowercase())
        .collect();
    let length = (head.iter()).find_map(|line| line.strip_prefix("content-length: "))?;
    let body = serde_json::from_reader(reader.take(length.parse().ok()?)).ok()?;
    Some((head, body))
}
