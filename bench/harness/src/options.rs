//! The command line that the suites share.

use crate::Result;
use lexopt::prelude::*;
use std::{num::NonZeroUsize, path::PathBuf, process::exit};

const USAGE: &str = "\
Usage: bench/run [SUITE] [OPTIONS]

Suites: hierarchy (the default), whole, drivers, snapshot, frame, growth, animation, adapters, flight, release

Options:
  --json            One JSON line for each cell; the summary goes to stderr
  --rounds N        How many turns each library takes
  --shape A,B       Only these shapes
  --workload A,B    Only these workloads
  --library A,B     Only these libraries (hierarchy, whole)
  --chart FILE      Also write an SVG chart (hierarchy)";

/// What the user asked for. An empty list selects everything.
#[derive(Debug, Default)]
pub struct Options {
    /// Print JSON lines instead of a table.
    pub json: bool,
    /// Overrides the suite's own number of rounds.
    pub rounds: Option<NonZeroUsize>,
    /// The names given to `--shape`.
    pub shapes: Vec<String>,
    /// The names given to `--workload`.
    pub workloads: Vec<String>,
    /// The names given to `--library`.
    pub libraries: Vec<String>,
    /// Where to write a chart.
    pub chart: Option<PathBuf>,
}

impl Options {
    /// Reads the process's arguments. Exits after `--help` or a mistake.
    pub fn from_env() -> Self {
        Self::parse().unwrap_or_else(|error| refuse(&format!("{error}\n\n{USAGE}")))
    }

    fn parse() -> Result<Self> {
        let mut options = Self::default();
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("json") => options.json = true,
                Long("rounds") => options.rounds = Some(parser.value()?.parse()?),
                Long("shape") => options.shapes.extend(list(&mut parser)?),
                Long("workload") => options.workloads.extend(list(&mut parser)?),
                Long("library") => options.libraries.extend(list(&mut parser)?),
                Long("chart") => options.chart = Some(parser.value()?.into()),
                Short('h') | Long("help") => {
                    println!("{USAGE}");
                    exit(0);
                }
                _ => return Err(argument.unexpected().into()),
            }
        }
        Ok(options)
    }

    /// The number of rounds asked for, or else `default`.
    pub fn rounds_or(&self, default: usize) -> usize {
        self.rounds.map_or(default, NonZeroUsize::get)
    }

    /// Those of `known` that `--shape` selects. Exits if it names another.
    pub fn shapes_of<'a>(&self, known: &[&'a str]) -> Vec<&'a str> {
        select("shape", &self.shapes, known)
    }

    /// Those of `known` that `--workload` selects. Exits if it names another.
    pub fn workloads_of<'a>(&self, known: &[&'a str]) -> Vec<&'a str> {
        select("workload", &self.workloads, known)
    }

    /// Those of `known` that `--library` selects. Exits if it names another.
    pub fn libraries_of<'a>(&self, known: &[&'a str]) -> Vec<&'a str> {
        select("library", &self.libraries, known)
    }
}

fn list(parser: &mut lexopt::Parser) -> Result<Vec<String>> {
    let names = parser.value()?.string()?;
    Ok(names.split(',').map(str::to_owned).collect())
}

fn select<'a>(kind: &str, asked: &[String], known: &[&'a str]) -> Vec<&'a str> {
    if let Some(name) = asked.iter().find(|name| !known.contains(&name.as_str())) {
        refuse(&format!(
            "no {kind} {name:?}; there are {}",
            known.join(", ")
        ));
    }
    let wanted = |name: &&str| asked.is_empty() || asked.iter().any(|asked| asked == name);
    known.iter().copied().filter(wanted).collect()
}

fn refuse(message: &str) -> ! {
    eprintln!("error: {message}");
    exit(2)
}
