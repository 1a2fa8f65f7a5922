//! What VRM adds to glTF: humanoid bones, springs and node constraints.

mod item;
mod old;
mod springs;

use towline::model::secondary::{Constraint, ConstraintKind, MOST_JOINTS, Secondary};
use towline::{Axis, Model};

use super::label;
use super::schema::Document;
use super::values::Extensions;
use crate::text::printable;
use item::{Item, Outcome};

/// More than any version of VRM has.
const MOST_HUMAN_BONES: usize = 100;

/// Never fails. Broken springs are an error once they are asked for, and without a sound map of
/// humanoid bones those are found as in any other model.
pub(super) fn extend(model: Model, document: &Document) -> Model {
    let bones = human_bones(document).unwrap_or_default();
    let mut bones = Vec::from_iter(bones.iter().map(|(name, bone)| (&**name, *bone)));
    // A name that VRM lacks does not cost the others.
    bones.retain(|&(name, _)| Model::is_humanoid_name(name));
    let model = model.clone().with_humanoid(&bones).unwrap_or(model);
    let with = |secondary| {
        let model = model.clone().with_secondary(secondary);
        model.map_err(|error| error.to_string())
    };
    let sprung = secondary(&model, document).and_then(with);
    let refused = sprung.or_else(|cause| with(Secondary::refused(printable(&cause))));
    refused.unwrap_or(model)
}

fn extension<'a>(extensions: &'a Extensions, name: &str) -> Option<Item<'a>> {
    Some(Item::new(extensions.0.get(name)?, name.to_owned()))
}

fn human_bones(document: &Document) -> Outcome<Vec<(String, usize)>> {
    let (named, count) = (
        |name| extension(&document.extensions, name),
        document.nodes.len(),
    );
    let mut bones = Vec::new();
    if let Some(vrm) = named("VRMC_vrm").or_else(|| named("VRMC_vrm_animation")) {
        let map = vrm.get("humanoid")?.get("humanBones")?;
        for name in map.keys().take(MOST_HUMAN_BONES) {
            let node = map.get(&name)?.get("node")?.optional_index(count)?;
            bones.extend(node.map(|node| (name, node)));
        }
    } else if let Some(vrm) = named("VRM") {
        for bone in vrm.get("humanoid")?.list("humanBones", MOST_HUMAN_BONES)? {
            let node = bone.get("node")?.optional_index(count)?;
            let name = bone.get("bone")?.text();
            bones.extend(node.map(|node| (name, node)));
        }
    }
    // Before 1.0 a thumb's joints were called as a finger's are.
    let has = |end| bones.iter().any(|(name, _)| name.ends_with(end));
    if has("ThumbIntermediate") || named("VRM").is_some() && !has("ThumbMetacarpal") {
        for (name, _) in &mut bones {
            *name = (name.replace("ThumbProximal", "ThumbMetacarpal"))
                .replace("ThumbIntermediate", "ThumbProximal");
        }
    }
    Ok(bones)
}

fn secondary(model: &Model, document: &Document) -> Outcome<Secondary> {
    let (named, count) = (
        |name| extension(&document.extensions, name),
        document.nodes.len(),
    );
    let (chains, colliders) = match (named("VRMC_springBone"), named("VRM")) {
        (Some(springs), _) => springs::read(&springs, count)?,
        (None, Some(vrm)) => old::read(&vrm.get("secondaryAnimation")?, document, model)?,
        (None, None) => Default::default(),
    };
    let mut constraints = Vec::new();
    for (bone, node) in document.nodes.iter().enumerate() {
        if let Some(own) = extension(&node.extensions, "VRMC_node_constraint")
            && constraints.len() <= MOST_JOINTS
        {
            let in_node = |cause| format!("{}: {cause}", label("node", bone, node.name.as_deref()));
            constraints.push(constraint(&own, bone, count).map_err(in_node)?);
        }
    }
    Ok(Secondary::new(chains, colliders, constraints))
}

fn constraint(extension: &Item, bone: usize, count: usize) -> Outcome<Constraint> {
    let all = extension.get("constraint")?;
    let [roll, aim, rotation] = [all.get("roll")?, all.get("aim")?, all.get("rotation")?];
    let axis = |item: Item, names: &str| {
        use Axis::*;
        let place = names.split(", ").position(|name| name == item.text());
        let axis = place.map(|place| [PosX, PosY, PosZ, NegX, NegY, NegZ][place]);
        axis.ok_or_else(|| item.mismatch(&format!("one of {names}")))
    };
    let (kind, own) = if roll.exists() {
        let axis = axis(roll.get("rollAxis")?, "X, Y, Z")?;
        (ConstraintKind::Roll(axis), roll)
    } else if aim.exists() {
        let names = "PositiveX, PositiveY, PositiveZ, NegativeX, NegativeY, NegativeZ";
        (ConstraintKind::Aim(axis(aim.get("aimAxis")?, names)?), aim)
    } else if rotation.exists() {
        (ConstraintKind::Rotation, rotation)
    } else {
        return Err(all.fault("it has no roll, aim or rotation"));
    };
    Ok(Constraint {
        bone,
        source: own.get("source")?.index(count)?,
        kind,
        weight: own.number("weight", 1.0)?,
    })
}
