//! Pulling one axle by what its hitch has done since the last look.

use glam::DVec3;

use super::Tow;
use crate::NodeId;
use crate::runner::{Copying, SeenJump, Space, TargetPose};
use crate::solve::{Jump, tow, tow_hinged};
use crate::store::Slot;

/// A hitch as it is now.
#[derive(Clone, Copy)]
pub(super) struct Coupling {
    /// With a hinge, its point is that at the axle's height under the hitch.
    hitch: TargetPose,
    /// With a hinge, how far that is under the hitch.
    drop: Option<f64>,
    /// The hinge's axis, or the world's up.
    up: DVec3,
}

impl Coupling {
    pub(super) fn moved_to(self, mut hitch: TargetPose) -> Self {
        hitch.point -= self.up * self.drop.unwrap_or_default();
        Self { hitch, ..self }
    }
}

/// Where a coupling was.
#[derive(Debug, Clone)]
pub(crate) struct Hitch {
    world: DVec3,
    /// The axle's parent, and the same point in its frame.
    on_ground: Option<(NodeId, DVec3)>,
    /// The jumps that the hitch, the axle and its parent had made by then.
    seen: Option<Box<[Option<SeenJump>; 3]>>,
    pub(super) drop: Option<f64>,
}

impl Hitch {
    pub(super) fn now(slot: Slot, coupling: Coupling, space: &mut Space<'_>) -> Self {
        let Coupling { hitch, drop, .. } = coupling;
        let ground = space.frame(slot);
        let on_ground = ground.and_then(|ground| {
            // A ground that tilts must not swing the point by its layer.
            let point = space
                .layer(ground.slot)
                .map_or(hitch.point, |layer| hitch.point + layer);
            let point = space.point_in(Some(ground), point)?;
            Some((space.id(ground.slot), point))
        });
        let seen = space.any_jump().then(|| {
            let of_ground = ground.and_then(|ground| space.see(ground.slot));
            [hitch.see(space), space.see(slot), of_ground]
        });
        let seen = seen.filter(|seen| seen.iter().any(Option::is_some));
        Self {
            world: hitch.point,
            on_ground,
            seen: seen.map(Box::new),
            drop,
        }
    }

    pub(super) fn copy(&mut self, hitch: Option<NodeId>, axle: NodeId, copying: &mut Copying<'_>) {
        let (of_hitch, ground) = (
            copying.move_of(hitch),
            self.on_ground.map(|(ground, _)| ground),
        );
        of_hitch.point(&mut self.world);
        for (seen, node) in
            self.seen
                .iter_mut()
                .flat_map(|seen| seen.iter_mut())
                .zip([hitch, Some(axle), ground])
        {
            seen.iter_mut().for_each(|seen| seen.copy(node, copying));
        }
        // The point on the ground is the hitch's only if the two have moved alike.
        self.on_ground = self
            .on_ground
            .filter(|_| copying.move_of(ground) == of_hitch)
            .and_then(|(ground, point)| Some((copying.living(ground)?, point)));
    }

    /// For when the jumps are forgotten.
    pub(super) fn settled(self) -> Self {
        Self { seen: None, ..self }
    }
}

impl Tow {
    /// Whether it hinges with its axle this far under the hitch.
    pub(super) fn hinges(&self, drop: f64) -> bool {
        !self.slack && !self.free && drop.abs() < self.length
    }

    /// The up axis of the target's model and not of its socket, since a bone's axes may point any way.
    pub(super) fn hinge_axis(&self, space: &mut Space<'_>) -> DVec3 {
        let target = self.target.anchor.node().and_then(|node| space.posed(node));
        target
            .and_then(|slot| space.nose_and_top(slot)[1].try_normalize())
            .unwrap_or(space.up())
    }

    /// The coupling has the drop that it had at `last`, or else the one that it has now.
    pub(super) fn couple(
        &self,
        slot: Slot,
        last: Option<&Hitch>,
        hitch: TargetPose,
        space: &mut Space<'_>,
    ) -> Coupling {
        let may_hinge = self.hinges(0.0) && last.is_none_or(|last| last.drop.is_some());
        let hinge = may_hinge.then(|| {
            let (up, drop) = (self.hinge_axis(space), last.and_then(|last| last.drop));
            let drop = drop
                .filter(|_| !space.is_planar())
                .unwrap_or_else(|| (hitch.point - space.position(slot)).dot(up));
            (drop, up)
        });
        match hinge.filter(|&(drop, _)| self.hinges(drop)) {
            Some((drop, up)) => Coupling {
                hitch,
                drop: Some(drop),
                up,
            }
            .moved_to(hitch),
            None => Coupling {
                hitch,
                drop: None,
                up: space.up(),
            },
        }
    }

    /// Returns false if the pose would overflow.
    pub(super) fn pull(
        &self,
        slot: Slot,
        last: Option<&Hitch>,
        Coupling { hitch, drop, up }: Coupling,
        space: &mut Space<'_>,
    ) -> bool {
        let on_ground = last
            .and_then(|last| last.on_ground)
            .filter(|&(ground, _)| space.frame_id(slot) == Some(ground));
        let from = match on_ground {
            Some((_, point)) => space.world_above(slot).point(point),
            None => last.map_or(hitch.point, |last| last.world),
        };
        let (mut from, mut axle) = (space.flat(from), space.position(slot));
        let nose = space.nose_and_top(slot)[0].normalize_or(DVec3::Z);
        let solve = |axle, from, to, up| match drop.map(|drop| drop / self.length) {
            Some(sine) => {
                let length = self.length * (1.0 - sine * sine).sqrt();
                tow_hinged(axle, [from, to], length, up, nose)
            }
            None => tow(axle, [from, to], self.length, self.slack, nose),
        };

        let mut unjumped = None;
        if let Some(last) = last.filter(|_| space.any_jump()) {
            let [of_hitch, of_axle, of_ground] = last.seen.as_deref().copied().unwrap_or_default();
            let teleport = hitch.teleport_since(space, of_hitch.as_ref());
            let own = space.jump_since(slot, of_axle.as_ref());
            let carried = on_ground
                .and_then(|(ground, _)| space.jump_since(ground.index(), of_ground.as_ref()));
            if teleport.or(own).or(carried).is_some() {
                let [undo_teleport, undo_own, undo_carried] =
                    [teleport, own, carried].map(|jump| jump.unwrap_or_default().inverse());
                let (old_axle, to) = (undo_own.point(axle), undo_teleport.point(hitch.point));
                from = undo_carried.point(from);
                let earlier = undo_own.after(&space.jump_or_none(slot));
                let old_up = drop.map_or(up, |_| undo_teleport.direction(up).normalize_or(up));
                let old = solve(old_axle, from, to, old_up);
                unjumped = Some((old, [to - old, old_up], earlier, teleport.is_some()));
                // Going along with the hitch overrules the axle's own jump.
                if let Some(teleport) = teleport {
                    (axle, from) = (teleport.point(old_axle), teleport.point(from));
                }
            }
        }
        let to = solve(axle, from, hitch.point, up);
        let placed = space.place_along(slot, Some(to), hitch.point - to, up);
        if let Some((old, old_axes, earlier, is_teleport)) = unjumped.filter(|_| placed) {
            let jump = Jump::derived(old, to, space.swing(old_axes, [hitch.point - to, up]));
            let is_teleport = is_teleport || space.is_teleport(slot);
            space.set_jump(slot, jump.after(&earlier), is_teleport);
        }
        placed
    }
}

crate::saved::stored! {
    struct StoredHitch for Hitch {
        "world" => world: DVec3,
        "on_ground" => on_ground: Option<(NodeId, DVec3)>,
        "seen" => seen: Option<[Option<crate::runner::StoredSeenJump>; 3]>,
        #[serde(default, deserialize_with = "since_v3")]
        "drop" => drop: Option<f64>,
    }
}
