//! Moving an entity by what its clips do over the ground.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::playback::Playback;
use super::{Clips, Instance};
use crate::math::{Mirror, axis_angle, unit_or};
use crate::model::{BoneKey, Root, Stride};
use crate::runner::Context;
use crate::{Error, Model, NodeId, Pose, Scene};

/// Clips are mixed afresh at least this often, so that a long step turns as many short ones do.
const LONGEST_PIECE: f64 = 1.0 / 59.0;
const MOST_PIECES: f64 = 256.0;

/// Which bone's motion moves the entity: see [`Scene::set_root_motion`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RootMotion {
    /// The bone whose motion is taken.
    pub bone: BoneKey<'static>,
    /// Whether the host moves the entity.
    pub external: bool,
    /// Whether each clip's net turn is taken. With `None` a small one is left as sway.
    pub turn: Option<bool>,
    /// Whether the net rise of each lap is taken.
    pub height: bool,
}

crate::open_serde::open_serde! {
    RootMotion from RootMotion::new(0);
    "bone" => bone,
    "external" => external,
    "turn" => turn,
    "height" => height,
}

impl RootMotion {
    /// The motion of this bone, by name or index.
    pub fn new<'a>(bone: impl Into<BoneKey<'a>>) -> Self {
        Self {
            bone: bone.into().into_owned(),
            external: false,
            turn: None,
            height: false,
        }
    }

    /// Leaves the entity where it is, for a host whose physics moves it by [`Scene::root_step`].
    #[must_use]
    pub fn external(mut self, external: bool) -> Self {
        self.external = external;
        self
    }

    /// With `true` the entity takes each clip's net turn however small, and with `false` no turn at all.
    /// `None`, the default, is as [`Scene::set_root_motion`] says.
    #[must_use]
    pub fn turn(mut self, turn: impl Into<Option<bool>>) -> Self {
        self.turn = turn.into();
        self
    }

    /// Also takes the net rise of each lap, evenly, as stairs and ladders need.
    #[must_use]
    pub fn height(mut self, height: bool) -> Self {
        self.height = height;
        self
    }
}

impl Playback {
    fn stride(&self, model: &Model, root: Root, [mut from, now]: [f64; 2]) -> Stride {
        let is_alone = self.is_alone(from);
        let mut stride = Stride::default();
        while from < now {
            // Between the ends of fades weights change evenly, so those at the middle are the mean.
            let delay = now - self.clock(now);
            let ends = self.states.iter().map(|state| state.fade.end() + delay);
            let to = ends.filter(|&end| end > from).fold(now, f64::min);
            let pieces = match is_alone {
                true => 1.0,
                false => ((to - from) / LONGEST_PIECE).ceil().clamp(1.0, MOST_PIECES),
            };
            let at = |piece: f64| match piece == pieces {
                true => to,
                false => from + (to - from) * (piece / pieces),
            };
            for piece in (0..pieces as u32).map(f64::from) {
                let middle = at(piece + 0.5);
                let clocks = [at(piece), at(piece + 1.0)].map(|time| self.clock(time));
                let places = |index| {
                    let mut parts = self.showing(middle).flat_map(|state| state.parts(model));
                    let part = parts.nth(index).unwrap_or(self.states[0].whole());
                    clocks.map(|clock| part.place(model, clock))
                };
                let measure = |samples: &[_]| root.stride(model, samples, places);
                stride = stride.then(self.with_samples(model, [middle, 0.0], measure));
            }
            from = to;
        }
        stride
    }
}

impl Instance {
    /// Tells the ground by the axes that the node has now.
    pub(super) fn take_axes(&mut self, node: NodeId, cx: &mut Context<'_>) {
        let axes = cx.space.axes_of(node.index());
        if let Some(root) = self.playback.root.filter(|root| root.axes != axes) {
            Arc::make_mut(&mut self.playback).root = Some(Root { axes, ..root });
            self.repose(&mut cx.space, cx.time);
        }
    }

    /// Moves the entity by the stride between two times of the scene, and returns that.
    pub(super) fn walk(
        &self,
        node: NodeId,
        times: [f64; 2],
        heading: Option<DQuat>,
        cx: &mut Context<'_>,
    ) -> Option<Stride> {
        let (root, slot) = (self.playback.root?, node.index());
        let stride = self.playback.stride(&self.model, root, times);
        if !(stride.travel.extend(stride.rise).is_finite() && stride.turn.is_finite()) {
            cx.warn_unless(false, slot);
            return None;
        }
        if !self.is_external
            && stride != Stride::default()
            && cx.space.has_pose(slot)
            && !cx.shared.taken.contains(slot)
        {
            let (mut pose, step) = (*cx.space.local(slot), step_of(root, stride));
            pose.position += match heading {
                Some(heading) => pose.rotation * heading * (cx.space.stretch(slot) * step.position),
                None => cx.space.local_matrix(slot).direction(step.position),
            };
            let turn = Mirror::of(pose.scale).reflect(step.rotation);
            pose.rotation = unit_or(pose.rotation * turn, pose.rotation);
            let pose = cx.space.unless_held(slot, pose);
            if pose.position.is_finite() {
                cx.space.drive(slot, pose.position, pose.rotation);
            }
            cx.warn_unless(pose.position.is_finite(), slot);
        }
        Some(stride)
    }
}

fn step_of(root: Root, stride: Stride) -> Pose {
    Pose {
        position: root.raised(stride.travel, stride.rise),
        rotation: axis_angle(root.axes.up(), stride.turn),
        scale: DVec3::ONE,
    }
}

/// # Root motion
impl Scene {
    /// Takes a bone's travel over the ground and its turn about up out of every clip, and moves
    /// `node` by them on each step.
    ///
    /// They count from the start of a clip, add up over laps, and are mixed as the poses are. The node
    /// walks along its heading, also when a rig turns it.
    ///
    /// A bone that only turns about up is a track on the ground, whose turn is taken as it goes. The sway
    /// of any other, such as the hips, stays in the pose, and the node turns evenly by the clip's net turn.
    /// That counts as none under 20° in a loop or 60° otherwise, or if the bone ends tilted by over 45°.
    ///
    /// # Errors
    ///
    /// [`Error::NoModel`], or [`Error::Model`] for an unknown bone.
    pub fn set_root_motion(
        &mut self,
        node: NodeId,
        motion: impl Into<Option<RootMotion>>,
    ) -> Result<(), Error> {
        let motion = motion.into();
        self.edit_instance(node, |instance, cx| {
            let is_external = motion.as_ref().is_some_and(|motion| motion.external);
            let axes = cx.space.axes_of(node.index());
            let root = match motion {
                Some(motion) => Some(Root {
                    bone: instance.model.find_bone(motion.bone)?,
                    axes,
                    turn: motion.turn,
                    height: motion.height,
                }),
                None => None,
            };
            Arc::make_mut(&mut instance.playback).root = root;
            instance.is_external = is_external;
            instance.repose(&mut cx.space, cx.time);
            Ok(())
        })
    }

    /// The node's options of root motion, with the bone by its index.
    pub fn root_motion(&self, node: NodeId) -> Option<RootMotion> {
        let instance = self.instance(node)?;
        let root = instance.playback.root?;
        let motion = RootMotion::new(root.bone).external(instance.is_external);
        Some(motion.turn(root.turn).height(root.height))
    }

    /// The root motion of the last step, in the frame that the node had before it. `None` without
    /// root motion. It is ready after [`begin_step`](Self::begin_step).
    ///
    /// A host turns the position into a velocity with [`direction_to_world`](Self::direction_to_world) and the step's length.
    pub fn root_step(&self, node: NodeId) -> Option<Pose> {
        let own = self.state_of::<Clips>();
        let root = own.models.of(node)?.playback.root?;
        let mut step = step_of(root, own.strides.of(node).copied().unwrap_or_default());
        // Until followers are placed, the node's frame lacks the turn of its rigs.
        if let Some(&heading) = own.headings.of(node)
            && !self.has_input(node.index())
        {
            step.position = Mirror::of(self.local(node)?.scale).reflect(heading) * step.position;
        }
        Some(step)
    }
}

impl Clips {
    /// Notes how far rigs have turned each walker, before they give their inputs back.
    pub(super) fn note_headings(&mut self, cx: &Context<'_>) {
        for &node in self.moving.nodes() {
            if let Some(root) = (self.models.of(node)).and_then(|instance| instance.playback.root)
                && let Some(slot) = cx.space.posed(node)
                && let shown = *cx.space.local(slot)
                && let input = cx.journal.input(slot, shown)
                && input.rotation != shown.rotation
            {
                let turn = input.rotation.conjugate() * shown.rotation;
                let twist = (turn.xyz() * root.axes.up().abs()).extend(turn.w);
                let heading = unit_or(DQuat::from_vec4(twist), DQuat::IDENTITY);
                self.headings.insert(node, heading);
            }
        }
    }
}
