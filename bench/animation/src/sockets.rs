//! One socket query against posing the whole model.

use std::hint::black_box;

use bench_harness::{Report, Result, Target, in_turns, time};
use towline::{ClipSample, Model, glam::DAffine3};

use crate::crowd::{Crowd, INSTANCES, cast};

/// Asks for the deepest named bone, which is the dearest, once for each instance.
pub(crate) fn measure(report: &mut Report, name: &str, model: &Model, rounds: usize) -> Result {
    let bones = model.bones();
    let depth = |bone| std::iter::successors(Some(bone), |&up: &usize| bones[up].parent()).count();
    let named = bones
        .iter()
        .filter_map(|bone| model.bone_index(bone.name()?));
    let Some(bone) = named.max_by_key(|&bone| depth(bone)) else {
        eprintln!("{name} has no named node, so no socket is measured");
        return Ok(());
    };
    let socket = bones[bone].name().unwrap_or_default();

    let parts = cast(model, 1);
    let samples: Vec<_> = parts
        .iter()
        .map(|part| [ClipSample::new(part.clips[0].0, part.clips[0].1)])
        .collect();
    let mut matrices = vec![DAffine3::IDENTITY; bones.len()];
    for sample in &samples {
        model.pose(sample, &mut matrices)?;
        if model.socket(socket, sample) != Some(matrices[bone]) {
            return Err("a socket query and the whole pose disagree".into());
        }
    }

    let mut crowd = Crowd::new(model, &parts, 1)?;
    for &root in &crowd.roots {
        crowd.scene.record_history(root, 0.5)?;
    }
    (0..32).for_each(|_| crowd.frame());
    let (scene, then) = (&crowd.scene, crowd.scene.time() - 0.12);

    let [whole, one, past] = in_turns(
        rounds,
        [
            &mut || {
                time(|| {
                    samples
                        .iter()
                        .all(|sample| model.pose(sample, black_box(&mut matrices)).is_ok())
                })
            },
            &mut || {
                time(|| {
                    samples
                        .iter()
                        .filter_map(|sample| black_box(model.socket(socket, sample)))
                        .count()
                })
            },
            &mut || {
                let ask = |&root| black_box(scene.socket_at(root, socket, then));
                time(|| assert_eq!(crowd.roots.iter().filter_map(ask).count(), INSTANCES))
            },
        ],
    );
    report.cell(name, "whole-pose", "towline-1t", whole);
    report.cell(name, "socket", "towline-1t", one);
    report.cell(name, "socket-120ms-ago", "towline-1t", past);
    let title = format!(
        "{name}: a socket {} deep against posing all {} bones",
        depth(bone),
        bones.len()
    );
    report.target(&title, one / whole, "x", Target::AtMost(1.0));
    Ok(())
}
