//! Building, starting and questioning the workers.

use bench_harness::Result;
use std::{
    env,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

/// towline first.
pub const LIBRARIES: [&str; 5] = [
    "towline",
    "towline-serial",
    "bevy-serial",
    "bevy-parallel",
    "flecs",
];

/// Whether it is not towline.
pub fn is_peer(library: &str) -> bool {
    !library.starts_with("towline")
}

/// Builds one worker by itself: together, Cargo would give serial Bevy the parallel one's features.
pub fn build(library: &str) -> Result {
    let family = library.split('-').next().unwrap_or(library);
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(["build", "--release", "--bin", library, "--manifest-path"]);
    cargo.arg(format!(
        "{}/../worker-{family}/Cargo.toml",
        env!("CARGO_MANIFEST_DIR")
    ));
    if library == "bevy-parallel" {
        cargo.args(["--features", "parallel"]);
    }
    if cargo.status()?.success() {
        Ok(())
    } else {
        Err(format!("could not build the worker for {library}").into())
    }
}

/// A running worker that holds one shape.
pub struct Worker {
    /// Its name.
    pub library: &'static str,
    /// The size of its shape.
    pub nodes: usize,
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    /// Returns once the scene is built, so that no two workers ever run at once.
    pub fn start(library: &'static str, shape: &str) -> Result<Self> {
        let program = env::current_exe()?.with_file_name(library);
        let mut child = Command::new(&program)
            .arg(shape)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("{}: {error}", program.display()))?;
        let answers = BufReader::new(child.stdout.take().expect("a piped stdout"));
        let mut worker = Self {
            library,
            nodes: 0,
            child,
            answers,
        };
        worker.nodes = worker.answer("start")?[0] as usize;
        Ok(worker)
    }

    /// The answer has at least one number.
    pub fn ask(&mut self, request: &str) -> Result<Vec<f64>> {
        let requests = self.child.stdin.as_mut().expect("a piped stdin");
        requests.write_all(format!("{request}\n").as_bytes())?;
        self.answer(request)
    }

    /// The median milliseconds of a turn.
    pub fn turn(&mut self, workload: &str) -> Result<f64> {
        Ok(self.ask(&format!("turn {workload}"))?[0])
    }

    fn answer(&mut self, request: &str) -> Result<Vec<f64>> {
        let mut line = String::new();
        if self.answers.read_line(&mut line)? == 0 {
            let status = self.child.wait()?;
            return Err(format!("{} ended at `{request}`: {status}", self.library).into());
        }
        let numbers = line.trim_end().split(' ').map(str::parse::<f64>);
        Ok(numbers.collect::<std::result::Result<_, _>>()?)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // This closes the worker's stdin first, which ends it.
        let _ = self.child.wait();
    }
}
