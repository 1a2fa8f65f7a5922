//! `VRMC_springBone`, with `VRMC_springBone_extended_collider`.

use towline::glam::DVec3;
use towline::model::secondary::{Chain, Collider, Joint, MOST_COLLIDERS, MOST_JOINTS, Shape, Tail};

use super::item::{Item, Outcome};

/// `count` is the number of nodes.
pub(super) fn read(extension: &Item, count: usize) -> Outcome<(Vec<Chain>, Vec<Collider>)> {
    let (mut chains, mut colliders, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    for item in extension.list("colliders", MOST_COLLIDERS)? {
        colliders.push(collider(&item, count)?);
    }
    for item in extension.list("colliderGroups", MOST_COLLIDERS)? {
        let mut group = Vec::new();
        for member in item.list("colliders", MOST_COLLIDERS)? {
            group.push(member.index(colliders.len())?);
        }
        groups.push(group);
    }
    let mut joints = 0;
    for spring in extension.list("springs", MOST_JOINTS)? {
        let mut chain = chain(&spring, &groups, count)?;
        // The last is only a tail.
        for pair in spring.list("joints", MOST_JOINTS + 1)?.windows(2) {
            let tail = Tail::Bone(pair[1].get("node")?.index(count)?);
            let joint = Joint::new(pair[0].get("node")?.index(count)?, tail);
            let down = pair[0].vector("gravityDir", DVec3::NEG_Y)?;
            chain
                .joints
                .push(tuned(joint, &pair[0], "stiffness", down)?);
            count_joint(&mut joints, &spring)?;
        }
        chains.push(chain);
    }
    Ok((chains, colliders))
}

pub(super) fn count_joint(joints: &mut usize, spring: &Item) -> Outcome<()> {
    *joints += 1;
    match *joints {
        ..=MOST_JOINTS => Ok(()),
        _ => Err(spring.fault(&format!(
            "the springs pass the limit of {MOST_JOINTS} joints"
        ))),
    }
}

/// A spring's centre and colliders, which both versions write alike.
pub(super) fn chain(spring: &Item, groups: &[Vec<usize>], count: usize) -> Outcome<Chain> {
    let mut chain = Chain {
        center: spring.get("center")?.optional_index(count)?,
        ..Chain::default()
    };
    for group in spring.list("colliderGroups", MOST_COLLIDERS)? {
        if let Some(group) = group.optional_index(groups.len())? {
            chain.colliders.extend_from_slice(&groups[group]);
        }
        if chain.colliders.len() > MOST_COLLIDERS {
            let cause = format!("it passes the limit of {MOST_COLLIDERS} colliders");
            return Err(spring.fault(&cause));
        }
    }
    Ok(chain)
}

/// The joint with the numbers that `item` gives.
pub(super) fn tuned(joint: Joint, item: &Item, stiffness: &str, down: DVec3) -> Outcome<Joint> {
    Ok(Joint {
        stiffness: item.number(stiffness, joint.stiffness)?,
        drag: item.number("dragForce", joint.drag)?,
        gravity: down * item.number("gravityPower", 0.0)?,
        radius: item.number("hitRadius", joint.radius)?,
        ..joint
    })
}

fn collider(item: &Item, count: usize) -> Outcome<Collider> {
    let extended = item.get("extensions")?;
    let extended = extended
        .get("VRMC_springBone_extended_collider")?
        .get("shape")?;
    // The plain shape is then only for readers that lack the extension.
    let all = match extended.exists() {
        true => extended,
        false => item.get("shape")?,
    };
    let [sphere, capsule, plane] = [all.get("sphere")?, all.get("capsule")?, all.get("plane")?];
    let round = if sphere.exists() { &sphere } else { &capsule };
    let (radius, inside) = (round.number("radius", 0.0)?, round.flag("inside")?);
    let (shape, own) = if sphere.exists() {
        (Shape::Sphere { radius, inside }, sphere)
    } else if capsule.exists() {
        let tail = capsule.vector("tail", DVec3::ZERO)?;
        let shape = Shape::Capsule {
            tail,
            radius,
            inside,
        };
        (shape, capsule)
    } else if plane.exists() {
        let normal = plane.vector("normal", DVec3::Z)?;
        (Shape::Plane { normal }, plane)
    } else {
        return Err(all.fault("it has no sphere, capsule or plane"));
    };
    Ok(Collider {
        bone: item.get("node")?.index(count)?,
        offset: own.vector("offset", DVec3::ZERO)?,
        shape,
    })
}
