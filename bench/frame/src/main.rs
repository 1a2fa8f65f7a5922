//! A mixed game frame of about 100,000 nodes, with the share of each stage.

mod game;

use bench_harness::{Options, Report, Result, Table, figure, median, time};
use game::{Game, STAGES};

/// Long enough for every convoy's history to reach its last car.
const WARM_UP_FRAMES: usize = 180;

fn main() -> Result {
    let options = Options::from_env();
    let mut game = Game::new()?;
    let mut frames = Vec::new();
    for _ in 0..WARM_UP_FRAMES + options.rounds_or(200) {
        let mut times = [0.0; STAGES.len()];
        for (ms, (_, stage)) in times.iter_mut().zip(STAGES) {
            let mut outcome = Ok(());
            *ms = time(|| outcome = stage(&mut game));
            outcome?;
        }
        frames.push(times);
    }
    game.check()?;
    let frames = &frames[WARM_UP_FRAMES..];

    let of_stage = |stage: usize| frames.iter().map(|times| times[stage]).collect::<Vec<_>>();
    let medians: Vec<_> = (0..STAGES.len())
        .map(|stage| median(&of_stage(stage)))
        .collect();
    let totals: Vec<f64> = frames.iter().map(|times| times.iter().sum()).collect();
    let mut report = Report::new(&options);
    let mut table = Table::new(&["stage"], &["ms", "share"]);
    for ((stage, _), &ms) in STAGES.iter().zip(&medians) {
        let share = ms / medians.iter().sum::<f64>();
        report.cell("game", stage, "towline", ms);
        report.annotate("share", share);
        table.row([
            stage.to_string(),
            figure(ms),
            format!("{:.0}%", share * 100.0),
        ]);
    }
    report.cell("game", "frame", "towline", median(&totals));
    table.row(["frame".into(), figure(median(&totals)), "100%".into()]);
    report.measure("nodes", game.scene.len() as f64, "");
    report.measure("worst frame", totals.into_iter().fold(0.0, f64::max), " ms");
    report.finish_with(&table);
    Ok(())
}
