//! The program, against services of the tests' own.

mod failures;
mod replies;
mod resuming;
mod server;

use server::{Request, Response, Server, completion};
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

const KEY: &str = "the-secret-of-the-tests";

/// Whether a prompt, which is its share of right answers in percent, gets a question right.
fn is_right(request: &Request) -> bool {
    let [percent, question] = request.messages().map(|text| text.parse().unwrap_or(0));
    question * 37 % 100 < percent
}

/// Every question is a number, which is also its answer.
fn answer(request: &Request) -> String {
    match is_right(request) {
        true => format!("It is **{}**.", request.messages()[1]),
        false => "I cannot tell.".to_owned(),
    }
}

fn honest(request: &Request) -> Response {
    completion(answer(request), "stop")
}

/// Answers as `odd` does for the better of the two prompts, and honestly for the other.
fn with_odd_replies(odd: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Server {
    Server::start(move |request| match request.messages()[0] {
        "80" => odd(request),
        _ => honest(request),
    })
}

/// A working directory with a file of questions.
struct Project(TempDir);

impl Project {
    fn new(questions: usize) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        let rows: String = (0..questions).map(|row| format!("{row},{row}\n")).collect();
        project.write_questions(&format!("question,answer\n{rows}"));
        project
    }

    fn write_questions(&self, text: &str) {
        std::fs::write(self.0.path().join("set.csv"), text).unwrap();
    }

    fn files(&self, extension: &str) -> Vec<PathBuf> {
        let files = std::fs::read_dir(self.0.path().join("prompt_studies")).unwrap();
        let files = files.map(|file| file.unwrap().path());
        files
            .filter(|file| file.extension().unwrap() == extension)
            .collect()
    }

    /// The program, comparing the prompts 40 and 80 and any in `options`.
    fn program(&self, server: &Server, options: &str) -> Command {
        let mut program = Command::new(env!("CARGO_BIN_EXE_prompt_selection"));
        program
            .args("--prompt 40 --prompt 80 --questions set.csv --seed 1".split(' '))
            .args(["--url", &server.url, "--model", "test", "--key-from", "KEY"])
            .args(options.split_whitespace())
            .env("KEY", KEY)
            .current_dir(&self.0);
        program
    }

    #[track_caller]
    fn certifies(&self, server: &Server, options: &str, prompt: &str) -> String {
        certifies(self.program(server, options), prompt)
    }

    #[track_caller]
    fn fails(&self, server: &Server, options: &str, cause: &str) -> String {
        let output = self.program(server, options).output().unwrap();
        let printed = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && output.stdout.is_empty(),
            "{printed}"
        );
        assert!(printed.contains(cause), "{printed}");
        printed
    }
}

/// Returns all that the program prints.
#[track_caller]
fn certifies(mut program: Command, prompt: &str) -> String {
    let output = program.output().unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    let is_verdict = |line: &str| {
        let is_proved = line.starts_with("Certified") || line.starts_with("Exact");
        is_proved && line.contains(&format!(": {prompt} "))
    };
    assert!(
        output.status.success() && printed.lines().any(is_verdict),
        "{printed}"
    );
    printed
}
