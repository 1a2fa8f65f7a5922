//! Crowds whose bones are not expanded: up to their skinning matrices, and on a server.

use std::cell::RefCell;
use std::process::Command;

use bench_harness::{Report, Result, Target, in_turns, time};
use towline::glam::DAffine3;
use towline::model::Skin;
use towline::{Aim, Keep, Model, Pose};

use crate::crowd::{Crowd, INSTANCES, cast};

const FRAMES_A_TURN: usize = 32;
/// Names a command that poses as many instances, and prints its milliseconds a frame as its first number.
const PEER: &str = "CROWD_PEER";

/// A crowd, and the buffer of its skinning matrices.
struct Drawn {
    crowd: Crowd,
    matrices: Vec<[f32; 16]>,
}

impl Drawn {
    fn new(model: &Model, layers: usize, has_rigs: bool) -> Result<Self> {
        let mut crowd = Crowd::new(model, &cast(model, layers), 1)?;
        for &root in crowd.roots.iter().step_by(10).filter(|_| has_rigs) {
            let aim = Aim::new([0.0, 9.0, 9.0]).bone(bone_like(model, "head")?);
            crowd.scene.set_aims(root, [aim])?;
        }
        let matrices = Vec::new();
        Ok(Self { crowd, matrices })
    }

    fn turn(&mut self, threads: usize) -> f64 {
        let Self { crowd, matrices } = self;
        crowd.scene.set_threads(threads);
        let mut frame = || {
            crowd.frame();
            let outcome = crowd.scene.export_skins(&crowd.roots, [0.0; 3], matrices);
            outcome.expect("the skins have been read");
        };
        // The others have had the caches meanwhile.
        frame();
        time(|| (0..FRAMES_A_TURN).for_each(|_| frame())) / FRAMES_A_TURN as f64
    }
}

/// The first bone with this word in its name.
pub(crate) fn bone_like<'a>(model: &'a Model, word: &str) -> Result<&'a str> {
    let mut names = model.bones().iter().filter_map(|bone| bone.name());
    let found = names.find(|name| name.to_lowercase().contains(word));
    Ok(found.ok_or_else(|| format!("the model has no {word}"))?)
}

/// A model without a skin gets one of all its bones.
fn skinned(model: &Model) -> Result<Model> {
    let joints = (0..model.bones().len()).map(|bone| (bone, DAffine3::IDENTITY));
    Ok(match model.skins()? {
        [] => model.clone().with_skins(vec![Skin::new(joints)])?,
        _ => model.clone(),
    })
}

fn peer_turn(command: &str) -> Option<f64> {
    let printed = Command::new("sh")
        .args(["-c", command])
        .output()
        .ok()?
        .stdout;
    let printed = String::from_utf8_lossy(&printed);
    printed
        .split_whitespace()
        .find_map(|word| word.parse().ok())
}

pub(crate) fn measure(report: &mut Report, name: &str, model: &Model, rounds: usize) -> Result {
    let (model, peer) = (skinned(model)?, std::env::var(PEER).ok());
    for (workload, layers, has_rigs) in [
        ("skin", 1, false),
        ("skin-blend", 2, false),
        ("skin-rigs", 1, true),
    ] {
        let drawn =
            |is_expanded| Drawn::new(&model.clone().expanded(is_expanded), layers, has_rigs);
        let (ours, mut expanded) = (RefCell::new(drawn(false)?), drawn(true)?);
        let mut plain = Drawn::new(&model.clone().expanded(false), 1, false)?;
        let peer = peer.as_deref().filter(|_| workload == "skin");
        let [one, two, nodes, base, theirs] = in_turns(
            rounds,
            [
                &mut || ours.borrow_mut().turn(1),
                &mut || ours.borrow_mut().turn(2),
                &mut || expanded.turn(1).midpoint(expanded.turn(1)),
                &mut || plain.turn(1),
                &mut || peer.and_then(peer_turn).unwrap_or(0.0),
            ],
        );
        if ours.borrow().matrices != expanded.matrices {
            return Err("expanded and unexpanded models have other matrices".into());
        }
        report.cell(name, workload, "towline-1t", one);
        report.cell(name, workload, "towline-2t", two);
        report.cell(name, workload, "expanded-1t", nodes);
        let title = format!("{name}, {INSTANCES} instances, {workload}");
        report.target(
            &format!("{title}: two threads against one"),
            one / two,
            "x",
            Target::AtLeast(1.6),
        );
        report.measure(
            &format!("{title}: against expanded models"),
            nodes / one,
            "x",
        );
        match workload {
            "skin" if peer.is_some() => {
                report.cell(name, workload, "peer", theirs);
                report.target(
                    &format!("{title}: time over the peer's"),
                    one / theirs,
                    "x",
                    Target::AtMost(1.5),
                );
            }
            "skin" => {}
            "skin-blend" => report.target(
                &format!("{title}: time over one clip's"),
                one / base,
                "x",
                Target::AtMost(2.1),
            ),
            _ => report.measure(&format!("{title}: time over that without"), one / base, "x"),
        }
    }
    Ok(())
}

/// A step in which only a prop in one hand is read.
pub(crate) fn measure_server(
    report: &mut Report,
    name: &str,
    model: &Model,
    rounds: usize,
) -> Result {
    let hand = bone_like(model, "hand")?;
    let armed = |is_expanded| -> Result<_> {
        let model = model.clone().expanded(is_expanded);
        let mut crowd = Crowd::new(&model, &[], 1)?;
        let mut props = Vec::new();
        for part in cast(&model, 1) {
            let root = crowd.add(&model, &part)?;
            props.push(crowd.scene.spawn(Pose::at(0.0, 0.1, 0.0))?);
            (crowd.scene).attach_to_socket(props[props.len() - 1], root, hand, Keep::Local)?;
        }
        crowd.scene.take_events().for_each(drop);
        Ok((crowd, props))
    };
    let (mut ours, mut expanded) = (armed(false)?, armed(true)?);
    let turn = |(crowd, props): &mut (Crowd, Vec<_>)| {
        let mut frame = || {
            crowd.frame();
            let places = props
                .iter()
                .filter_map(|&prop| crowd.scene.world_position(prop));
            std::hint::black_box(places.map(|place| place.x).sum::<f64>());
        };
        frame();
        time(|| (0..FRAMES_A_TURN).for_each(|_| frame())) / FRAMES_A_TURN as f64
    };
    let [few, all] = in_turns(
        rounds,
        [&mut || turn(&mut ours), &mut || turn(&mut expanded)],
    );
    let [own, other] =
        [&ours, &expanded].map(|(crowd, props)| crowd.scene.digest_of(props.iter().copied()));
    if own != other {
        return Err("expanded and unexpanded models hold their props elsewhere".into());
    }
    report.cell(name, "server", "towline-1t", few);
    report.cell(name, "server", "expanded-1t", all);
    let title = format!("{name}, {INSTANCES} instances, server");
    report.target(
        &format!("{title}: against expanded models"),
        all / few,
        "x",
        Target::AtLeast(3.0),
    );
    for (what, [own, other]) in [
        (
            "snapshot",
            [&ours, &expanded].map(|(crowd, _)| crowd.scene.snapshot().size_in_bytes()),
        ),
        (
            "nodes",
            [&ours, &expanded].map(|(crowd, _)| crowd.scene.len()),
        ),
    ] {
        report.measure(
            &format!("{title}: their {what} over ours"),
            other as f64 / own as f64,
            "x",
        );
    }
    Ok(())
}
