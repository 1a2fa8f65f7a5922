//! A mixed game frame of about 100,000 nodes, with the share of each stage.

mod attaching;
mod game;

use bench_harness::{Options, Report, Result, Table, Target, figure, median, time};
use game::{Game, STAGES, Variant};

/// Long enough for every convoy's history to reach its last car.
const WARM_UP_FRAMES: usize = 180;
const FRAMES_A_TURN: usize = 10;

const SHAPES: [&str; 6] = [
    "game",
    "smaller",
    "in-turns",
    "under-parents",
    "retargeted",
    "attach",
];

/// The columns, and how many threads each asks for.
const LIBRARIES: [(&str, usize); 2] = [("towline", 0), ("towline-serial", 1)];

/// The time of each stage, and their sum.
type Times = [f64; STAGES.len() + 1];

fn frame(game: &mut Game) -> Result<Times> {
    let mut times = Times::default();
    for (ms, (_, stage)) in times.iter_mut().zip(STAGES) {
        let mut outcome = Ok(());
        *ms = time(|| outcome = stage(game));
        outcome?;
    }
    times[STAGES.len()] = times.iter().sum();
    Ok(times)
}

/// The frames of one game on all threads and on one, which take turns.
fn play(game: &mut Game, options: &Options) -> Result<[Vec<Times>; 2]> {
    for _ in 0..WARM_UP_FRAMES {
        frame(game)?;
    }
    let mut frames = [Vec::new(), Vec::new()];
    for index in 0..2 * options.rounds_or(200).next_multiple_of(FRAMES_A_TURN) {
        let who = index / FRAMES_A_TURN % 2;
        game.scene.set_threads(LIBRARIES[who].1);
        frames[who].push(frame(game)?);
    }
    game.check().map(|()| frames)
}

/// The frames of two games on one thread, which take turns.
fn compare(mut games: [Game; 2], options: &Options) -> Result<[Vec<Times>; 2]> {
    let mut frames = [Vec::new(), Vec::new()];
    for game in &mut games {
        game.scene.set_threads(1);
        (0..WARM_UP_FRAMES).try_for_each(|_| frame(game).map(drop))?;
    }
    for index in 0..2 * options.rounds_or(200).next_multiple_of(FRAMES_A_TURN) {
        let who = index / FRAMES_A_TURN % 2;
        frames[who].push(frame(&mut games[who])?);
    }
    games.iter().try_for_each(Game::check).map(|()| frames)
}

fn middle_of(frames: &[Times], stage: usize) -> f64 {
    median(&frames.iter().map(|times| times[stage]).collect::<Vec<_>>())
}

fn main() -> Result {
    let options = Options::from_env();
    let mut report = Report::new(&options);
    let mut table = Table::new(&["stage"], &["ms", "share", "one thread"]);
    for shape in options.shapes_of(&SHAPES) {
        match shape {
            "game" => whole_game(&options, &mut report, &mut table)?,
            "smaller" => smaller_games(&options, &mut report)?,
            "in-turns" => variant(shape, Variant::InTurns, &options, &mut report)?,
            "under-parents" => variant(shape, Variant::UnderParents, &options, &mut report)?,
            "retargeted" => variant(shape, Variant::Retargeted, &options, &mut report)?,
            _ => report.target(
                "an attach with a history elsewhere, against none",
                attaching::cost_of_a_history(&options)?,
                "x",
                Target::AtMost(1.2),
            ),
        }
    }
    report.finish_with(&table);
    Ok(())
}

fn variant(shape: &str, variant: Variant, options: &Options, report: &mut Report) -> Result {
    let games = [Game::new(variant, 1)?, Game::new(Variant::Sorted, 1)?];
    let [own, sorted] = compare(games, options)?;
    let names = STAGES.iter().map(|stage| stage.0).chain(["frame"]);
    for (stage, name) in names.enumerate() {
        report.cell(shape, name, "towline-serial", middle_of(&own, stage));
    }
    let ratio = middle_of(&own, STAGES.len()) / middle_of(&sorted, STAGES.len());
    let measure = format!("{shape}, against the sorted game");
    report.target(&measure, ratio, "x", Target::AtMost(1.1));
    Ok(())
}

fn whole_game(options: &Options, report: &mut Report, table: &mut Table) -> Result {
    let mut game = Game::new(Variant::Sorted, 1)?;
    let frames = play(&mut game, options)?;
    let middle = |who: usize, stage: usize| middle_of(&frames[who], stage);
    let whole = [0, 1].map(|who| middle(who, STAGES.len()));
    for (stage, name) in STAGES
        .iter()
        .map(|stage| stage.0)
        .chain(["frame"])
        .enumerate()
    {
        for (who, (library, _)) in LIBRARIES.iter().enumerate() {
            report.cell("game", name, library, middle(who, stage));
            report.annotate("share", middle(who, stage) / whole[who]);
        }
        let share = format!("{:.0}%", middle(0, stage) / whole[0] * 100.0);
        table.row([
            name.into(),
            figure(middle(0, stage)),
            share,
            figure(middle(1, stage)),
        ]);
    }
    let worst = frames[0].iter().map(|times| times[STAGES.len()]);
    report.measure("nodes", game.scene.len() as f64, "");
    report.measure("worst frame", worst.fold(0.0, f64::max), " ms");
    report.target(
        "all threads against one",
        whole[1] / whole[0],
        "x",
        Target::AtLeast(1.4),
    );
    Ok(())
}

/// Threads must not slow a small scene.
fn smaller_games(options: &Options, report: &mut Report) -> Result {
    for fewer in [3, 8, 15, 100] {
        let mut game = Game::new(Variant::Sorted, fewer)?;
        let [all, one] = play(&mut game, options)?.map(|frames| middle_of(&frames, STAGES.len()));
        report.measure(
            &format!("all threads against one, with {} nodes", game.scene.len()),
            one / all,
            "x",
        );
    }
    Ok(())
}
