//! The viewer's camera: what it frames, and how the user has turned it.

use std::f64::consts::TAU;

use towline::glam::DVec3;
use towline::math::{axis_angle, exp2, sin_cos};
use towline::{NodeId, Scene};

use crate::Camera;

/// What a [`Viewer`](crate::Viewer)'s camera keeps in the picture.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shot {
    /// Every figure and trail.
    #[default]
    Fit,
    /// One node, from its quarter, swinging round as it turns. A skeleton fills the picture. While the node is dead or has no
    /// pose, this is `Fit`.
    Chase(NodeId),
    /// What a node sees along its nose. Its own figure and all markers are left out, and zooming
    /// changes the lens. While the node is dead or has no pose, this is `Fit`.
    Through(NodeId),
}

/// Radians round the up axis and above the horizon, before the user orbits.
const FIT_ANGLES: (f64, f64) = (0.5, 0.45);
const TOP_DOWN_ANGLES: (f64, f64) = (0.0, 1.0);
const CHASE_ANGLES: (f64, f64) = (0.75, 0.36);
const STEEPEST: f64 = 1.5;

/// Room round a fitted scene, for labels and status bars.
const FIT_MARGIN: f64 = 1.2;

/// In radii of the subject: how far off the camera is, and how far astern it looks.
const CHASE_DISTANCE: f64 = 6.8;
const CHASE_ASTERN: f64 = 2.3;

/// A character has no convoy behind it, and fills the picture.
const PORTRAIT_DISTANCE: f64 = 4.4;

/// A game's camera is near to things, and has a wider lens.
const THROUGH_LENS: f64 = 0.7;

/// Seconds in which the camera closes half the gap.
const SWING_HALF_LIFE: f64 = 0.7;
const SHRINK_HALF_LIFE: f64 = 3.0;

#[derive(Debug, Clone)]
pub(super) struct Viewpoint {
    pub(super) shot: Shot,
    yaw: f64,
    pitch: f64,
    zoom: f64,
    /// Grows at once and shrinks slowly, so that nothing leaves and the picture does not pump.
    bounds: Option<[DVec3; 2]>,
    /// How much of the distance that fits `bounds` is needed, since their corners are mostly empty.
    fullness: f64,
    subject: Option<Subject>,
}

#[derive(Debug, Clone, Copy)]
struct Subject {
    position: DVec3,
    radius: f64,
    heading: DVec3,
    /// For a character, how far its middle is above its origin.
    waist: Option<f64>,
}

/// The camera of one frame.
pub(super) struct Framing {
    pub(super) camera: Camera,
    pub(super) focus: DVec3,
    pub(super) distance: f64,
    pub(super) up: DVec3,
    /// The height along `up` of the lowest thing.
    pub(super) floor: f64,
}

/// `f64::max` where only `other` can be NaN, in one instruction: it runs for every point of every trail.
fn farther(so_far: f64, other: f64) -> f64 {
    if other > so_far { other } else { so_far }
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self {
            shot: Shot::Fit,
            yaw: 0.0,
            pitch: 0.0,
            zoom: 1.0,
            bounds: None,
            fullness: 0.0,
            subject: None,
        }
    }
}

impl Viewpoint {
    pub(super) fn set_shot(&mut self, shot: Shot) {
        *self = Self {
            shot,
            ..Self::default()
        };
    }

    pub(super) fn forget_motion(&mut self) {
        (self.bounds, self.fullness, self.subject) = (None, 0.0, None);
    }

    pub(super) fn orbit(&mut self, yaw: f64, pitch: f64) {
        if (yaw + pitch).is_finite() {
            self.fullness = 0.0;
            self.yaw = (self.yaw + yaw) % TAU;
            let base = self.subject.map_or(FIT_ANGLES, |_| CHASE_ANGLES).1;
            self.pitch = (self.pitch + pitch).clamp(-STEEPEST - base, STEEPEST - base);
        }
    }

    pub(super) fn zoom(&mut self, factor: f64) {
        if factor > 0.0 {
            self.zoom = (self.zoom * factor).clamp(0.02, 200.0);
        }
    }

    /// Catches up with the scene, `elapsed` seconds after the last time.
    pub(super) fn track(
        &mut self,
        scene: &Scene,
        everything: Option<[DVec3; 2]>,
        (radius, waist): (Option<f64>, Option<f64>),
        elapsed: f64,
    ) {
        let closed = |half_life: f64| 1.0 - exp2(-elapsed / half_life);
        if let Some([low, high]) = everything {
            let [old_low, old_high] = self.bounds.unwrap_or([low, high]);
            let share = closed(SHRINK_HALF_LIFE);
            self.fullness *= 1.0 - share / 10.0;
            let low = old_low.lerp(low, share).min(low);
            let high = old_high.lerp(high, share).max(high);
            self.bounds = Some([low, high]);
        }

        let pose = match self.shot {
            Shot::Chase(node) => scene.world_pose(node).zip(scene.node_axes(node)),
            Shot::Fit | Shot::Through(_) => None,
        };
        self.subject = pose.map(|(pose, axes)| {
            let (up, before) = (scene.axes().up(), self.subject);
            let level = |v: DVec3| v.reject_from_normalized(up);
            let nose = level(pose.rotation * axes.forward());
            let heading = before.map_or(nose, |s| s.heading.lerp(nose, closed(SWING_HALF_LIFE)));

            let ease =
                |old: Option<f64>, new: f64| old.map_or(new, |old| old + (new - old) * closed(1.0));
            Subject {
                position: pose.position,
                radius: ease(before.map(|s| s.radius), radius.unwrap_or(1.0)),
                waist: waist.map(|waist| ease(before.and_then(|s| s.waist), waist)),
                heading: heading.normalize_or(scene.axes().forward()),
            }
        });
    }

    /// The node whose view this is, if it has one.
    pub(super) fn eye(&self, scene: &Scene) -> Option<NodeId> {
        let is_placed = |node| scene.world_position(node).is_some_and(DVec3::is_finite);
        match self.shot {
            Shot::Through(node) if is_placed(node) => Some(node),
            _ => None,
        }
    }

    /// A fitted framing, as seen from a node instead.
    pub(super) fn look_through(&self, scene: &Scene, fitted: &Framing) -> Option<Framing> {
        let node = self.eye(scene)?;
        let (world, axes) = (scene.world_matrix(node)?, scene.node_axes(node)?);
        let (eye, top) = (world.translation, world.transform_vector3(axes.up()));
        let nose = world.transform_vector3(axes.forward()).try_normalize()?;
        let distance = fitted.distance * self.zoom / 4.0;
        let camera = Camera::looking_at(eye, eye + nose * distance, top)
            .focal_length(fitted.camera.focal_length * THROUGH_LENS * self.zoom);
        Some(Framing {
            camera,
            focus: eye + nose * distance,
            distance,
            ..*fitted
        })
    }

    /// `parts` are the boxes that a fitted camera keeps in view.
    pub(super) fn frame(
        &mut self,
        up: DVec3,
        (columns, rows): (u16, u16),
        parts: impl Iterator<Item = [DVec3; 2]>,
    ) -> Framing {
        let [low, high] = self.bounds.unwrap_or_default();
        let half = (high - low) / 2.0;
        let half = if half == DVec3::ZERO {
            DVec3::ONE
        } else {
            half
        };
        let centre = low.midpoint(high);
        // Half the canvas in column widths, and a lens that shows the same on any terminal.
        let (half_width, half_height) = (f64::from(columns.max(1)) / 2.0, f64::from(rows.max(1)));
        let focal_length = (1.7 * half_width).min(2.9 * half_height);

        let (front, (yaw, pitch)) = match self.subject {
            Some(subject) => (subject.heading, CHASE_ANGLES),
            None if up.z != 0.0 => (DVec3::NEG_Y, TOP_DOWN_ANGLES),
            None => (DVec3::Z, FIT_ANGLES),
        };
        let (rise, run) = sin_cos((pitch + self.pitch).clamp(-STEEPEST, STEEPEST));
        let back = axis_angle(up, yaw + self.yaw) * front * run + up * rise;

        let (focus, distance) = match self.subject {
            Some(subject) if let Some(waist) = subject.waist => {
                let middle = subject.position + up * waist;
                (middle, PORTRAIT_DISTANCE * subject.radius)
            }
            Some(subject) => {
                let astern = CHASE_ASTERN * subject.radius / self.zoom.max(1.0).powi(2);
                let focus = subject.position - subject.heading * astern;
                (focus, CHASE_DISTANCE * subject.radius)
            }
            None => {
                let right = up.cross(back).normalize();
                let top = back.cross(right);
                let (across, down) = (focal_length / half_width, focal_length / half_height);
                let edges = [right * across, -right * across, top * down, -top * down];
                // The distance at which a box just touches a plane through an edge of the view.
                let normals = edges.map(|edge| edge + back);
                let clearance = |offset: DVec3, half: DVec3| {
                    let distances = normals.iter().map(|n| n.dot(offset) + n.abs().dot(half));
                    distances.fold(0.0, farther)
                };
                let parts = parts
                    .map(|[low, high]| clearance(low.midpoint(high) - centre, (high - low) / 2.0));
                let (whole, needed) = (clearance(DVec3::ZERO, half), parts.fold(0.0, farther));
                self.fullness = self.fullness.max(needed / whole).clamp(0.5, 1.0);
                (centre, FIT_MARGIN * self.fullness * whole)
            }
        };
        let distance = distance / self.zoom;
        Framing {
            camera: Camera::looking_at(focus + back * distance, focus, up)
                .focal_length(focal_length),
            focus,
            distance,
            up,
            floor: centre.dot(up) - half.dot(up.abs()),
        }
    }
}
