//! The `secondaryAnimation` of VRM 0.x.

use towline::Model;
use towline::glam::{DAffine3, DVec3};
use towline::model::secondary::{Chain, Collider, Joint, MOST_COLLIDERS, MOST_JOINTS, Shape, Tail};

use super::item::{Item, Outcome};
use super::springs::{chain, count_joint, tuned};
use crate::gltf::schema::Document;

/// How far beyond a bone without children its tail is, in the model's frame.
const LEAF_LENGTH: f64 = 0.07;

pub(super) fn read(
    animation: &Item,
    document: &Document,
    model: &Model,
) -> Outcome<(Vec<Chain>, Vec<Collider>)> {
    let count = document.nodes.len();
    let (mut chains, mut colliders, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    for group in animation.list("colliderGroups", MOST_COLLIDERS)? {
        let first = colliders.len();
        if let Some(bone) = group.get("node")?.optional_index(count)? {
            for ball in group.list("colliders", MOST_COLLIDERS)? {
                let (radius, inside) = (ball.number("radius", 0.0)?, false);
                colliders.push(Collider {
                    bone,
                    offset: vector(&ball.get("offset")?, DVec3::ZERO)?,
                    shape: Shape::Sphere { radius, inside },
                });
            }
        }
        if colliders.len() > MOST_COLLIDERS {
            let cause = format!("the colliders pass the limit of {MOST_COLLIDERS}");
            return Err(group.fault(&cause));
        }
        groups.push(Vec::from_iter(first..colliders.len()));
    }

    let mut frames = vec![DAffine3::IDENTITY; count];
    (model.pose(&[], &mut frames)).map_err(|error| error.to_string())?;
    let (mut is_joint, mut joints) = (vec![false; count], 0);
    for spring in animation.list("boneGroups", MOST_JOINTS)? {
        let mut chain = chain(&spring, &groups, count)?;
        let down = vector(&spring.get("gravityDir")?, DVec3::NEG_Y)?;
        // The specification spells it so.
        let common = tuned(Joint::new(0, Tail::Bone(0)), &spring, "stiffiness", down)?;
        for root in spring.list("bones", MOST_JOINTS)? {
            // Every node below a root swings. Exporters list some twice.
            let mut pending = Vec::from_iter(root.optional_index(count)?);
            while let Some(bone) = pending.pop() {
                if std::mem::replace(&mut is_joint[bone], true) {
                    continue;
                }
                count_joint(&mut joints, &spring)?;
                let children = &document.nodes[bone].children;
                pending.extend(children.iter().rev().map(|child| child.0));
                let tail = match children.first() {
                    Some(child) => Tail::Bone(child.0),
                    None => Tail::Point(leaf_tail(model, bone, &frames[bone])),
                };
                chain.joints.push(Joint {
                    bone,
                    tail,
                    ..common
                });
            }
        }
        chains.push(chain);
    }
    Ok((chains, colliders))
}

/// Carries on the line from the bone's parent, in the bone's own frame.
fn leaf_tail(model: &Model, bone: usize, frame: &DAffine3) -> DVec3 {
    let rest = model.bones()[bone].rest();
    let onward = rest.rotation.conjugate() * rest.position / rest.scale;
    let tail = onward * (LEAF_LENGTH / (frame.matrix3 * onward).length());
    if tail.is_finite() { tail } else { DVec3::ZERO }
}

/// Unlike its nodes, the vectors of VRM 0.x are in Unity's axes, whose z is the other way.
fn vector(item: &Item, default: DVec3) -> Outcome<DVec3> {
    if !item.exists() {
        return Ok(default);
    }
    let [x, y, z] = ["x", "y", "z"].map(|axis| item.number(axis, 0.0));
    Ok(DVec3::new(x?, y?, -z?))
}
