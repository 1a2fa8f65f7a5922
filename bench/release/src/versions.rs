//! Unpacks the release, builds both versions, and runs what they built.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use bench_harness::Result;
use wait4::Wait4;

/// The commit of the last release.
const RELEASE: &str = "23d5518";

pub(crate) struct Versions {
    /// For the inputs.
    pub(crate) folder: PathBuf,
    /// Each version's sources, and its target directory.
    trees: [(PathBuf, PathBuf); 2],
}

impl Versions {
    pub(crate) fn unpack() -> Result<Self> {
        let today = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let suite = std::env::current_exe()?;
        let target = suite
            .ancestors()
            .nth(2)
            .ok_or("the suite is in no target directory")?;
        let folder = target.join("release-work");
        let release = folder.join(RELEASE);
        if !release.exists() {
            // Under another name, so that an interrupted run leaves no half of a tree.
            let (archive, partial) = (folder.join("release.tar"), folder.join("partial"));
            fs::create_dir_all(&partial)?;
            run(Command::new("git")
                .current_dir(&today)
                .args(["archive", RELEASE, "-o"])
                .arg(&archive))?;
            run(Command::new("tar")
                .current_dir(&partial)
                .arg("-xf")
                .arg(&archive))?;
            fs::rename(partial, &release)?;
            fs::remove_file(archive)?;
        }
        let trees = [(release, folder.join("target")), (today, target.to_owned())];
        Ok(Self { folder, trees })
    }

    /// Builds the package in `package`, a folder of the repository, and gives each version's `program`.
    pub(crate) fn build(&self, package: &str, program: &str) -> Result<[PathBuf; 2]> {
        for (sources, target) in &self.trees {
            run(Command::new(env!("CARGO"))
                .current_dir(sources.join(package))
                .args(["build", "--release", "--locked", "--target-dir"])
                .arg(target))?;
        }
        Ok(self
            .trees
            .each_ref()
            .map(|(_, target)| target.join("release").join(program)))
    }

    pub(crate) fn commands(&self) -> Result<[PathBuf; 2]> {
        self.build("crates/towline-cli", "towline")
    }
}

pub(crate) struct Run {
    pub(crate) output: String,
    pub(crate) ms: f64,
    /// The peak of the resident set.
    pub(crate) megabytes: f64,
}

/// Runs a command to its end.
pub(crate) fn run(command: &mut Command) -> Result<Run> {
    run_for(command, u64::MAX)
}

/// Closes the command's output after this many bytes, which ends `towline` quietly.
pub(crate) fn run_for(command: &mut Command, bytes: u64) -> Result<Run> {
    let start = Instant::now();
    let child = command.stdout(Stdio::piped()).spawn();
    let mut child = child.map_err(|error| format!("{command:?}: {error}"))?;
    let mut output = String::new();
    child
        .stdout
        .take()
        .ok_or("no output")?
        .take(bytes)
        .read_to_string(&mut output)?;
    let used = child.wait4()?;
    if !used.status.success() {
        return Err(format!("{command:?} failed: {}", used.status).into());
    }
    Ok(Run {
        output,
        ms: start.elapsed().as_secs_f64() * 1e3,
        megabytes: used.rusage.maxrss as f64 / 1e6,
    })
}
