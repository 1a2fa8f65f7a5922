//! `towline run`: steps a scene, and prints, saves or plots what happened.

mod plot;
mod progress;
mod trace;
mod tree;

use std::io::{self, IsTerminal, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, ensure};
use towline_io::{AtomicFile, Stage, StageEvent};

use crate::output;
use plot::Plot;
use progress::Progress;
use tree::Summary;

pub(crate) const DEFAULT_DT: f64 = 1.0 / 60.0;

/// A handler that is refused on every tick must not bury everything else.
const WARNINGS_WHILE_RUNNING: usize = 100;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A scene file, a saved state, - for standard input, or a built-in scene such as convoy
    scene: PathBuf,
    /// How many ticks to run, counted from a saved state's own
    #[arg(long, value_name = "N", default_value_t = 600)]
    ticks: u64,
    /// Seconds in a tick, such as 0.01 or 1/144 [default: 1/60, or a saved state's own]
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    dt: Option<f64>,
    /// Print a trace, one JSON object a line
    #[arg(long)]
    json: bool,
    /// Trace only the first tick, every Kth and the last
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// Print only a hash of every world matrix after the last tick
    #[arg(long, conflicts_with = "json")]
    digest: bool,
    /// List every entity and event, however many there are
    #[arg(long, conflicts_with_all = ["json", "digest"])]
    all: bool,
    /// Print only what moves this entity, or ENTITY/BONE, after the last tick, and what is idle and why
    #[arg(long, value_name = "NAME", conflicts_with_all = ["json", "digest", "all"])]
    explain: Vec<String>,
    /// Write the final state, from which `towline run FILE` goes on
    #[arg(long, value_name = "FILE", value_parser = output_file)]
    save: Option<PathBuf>,
    /// Draw the tracks, gates and obstacles from above and from the side
    #[arg(long, value_name = "FILE.svg", value_parser = svg_file)]
    plot: Option<PathBuf>,
    /// Threads for large updates; 0 is one for each core. Results are the same bits
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=1024))]
    threads: u16,
    /// The arithmetic that composes poses. Results are the same bits
    #[arg(long, value_enum, default_value_t = Kernel::Auto, ignore_case = true)]
    kernel: Kernel,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kernel {
    /// The fastest that this processor has
    Auto,
    /// Plain code for any processor
    Portable,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let number = |text: &str| text.trim().parse::<f64>().unwrap_or(f64::NAN);
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let seconds = number(above) / number(below);
    if seconds >= 0.0 && seconds.is_finite() {
        Ok(seconds.abs())
    } else {
        Err("expected seconds that are finite and not negative, such as 0.01 or 1/60")
    }
}

fn output_file(text: &str) -> Result<PathBuf, &'static str> {
    if text == "-" {
        Err("expected a file; standard output holds the results")
    } else {
        Ok(text.into())
    }
}

fn svg_file(text: &str) -> Result<PathBuf, &'static str> {
    let path = output_file(text)?;
    match path.extension() {
        Some(kind) if !kind.eq_ignore_ascii_case("svg") => {
            Err("a plot is an SVG image; name it FILE.svg")
        }
        _ => Ok(path),
    }
}

/// What goes to standard output.
enum Report {
    Tree(Summary),
    /// Holds the events that wait for the next line.
    Trace(Vec<StageEvent>),
    Digest,
    Explanations,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    check_destinations(&args)?;
    let mut stage = Stage::open(&args.scene)?;
    stage.take_warnings().iter().for_each(output::warn);
    stage.scene_mut().set_threads(args.threads.into());
    stage.scene_mut().set_kernel(match args.kernel {
        Kernel::Auto => towline::Kernel::Auto,
        Kernel::Portable => towline::Kernel::Portable,
    });
    let mut report = match args {
        Args { json: true, .. } => Report::Trace(Vec::new()),
        Args { digest: true, .. } => Report::Digest,
        _ if !args.explain.is_empty() => Report::Explanations,
        _ => Report::Tree(Summary::new(args.all)),
    };
    let mut plot = args.plot.as_ref().map(|_| Plot::default());
    let mut out = output::stdout();
    play(&args, &mut stage, &mut report, plot.as_mut(), &mut out)?;

    warn_of_overflow(&stage);

    // Files first, so that they are written even if the reader of a long tree leaves early.
    if let Some(path) = &args.save {
        stage.save(path)?;
    }
    if let Some((path, plot)) = args.plot.as_ref().zip(plot) {
        let write = || {
            let mut file = AtomicFile::create(path)?;
            file.write_all(plot::to_svg(&plot, &stage).as_bytes())?;
            file.commit()
        };
        write().with_context(|| cannot_write(path))?;
    }
    match report {
        Report::Tree(summary) => summary.write(&stage, &mut out)?,
        Report::Digest => writeln!(out, "{:016x}", stage.scene().digest())?,
        Report::Explanations => {
            for name in &args.explain {
                writeln!(
                    out,
                    "{}",
                    stage.explain(stage.find(name)?).unwrap_or_default()
                )?;
            }
        }
        Report::Trace(_) => {}
    }
    // The process is about to end, and freeing a large scene piece by piece takes a while.
    std::mem::forget(stage);
    Ok(out.flush()?)
}

fn play(
    args: &Args,
    stage: &mut Stage,
    report: &mut Report,
    mut plot: Option<&mut Plot>,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let dt = args.dt.or(stage.dt()).unwrap_or(DEFAULT_DT);
    stage.set_dt(dt)?;
    let shares_the_screen = args.json && io::stdout().is_terminal();
    let mut progress = Progress::new(args.ticks, io::stderr().is_terminal() && !shares_the_screen);
    let mut warnings = 0;
    for done in 0..=args.ticks {
        let outcome = if done == 0 { Ok(()) } else { stage.step(dt) };
        for warning in stage.take_warnings() {
            warnings += 1;
            if warnings <= WARNINGS_WHILE_RUNNING {
                progress.clear();
                output::warn(warning);
            }
        }
        outcome?;
        let events = stage.take_events();
        match report {
            Report::Tree(summary) => summary.gather(events),
            Report::Trace(waiting) => {
                waiting.extend(events);
                if done == 0 || done == args.ticks || stage.tick().is_multiple_of(args.every) {
                    output::write_json(out, &trace::Line::new(stage, std::mem::take(waiting)))?;
                }
            }
            Report::Digest | Report::Explanations => {}
        }
        if let Some(plot) = &mut plot {
            plot.record(stage);
        }
        progress.show(done);
    }
    progress.clear();
    if warnings > WARNINGS_WHILE_RUNNING {
        let more = warnings - WARNINGS_WHILE_RUNNING;
        output::warn(format_args!("{}: and {more} more warnings", stage.name()));
    }
    Ok(())
}

/// Finite local poses can still multiply to infinity, which the scene does not watch for.
fn warn_of_overflow(stage: &Stage) {
    let mut overflowed = stage.entities().filter(|entity| {
        let matrix = stage.scene().world_matrix(entity.node());
        matrix.is_some_and(|matrix| !matrix.is_finite())
    });
    if let Some(first) = overflowed.next() {
        let count = output::counted(1 + overflowed.count() as u64, "entity", "entities");
        let (file, first) = (stage.name(), first.name());
        output::warn(format_args!(
            "{file}: the world pose of {count} has overflowed, starting with \"{first}\""
        ));
    }
}

/// Finds a file that cannot be written before the run, not after it.
fn check_destinations(args: &Args) -> anyhow::Result<()> {
    for path in args.save.iter().chain(&args.plot) {
        AtomicFile::create(path).with_context(|| cannot_write(path))?;
    }
    if let Some(plot) = &args.plot {
        let place = |file: &Path| file.canonicalize().or_else(|_| path::absolute(file)).ok();
        let scene = Some(&args.scene).filter(|scene| scene.exists());
        let mut others = args.save.iter().chain(scene);
        ensure!(
            others.all(|other| place(other) != place(plot)),
            "{}: the plot would overwrite a scene",
            plot.display()
        );
    }
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot be written", path.display())
}
