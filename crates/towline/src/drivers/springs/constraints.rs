//! A model's node constraints, as `VRMC_node_constraint` has them.

use glam::{DQuat, DVec3};

use crate::math::{arc, slerp, unit_or};
use crate::model::secondary::{Constraint, ConstraintKind};
use crate::runner::Context;
use crate::solve::spring::cofactors;
use crate::{Model, NodeId};

/// Lays a constraint over its bone, unless that or its source is gone.
pub(super) fn apply(
    constraint: &Constraint,
    model: &Model,
    nodes: &[NodeId],
    driver: u8,
    cx: &mut Context<'_>,
) -> Option<()> {
    let space = &mut cx.space;
    let (slot, source) = (
        space.posed(nodes[constraint.bone])?,
        space.posed(nodes[constraint.source])?,
    );
    let [rest, source_rest] =
        [constraint.bone, constraint.source].map(|bone| model.bones()[bone].rest().rotation);
    let (input, source_now) = (*space.local(slot), space.local(source).rotation);
    let goal = match constraint.kind {
        ConstraintKind::Rotation => rest * (source_rest.conjugate() * source_now),
        ConstraintKind::Roll(axis) => {
            let turn = rest.conjugate() * (source_now * source_rest.conjugate()) * rest;
            let twist = axis.vector() * turn.xyz().dot(axis.vector());
            rest * unit_or(DQuat::from_vec4(twist.extend(turn.w)), DQuat::IDENTITY)
        }
        ConstraintKind::Aim(axis) => {
            let way = space.position(source) - space.position(slot);
            let way = cofactors(&space.world_above(slot)).transpose() * way;
            let nose = rest * (space.stretch(slot) * axis.vector());
            match [nose, way].map(DVec3::try_normalize) {
                [Some(from), Some(to)] => arc(from, to) * rest,
                _ => rest,
            }
        }
    };
    let output = input.with_rotation(unit_or(slerp(rest, goal, constraint.weight), rest));
    if output != input {
        cx.journal.layers_of(driver).lay(slot, &output, space);
    }
    Some(())
}
