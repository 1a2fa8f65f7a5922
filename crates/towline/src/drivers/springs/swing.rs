//! The state of some springs, and running their ticks up to the scene's time.
//!
//! Inputs are known at the ends of steps, and are interpolated for the ticks in between. A step that
//! ends between two ticks tries the next one on inputs that go on as they have, and shows a mix.

use glam::{DMat3, DQuat, DVec3};

use super::anchor::Anchor;
use super::strands::{Frame, Strands};
use crate::hierarchy::prefetch;
use crate::math::{Matrix, slerp, unit_or};
use crate::model::secondary::Tail;
use crate::runner::{Context, Copying, Space};
use crate::saved::stored;
use crate::solve::ON_TIME;
use crate::solve::spring::{Forces, TICK, swing};
use crate::store::reusing_clone;
use crate::{NodeId, Spring};

/// For how many steps at most an input is taken to go on as it has in the last.
const MOST_AHEAD: f64 = 32.0;

/// The state of one link.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bob {
    node: NodeId,
    /// The anchor of its chain, if it is a joint.
    top: Option<usize>,
    /// Its input pose at the last step.
    position: DVec3,
    rotation: DQuat,
    /// Its tail in the world at the last two ticks, carried on with any center up to the last step.
    tail: DVec3,
    last_tail: DVec3,
    /// Its turn from the input pose at the last tick, and at the last step.
    bend: DQuat,
    pub(super) shown: DQuat,
}

reusing_clone! {
    #[derive(Debug, Default)]
    pub(crate) struct Swing {
        /// The scene's time at the last step, and how long after a tick that was.
        time: f64,
        phase: f64,
        anchors: Vec<Anchor>,
        /// One for each link, or none before it has begun.
        bobs: Vec<Bob>,
    }
}

/// The first that `is_it`, from `next` on and then from the start. Lists seldom change their order.
fn find_from<T: Copy>(list: &[T], next: &mut usize, is_it: impl Fn(&T) -> bool) -> Option<T> {
    let place = (*next..list.len())
        .chain(0..*next)
        .find(|&place| is_it(&list[place]))?;
    *next = place;
    Some(list[place])
}

impl Swing {
    /// Takes up these strands. What it knows of their nodes stays, and new tails start at rest.
    #[inline(never)]
    pub(crate) fn begin(&mut self, strands: &mut Strands, cx: &Context<'_>) {
        if cx.space.any_jump() {
            self.follow_teleports(&cx.space);
        }
        let swings = |bob: &Bob| bob.top.is_some() && cx.space.slot(bob.node).is_some();
        if !self.bobs.iter().any(swings) {
            *self = Self {
                time: cx.time,
                ..Self::default()
            };
        }
        let (old_anchors, old_bobs) = (
            std::mem::take(&mut self.anchors),
            std::mem::take(&mut self.bobs),
        );
        let mut next = 0;
        for &(mut anchor) in &strands.anchors {
            anchor.see(&cx.space);
            let is_same = |old: &Anchor| (old.node, old.is_top) == (anchor.node, anchor.is_top);
            self.anchors
                .push(find_from(&old_anchors, &mut next, is_same).unwrap_or(anchor));
        }
        self.bobs.extend(strands.links.iter().map(|link| Bob {
            node: link.node,
            top: link.joint.as_ref().map(|_| link.top),
            position: link.position,
            rotation: link.rotation,
            tail: DVec3::ZERO,
            last_tail: DVec3::ZERO,
            bend: DQuat::IDENTITY,
            shown: DQuat::IDENTITY,
        }));
        strands.start_from(&strands.anchors.clone());
        strands.pose(&self.bobs, 1.0);
        next = 0;
        for index in 0..self.bobs.len() {
            let tail = strands.link_frames[index].point(strands.tail(index, &self.bobs, 1.0));
            let bob = &mut self.bobs[index];
            (bob.tail, bob.last_tail) = (cx.space.flat(tail), cx.space.flat(tail));
            let is_same = |old: &Bob| old.node == bob.node && old.top.is_some();
            if let Some(old) = bob
                .top
                .and_then(|_| find_from(&old_bobs, &mut next, is_same))
            {
                (bob.tail, bob.last_tail, bob.bend, bob.shown) =
                    (old.tail, old.last_tail, old.bend, old.shown);
            }
        }
        self.drop_if_overflowed();
    }

    /// Starts to bring a short chain's state into the cache.
    #[inline(always)]
    pub(crate) fn fetch(&self) {
        let anchors = (
            self.anchors.as_ptr().cast::<u8>(),
            size_of_val(&self.anchors[..]),
        );
        for (start, bytes) in [
            anchors,
            (self.bobs.as_ptr().cast(), size_of_val(&self.bobs[..])),
        ] {
            for offset in (0..bytes.min(1024)).step_by(64) {
                prefetch(start.wrapping_add(offset));
            }
        }
    }

    #[inline]
    fn fits(&self, strands: &Strands) -> bool {
        let (mut anchors, mut links) = (
            self.anchors.iter().zip(&strands.anchors),
            self.bobs.iter().zip(&strands.links),
        );
        (self.anchors.len(), self.bobs.len()) == (strands.anchors.len(), strands.links.len())
            && anchors.all(|(old, new)| old.node == new.node)
            && links.all(|(bob, link)| {
                (bob.node, bob.top.is_some()) == (link.node, link.joint.is_some())
            })
    }

    /// Goes on to the scene's time, and lays the result over the input pose.
    pub(crate) fn place(
        &mut self,
        strands: &mut Strands,
        weight: f64,
        driver: u8,
        cx: &mut Context<'_>,
    ) {
        if !self.fits(strands) {
            self.begin(strands, cx);
        }
        if cx.dt > 0.0 && !self.bobs.is_empty() {
            if cx.space.any_jump() {
                self.follow_teleports(&cx.space);
            }
            if cx.time > self.time {
                self.advance(strands, cx.time);
            }
        }
        strands.write(&self.bobs, weight, driver, cx);
    }

    fn advance(&mut self, strands: &mut Strands, time: f64) {
        let dt = time - self.time;
        let due = libm::floor((self.phase + dt + ON_TIME) / TICK);
        let mut phase = (self.phase + dt - due * TICK).clamp(0.0, TICK);
        if due > 0.0 && phase <= ON_TIME {
            phase = 0.0;
        }
        let share_at = |ticks_ago: u32| (1.0 - (phase + f64::from(ticks_ago) * TICK) / dt).max(0.0);
        let (ticks, anchors, bobs) = (
            (due as u32).min(Spring::MOST_TICKS),
            &self.anchors[..],
            &mut self.bobs[..],
        );
        strands.start_from(anchors);
        if due > ticks.into() {
            strands.go_to(share_at(ticks), anchors, bobs, true);
        }
        for share in (0..ticks).rev().map(share_at) {
            strands.go_to(share, anchors, bobs, false);
            strands.tick(bobs, share);
        }
        if phase > 0.0 {
            strands.go_to(1.0, anchors, bobs, false);
            let share = 1.0 + ((TICK - phase) / dt).min(MOST_AHEAD);
            let mut trial = std::mem::take(&mut strands.trial);
            bobs.clone_into(&mut trial);
            strands.go_to(share, anchors, &mut trial, false);
            strands.tick(&mut trial, share);
            for (bob, next) in bobs.iter_mut().zip(&trial) {
                let next = if next.bend.dot(bob.bend) < 0.0 {
                    -next.bend
                } else {
                    next.bend
                };
                bob.shown = unit_or(bob.bend + (next - bob.bend) * (phase / TICK), bob.bend);
            }
            strands.trial = trial;
        }
        for (bob, link) in bobs.iter_mut().zip(&strands.links) {
            (bob.position, bob.rotation) = (link.position, link.rotation);
            if phase == 0.0 {
                bob.shown = bob.bend;
            }
        }
        for (old, new) in self.anchors.iter_mut().zip(&strands.anchors) {
            let seen = old.seen;
            *old = *new;
            old.seen = seen;
        }
        (self.time, self.phase) = (time, phase);
        self.drop_if_overflowed();
    }

    /// It then begins anew in the next step.
    fn drop_if_overflowed(&mut self) {
        let sum = self
            .bobs
            .iter()
            .fold(DVec3::ZERO, |sum, bob| sum + (bob.tail - bob.last_tail));
        if !sum.is_finite() {
            *self = Self::default();
        }
    }

    /// Takes what it remembers along with the teleports that it has not yet seen. Those from between
    /// two steps are taken before anything moves, or a turn would turn the coming step's move too.
    #[cold]
    pub(crate) fn follow_teleports(&mut self, space: &Space<'_>) {
        for (index, anchor) in self.anchors.iter_mut().enumerate() {
            if let Some(moved) = anchor.teleport(space) {
                anchor.carry(&moved);
                for bob in self.bobs.iter_mut().filter(|bob| bob.top == Some(index)) {
                    moved.point(&mut bob.tail);
                    moved.point(&mut bob.last_tail);
                }
            }
            anchor.see(space);
        }
    }

    /// The scene is about to forget its jumps.
    pub(crate) fn forget_teleports(&mut self) {
        self.anchors
            .iter_mut()
            .for_each(|anchor| anchor.seen = None);
    }

    pub(crate) fn copy(&mut self, copying: &mut Copying<'_>) {
        copying.time(&mut self.time);
        for bob in &mut self.bobs {
            let moved = copying.move_of(bob.node);
            moved.point(&mut bob.tail);
            moved.point(&mut bob.last_tail);
            copying.node(&mut bob.node);
        }
        self.anchors
            .iter_mut()
            .for_each(|anchor| anchor.copy(copying));
    }

    #[cfg(feature = "serde")]
    pub(crate) fn check(&self) -> crate::error::Result {
        use crate::error::{finite, require};
        let in_tick = (0.0..=TICK).contains(&self.phase);
        require(in_tick, "a spring's phase", "within a tick", self.phase)?;
        let is_finite = |bob: &Bob| {
            [bob.position, bob.tail, bob.last_tail]
                .iter()
                .all(|point| point.is_finite())
                && [bob.rotation, bob.bend, bob.shown]
                    .iter()
                    .all(|turn| turn.is_normalized())
        };
        let are_sound =
            self.bobs.iter().all(is_finite) && self.anchors.iter().all(Anchor::is_finite);
        require(
            are_sound,
            "a spring's state",
            "finite, with unit rotations",
            f64::NAN,
        )?;
        finite("a spring's time", self.time)
    }
}

/// # Ticks
///
/// A `share` says how far through the step a moment is.
impl Strands {
    fn start_from(&mut self, anchors: &[Anchor]) {
        self.anchor_frames.clear();
        self.anchor_frames
            .extend(anchors.iter().map(|anchor| anchor.world));
        self.link_frames.resize(self.links.len(), Matrix::IDENTITY);
    }

    /// Moves the anchors on, and the tails with their centers. With `rides`, all tails go along with their tops.
    fn go_to(&mut self, share: f64, last: &[Anchor], bobs: &mut [Bob], rides: bool) {
        for (index, (last, next)) in last.iter().zip(&self.anchors).enumerate() {
            let frame = if share == 1.0 {
                next.world
            } else {
                last.toward(next, share)
            };
            let before = std::mem::replace(&mut self.anchor_frames[index], frame);
            if next.is_top != rides || before == frame {
                continue;
            }
            let mut into_frame = None;
            for (link, bob) in self.links.iter().zip(&mut *bobs) {
                let carrier = link
                    .joint
                    .as_ref()
                    .and_then(|joint| if rides { Some(link.top) } else { joint.center });
                if carrier == Some(index)
                    && let Some((_, inverse)) = into_frame.get_or_insert_with(|| before.solid())
                {
                    let frame = frame.solid().map_or(frame, |solid| solid.0);
                    [bob.tail, bob.last_tail] =
                        [bob.tail, bob.last_tail].map(|tail| frame.point(inverse.point(tail)));
                }
            }
        }
    }

    /// A link's input position and rotation.
    #[inline(always)]
    fn input(&self, index: usize, bobs: &[Bob], share: f64) -> (DVec3, DQuat) {
        let (link, last) = (&self.links[index], &bobs[index]);
        if share == 1.0 {
            return (link.position, link.rotation);
        }
        let position = last.position + (link.position - last.position) * share;
        (position, slerp(last.rotation, link.rotation, share))
    }

    /// A joint's tail in its own frame. One that has lost its tail has no length.
    #[inline(always)]
    fn tail(&self, index: usize, bobs: &[Bob], share: f64) -> DVec3 {
        let mut link = match self.links[index].joint.as_ref().map(|joint| joint.tail) {
            Some(Tail::Point(point)) => return point,
            Some(Tail::Bone(link)) if self.links[link].node != NodeId::DANGLING => link,
            _ => return DVec3::ZERO,
        };
        let mut point = self.input(link, bobs, share).0;
        while let Frame::Link(above) = self.links[link].parent
            && above != index
        {
            let (position, rotation) = self.input(above, bobs, share);
            (link, point) = (
                above,
                position + rotation * (self.links[above].stretch * point),
            );
        }
        point
    }

    #[inline(always)]
    fn above(&self, index: usize) -> &Matrix {
        match self.links[index].parent {
            Frame::Anchor(anchor) => &self.anchor_frames[anchor],
            Frame::Link(link) => &self.link_frames[link],
        }
    }

    #[inline(always)]
    fn compose(&mut self, index: usize, position: DVec3, rotation: DQuat) {
        let linear = DMat3::from_quat(rotation) * self.links[index].stretch;
        self.link_frames[index] = self
            .above(index)
            .then(&Matrix::from_parts(&linear, position));
    }

    /// Works out every link's frame with the bend that it has.
    fn pose(&mut self, bobs: &[Bob], share: f64) {
        for index in 0..self.links.len() {
            let (position, rotation) = self.input(index, bobs, share);
            self.compose(index, position, bobs[index].bend * rotation);
        }
    }

    fn tick(&mut self, bobs: &mut [Bob], share: f64) {
        if !self.bodies.is_empty() {
            // A collider on a link that swings later in the tick is met where the last tick left it.
            if self.links.iter().any(|link| link.has_colliders) {
                self.pose(bobs, share);
            }
            self.place_bodies(None);
        }
        for index in 0..self.links.len() {
            let link = &self.links[index];
            let (position, mut rotation) = self.input(index, bobs, share);
            if let Some(joint) = &link.joint {
                let bone = rotation * (link.stretch * self.tail(index, bobs, share));
                let forces = Forces {
                    stiffness: joint.forces.stiffness * self.scale,
                    gravity: joint.forces.gravity * self.scale,
                    radius: joint.forces.radius * self.scale,
                    ..joint.forces
                };
                let met = self.met[joint.met.clone()].iter();
                let barriers = met.filter_map(|&body| self.barriers[body].as_ref());
                let bob = &mut bobs[index];
                let mut tails = [bob.tail, bob.last_tail];
                bob.bend = swing(
                    self.above(index),
                    (position, bone),
                    &mut tails,
                    &forces,
                    barriers,
                    self.is_planar,
                );
                [bob.tail, bob.last_tail] = tails;
                rotation = bob.bend * rotation;
            }
            let has_colliders = link.has_colliders;
            if link.has_children || has_colliders {
                self.compose(index, position, rotation);
            }
            if has_colliders {
                self.place_bodies(Some(index));
            }
        }
    }
}

stored! {
    struct StoredSwing for Swing {
        "time" => time: f64,
        "phase" => phase: f64,
        "anchors" => anchors: Vec<crate::drivers::springs::anchor::stored::StoredAnchor>,
        "links" => bobs: Vec<StoredBob>,
    }

    struct StoredBob for Bob {
        "node" => node: NodeId,
        "top" => top: Option<usize>,
        "position" => position: DVec3,
        "rotation" => rotation: DQuat,
        "tail" => tail: DVec3,
        "last_tail" => last_tail: DVec3,
        "bend" => bend: DQuat,
        "shown" => shown: DQuat,
    }
}
