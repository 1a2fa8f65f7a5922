//! `towline schema`: prints the JSON Schema of scene files.

use std::io::Write;

use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> anyhow::Result<()> {
    let mut out = output::stdout();
    out.write_all(towline_io::schema().as_bytes())?;
    Ok(out.flush()?)
}
