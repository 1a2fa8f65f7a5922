//! `towline check`: loads a scene and says what is wrong with it.

use std::path::PathBuf;

use towline_io::Stage;

use crate::output::{self, counted, printable};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A scene file, a saved state, - for standard input, or a built-in scene
    scene: PathBuf,
    /// Fail if there is any warning
    #[arg(long)]
    strict: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut stage = Stage::open(&args.scene)?;
    let warnings = stage.take_warnings();
    warnings.iter().for_each(output::warn);
    let name = printable(stage.name());
    anyhow::ensure!(
        !args.strict || warnings.is_empty(),
        "{name}: --strict allows no warnings"
    );

    let entities = counted(stage.entities().count() as u64, "entity", "entities");
    let commands = counted(stage.pending_commands() as u64, "command", "commands");
    let verdict = if warnings.is_empty() {
        "valid"
    } else {
        "valid, with warnings"
    };
    let line = format!("{name}: {verdict} ({entities}, {commands} to come)\n");
    output::print(line)
}
