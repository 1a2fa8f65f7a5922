//! The `towline` command. Each subcommand with work to do is a module with an `Args` and a `run`.

mod check;
mod completions;
mod diff;
mod flight;
mod output;
mod pose;
mod run;
mod terminal;
mod view;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use towline_io::{built_in_scene, built_in_scenes};

const EXAMPLES: &str = "\
Examples:
  towline view convoy                 Watch a convoy fly its course
  towline run convoy --ticks 120      Print its poses after two seconds
  towline example convoy > my.json    Start a scene file from it
  towline check my.json               Find mistakes in the file
  ls -l | towline flight              Fly some text round a cube

`towline COMMAND --help` has each command's options and more examples.";

/// Runs and draws scenes of things that follow other things
#[derive(Parser)]
#[command(name = "towline", version, arg_required_else_help = true, after_help = EXAMPLES)]
// Flight's flags are accepted here too, but listed only under `flight`.
#[command(mut_args = |arg| arg.hide(true))]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flight: flight::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Play a scene in the terminal
    View(view::Args),
    /// Fly text to a spinning cube and back
    #[command(after_help = flight::EXAMPLES)]
    Flight(flight::Args),
    /// Step a scene, and print its poses and events
    Run(run::Args),
    /// Validate a scene without running it
    Check(check::Args),
    /// Name the first thing in which two saved states differ
    Diff(diff::Args),
    /// Print a glTF model's node tree, clips and world poses
    Pose(pose::Args),
    /// Print a built-in scene, to start a file from
    Example {
        /// The built-in scene to print
        #[arg(value_parser = built_in_scenes().to_vec(), ignore_case = true)]
        name: String,
    },
    /// Print the JSON Schema of scene files
    Schema,
    /// Print a shell's completion script
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        Command::Flight(args) => flight::run(args.or(cli.flight)),
        _ if cli.flight != flight::Args::default() => {
            let message = "only the options of `flight` can come before the command";
            let error = Cli::command().error(ErrorKind::ArgumentConflict, message);
            error.exit()
        }
        Command::View(args) => view::run(args),
        Command::Run(args) => run::run(args),
        Command::Check(args) => check::run(args),
        Command::Diff(args) => return diff::run(args),
        Command::Pose(args) => pose::run(args),
        Command::Example { name } => output::print(built_in_scene(&name).unwrap_or_default()),
        Command::Schema => output::print(towline_io::schema()),
        Command::Completions(args) => completions::run(args),
    };
    output::exit_code(outcome)
}
