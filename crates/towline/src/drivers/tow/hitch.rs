//! Pulling one axle by what its hitch has done since the last look.

use glam::DVec3;

use super::Tow;
use crate::NodeId;
use crate::driver::{Seen, Space};
use crate::drivers::quarry::Sighting;
use crate::solve::{Jump, tow};
use crate::store::Slot;

/// Where a hitch was.
#[derive(Debug, Clone)]
pub(crate) struct Hitch {
    world: DVec3,
    /// The axle's parent, and the same point in its frame.
    on_ground: Option<(NodeId, DVec3)>,
    /// The jumps that the hitch, the axle and its parent had made by then.
    seen: Option<Box<[Option<Seen>; 3]>>,
}

impl Hitch {
    pub(super) fn now(slot: Slot, hitch: Sighting, space: &mut Space<'_>) -> Self {
        let ground = space.frame(slot);
        let on_ground = ground.and_then(|ground| {
            Some((
                space.id(ground.slot),
                space.point_in(Some(ground), hitch.point)?,
            ))
        });
        let seen = space.any_jump().then(|| {
            [
                hitch.see(space),
                space.see(slot),
                ground.and_then(|ground| space.see(ground.slot)),
            ]
        });
        Self {
            world: hitch.point,
            on_ground,
            seen: seen
                .filter(|seen| seen.iter().any(Option::is_some))
                .map(Box::new),
        }
    }

    /// For when the jumps are forgotten.
    pub(super) fn settled(self) -> Self {
        Self { seen: None, ..self }
    }
}

impl Tow {
    /// Returns false if the pose would overflow.
    pub(super) fn pull(
        &self,
        slot: Slot,
        last: Option<&Hitch>,
        hitch: Sighting,
        space: &mut Space<'_>,
    ) -> bool {
        let on_ground = last
            .and_then(|last| last.on_ground)
            .filter(|&(ground, _)| space.frame_id(slot) == Some(ground));
        let mut from = match on_ground {
            Some((_, point)) => space.world_above(slot).point(point),
            None => last.map_or(hitch.point, |last| last.world),
        };
        let (mut axle, nose) = (
            space.position(slot),
            space.nose_and_top(slot)[0].normalize_or(DVec3::Z),
        );
        let solve = |axle, from, to| tow(axle, [from, to], self.length, self.slack, nose);

        let mut unjumped = None;
        if let Some(last) = last.filter(|_| space.any_jump()) {
            let [of_hitch, of_axle, of_ground] = last.seen.as_deref().copied().unwrap_or_default();
            let (cut, own) = (
                hitch.cut_since(space, of_hitch.as_ref()),
                space.jump_since(slot, of_axle.as_ref()),
            );
            let carried = on_ground
                .and_then(|(ground, _)| space.jump_since(ground.index(), of_ground.as_ref()));
            if cut.or(own).or(carried).is_some() {
                let [undo_cut, undo_own, undo_carried] =
                    [cut, own, carried].map(|jump| jump.unwrap_or_default().inverse());
                let (old_axle, to) = (undo_own.point(axle), undo_cut.point(hitch.point));
                from = undo_carried.point(from);
                let earlier = undo_own.after(&space.jump(slot).unwrap_or_default());
                unjumped = Some((solve(old_axle, from, to), to, earlier, cut.is_some()));
                // Going along with the hitch overrules the axle's own jump.
                if let Some(cut) = cut {
                    (axle, from) = (cut.point(old_axle), cut.point(from));
                }
            }
        }
        let to = solve(axle, from, hitch.point);
        let placed = space.place_facing(slot, Some(to), hitch.point - to);
        if let Some((old, old_hitch, earlier, is_cut)) = unjumped.filter(|_| placed) {
            let jump = Jump::derived(old, to, space.swing(old_hitch - old, hitch.point - to));
            space.set_jump(slot, jump.after(&earlier), is_cut || space.is_cut(slot));
        }
        placed
    }
}

crate::saved::stored! {
    struct StoredHitch for Hitch {
        "world" => world: DVec3,
        "on_ground" => on_ground: Option<(NodeId, DVec3)>,
        "seen" => seen: Option<[Option<crate::driver::StoredSeen>; 3]>,
    }
}
