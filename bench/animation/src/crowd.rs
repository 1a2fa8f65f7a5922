//! The work that both libraries get, and towline's side of it.

use bench_harness::Result;
use towline::{Model, NodeId, Play, Pose, Scene, glam::DAffine3, math::Rng};

pub(crate) const INSTANCES: usize = 1000;
/// Exact in f32 and in nanoseconds, so that Bevy's added-up clock stays level with ours.
pub(crate) const DT: f64 = 1.0 / 64.0;

/// One instance: where it stands, and the clips that it plays with their start times and weights.
pub(crate) struct Part {
    pub(crate) place: Pose,
    pub(crate) clips: Vec<(usize, f64, f64)>,
}

pub(crate) fn moving_clips(model: &Model) -> Vec<usize> {
    let clips = model.clips().iter().enumerate();
    let moving = clips.filter(|(_, clip)| !clip.tracks().is_empty() && clip.duration() > 0.0);
    moving.map(|(index, _)| index).collect()
}

/// Instances that take turns with the model's clips, each at a time of its own.
pub(crate) fn cast(model: &Model, layers: usize) -> Vec<Part> {
    cast_of(model, layers, INSTANCES)
}

pub(crate) fn cast_of(model: &Model, layers: usize, instances: usize) -> Vec<Part> {
    let clips = moving_clips(model);
    let mut rng = Rng::new(5);
    // Bevy scales weights to add up to 1 for each bone, where towline fills up with the rest
    // pose. With no weight below 1 the two rules agree.
    let weights = [1.0, 2.0];
    let part = |instance: usize| Part {
        place: Pose::at(
            (instance % 32) as f64 / 32.0,
            0.0,
            (instance / 32) as f64 / 32.0,
        ),
        clips: (0..layers)
            .map(|layer| {
                let clip = clips[(instance + layer) % clips.len()];
                let start = rng.next_f64() * model.clips()[clip].duration();
                (clip, f64::from(start as f32), weights[layer])
            })
            .collect(),
    };
    (0..instances).map(part).collect()
}

pub(crate) struct Crowd {
    pub(crate) scene: Scene,
    pub(crate) roots: Vec<NodeId>,
}

impl Crowd {
    pub(crate) fn new(model: &Model, parts: &[Part], threads: usize) -> Result<Self> {
        let (scene, roots) = (Scene::new(), Vec::new());
        let mut crowd = Self { scene, roots };
        crowd.scene.set_threads(threads);
        for part in parts {
            crowd.add(model, part)?;
        }
        crowd.scene.step(0.0)?;
        Ok(crowd)
    }

    pub(crate) fn add(&mut self, model: &Model, part: &Part) -> Result<NodeId> {
        let root = self.scene.spawn(part.place)?;
        self.scene.set_model(root, model.clone())?;
        for (layer, &(clip, start, weight)) in (0..).zip(&part.clips) {
            let play = Play::new(clip).time(start).weight(weight).layer(layer);
            self.scene.play(root, play)?;
        }
        self.roots.push(root);
        Ok(root)
    }

    pub(crate) fn frame(&mut self) {
        self.scene
            .step(DT)
            .expect("a step with no handlers succeeds");
    }

    /// Every bone of every instance.
    pub(crate) fn matrices(&self) -> Vec<DAffine3> {
        let bones = self.roots.iter().flat_map(|&root| self.scene.bones(root));
        bones
            .filter_map(|&bone| self.scene.world_matrix(bone))
            .collect()
    }
}

/// The largest difference between two lists of matrices: in their axes as a share of the longest
/// axis, or in their positions as a share of the farthest position.
pub(crate) fn largest_gap(ours: &[DAffine3], theirs: &[DAffine3]) -> f64 {
    assert_eq!(ours.len(), theirs.len());
    let share = |entries: std::ops::Range<usize>| {
        let (mut gap, mut size) = (0.0_f64, f64::MIN_POSITIVE);
        for (a, b) in ours.iter().zip(theirs) {
            if !(a.is_finite() && b.is_finite()) {
                return f64::INFINITY;
            }
            let (a, b) = (a.to_cols_array(), b.to_cols_array());
            for entry in entries.clone() {
                gap = gap.max((a[entry] - b[entry]).abs());
                size = size.max(a[entry].abs());
            }
        }
        gap / size
    };
    share(0..9).max(share(9..12))
}
