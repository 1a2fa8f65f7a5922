//! What setting bone offsets adds to a frame.

use bench_harness::{Report, Result, Target, in_turns, time};
use towline::{Model, Pose};

use crate::crowd::{Crowd, cast};

pub(crate) fn measure(report: &mut Report, name: &str, model: &Model, rounds: usize) -> Result {
    let parts = cast(model, 1);
    let setter = |count: usize| -> Result<_> {
        let mut crowd = Crowd::new(model, &parts, 1)?;
        let offsets = Vec::from_iter(
            (0..count.min(model.bones().len())).map(|bone| (bone, Some(Pose::at(0.0, 0.1, 0.0)))),
        );
        Ok(move || {
            let set = |&root| crowd.scene.set_bone_offsets(root, &offsets).is_ok();
            time(|| assert!(crowd.roots.iter().all(set)))
        })
    };
    let mut plain = Crowd::new(model, &parts, 1)?;
    let [step, one, eight] = in_turns(
        rounds,
        [
            &mut || time(|| plain.frame()),
            &mut setter(1)?,
            &mut setter(8)?,
        ],
    );
    report.cell(name, "plain-step", "towline-1t", step);
    report.cell(name, "one-offset", "towline-1t", one);
    report.cell(name, "eight-offsets", "towline-1t", eight);
    report.target(
        &format!("{name}: setting eight offsets against a plain step"),
        eight / step,
        "x",
        Target::AtMost(1.0),
    );
    Ok(())
}
