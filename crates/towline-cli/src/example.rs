//! `towline example`: prints a built-in scene, to start a file from.

use std::io::Write;

use anyhow::Context;
use towline_io::{built_in_scene, built_in_scenes};

use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The built-in scene to print
    #[arg(value_parser = built_in_scenes().to_vec(), ignore_case = true)]
    name: String,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let text = built_in_scene(&args.name).context("there is no such built-in scene")?;
    let mut out = output::stdout();
    out.write_all(text.as_bytes())?;
    Ok(out.flush()?)
}
