//! `towline diff`: names the first thing in which two states differ.

use std::path::PathBuf;
use std::process::ExitCode;

use towline_io::Stage;

use crate::output;

#[derive(clap::Args)]
#[command(
    after_help = "The status is 0 if they are the same, 1 if they differ, and 2 on an error."
)]
pub(crate) struct Args {
    /// A saved state, a scene file, - for standard input, or a built-in scene
    a: PathBuf,
    /// The one to compare it with
    b: PathBuf,
}

pub(crate) fn run(args: Args) -> ExitCode {
    let compare = || anyhow::Ok(Stage::open(&args.a)?.difference(&Stage::open(&args.b)?)?);
    let (outcome, status) = match compare() {
        Ok(None) => (Ok(()), 0),
        Ok(Some(difference)) => (output::print(difference + "\n"), 1),
        Err(error) => (Err(error), 2),
    };
    match output::exit_code(outcome) {
        ExitCode::SUCCESS => status.into(),
        _ => 2.into(),
    }
}
