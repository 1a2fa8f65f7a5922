//! The `towline` command. Each subcommand is a module with an `Args` and a `run`.

mod check;
mod completions;
mod example;
mod output;
mod pose;
mod run;
mod schema;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Everything that follows something else: scenes, convoys, sockets and a 3D text effect.
#[derive(Parser)]
#[command(name = "towline", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Step a scene, and print its poses and events
    Run(run::Args),
    /// Validate a scene without running it
    Check(check::Args),
    /// Print a glTF model's node tree, clips and world poses
    Pose(pose::Args),
    /// Print a built-in scene, to start a file from
    Example(example::Args),
    /// Print the JSON Schema of scene files
    Schema(schema::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => run::run(args),
        Command::Check(args) => check::run(args),
        Command::Pose(args) => pose::run(args),
        Command::Example(args) => example::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Completions(args) => completions::run(args),
    };
    output::exit_code(outcome)
}
