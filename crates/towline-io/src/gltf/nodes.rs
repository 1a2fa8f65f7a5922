//! From glTF nodes, which list their children, to bones, which name their parent.

use towline::glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use towline::{Pose, model::Bone};

use super::schema::{Document, Node};
use super::{label, member};

/// How far a matrix's last row may be from `0 0 0 1`, as an inverse taken in f32 leaves it.
const LAST_ROW_TOLERANCE: f64 = 1e-4;

/// One bone for every node in the file, whichever of its scenes the node is in.
pub(super) fn bones(document: &Document) -> Result<Vec<Bone>, String> {
    let (nodes, shown) = (&*document.nodes, in_default_scene(document));
    let named = |index: usize| label("node", index, nodes[index].name.as_deref());
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for child in node.children.iter().map(|child| child.0) {
            member(nodes, "node", child)
                .map_err(|cause| format!("{}: among its children, {cause}", named(index)))?;
            if let Some(other) = parents[child]
                .replace(index)
                .filter(|&other| other != index)
            {
                let (child, first, second) = (named(child), named(other), named(index));
                return Err(format!(
                    "{child} has two parents, {first} and {second}; nodes must form trees, with no cycle or shared child"
                ));
            }
        }
    }
    let bone = |(index, node): (usize, &Node)| {
        let bone = at_rest(node).map_err(|cause| format!("{}: {cause}", named(index)))?;
        let name = node.name.as_deref().unwrap_or_default();
        let bone = bone.spare(!shown[index]).with_name(name);
        Ok(parents[index].into_iter().fold(bone, Bone::with_parent))
    };
    nodes.iter().enumerate().map(bone).collect()
}

/// For each node, whether it is in the scene that the asset names, or else in its first.
fn in_default_scene(document: &Document) -> Vec<bool> {
    let Some(scene) = document.scenes.0.get(document.scene.0.0) else {
        return vec![true; document.nodes.len()];
    };
    let (mut shown, mut stack) = (vec![false; document.nodes.len()], scene.nodes.to_vec());
    while let Some(node) = stack.pop() {
        if shown.get(node.0) == Some(&false) {
            shown[node.0] = true;
            stack.extend_from_slice(&document.nodes[node.0].children);
        }
    }
    shown
}

fn at_rest(node: &Node) -> Result<Bone, String> {
    // An identity matrix beside a translation, rotation or scale is an exporter's default.
    let matrix = node.matrix.as_deref().map(DMat4::from_cols_array);
    let Some(matrix) = matrix.filter(|matrix| *matrix != DMat4::IDENTITY) else {
        return Ok(Bone::new(Pose {
            position: node.translation.map_or(DVec3::ZERO, DVec3::from_array),
            rotation: node.rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
            scale: node.scale.map_or(DVec3::ONE, DVec3::from_array),
        }));
    };
    if !matrix.row(3).abs_diff_eq(DVec4::W, LAST_ROW_TOLERANCE) {
        let row = matrix.row(3);
        return Err(format!(
            "the last row of its matrix is {row}, not [0, 0, 0, 1]; glTF matrices are affine and column-major"
        ));
    }
    Ok(Bone::from_matrix(DAffine3::from_mat4(matrix)))
}
