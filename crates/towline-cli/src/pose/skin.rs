//! `towline pose --skin`: the matrices that take a skin's vertices to the posed model.

use std::io::{self, Write};

use anyhow::bail;
use serde::Serialize;
use towline::glam::{DAffine3, DMat4};
use towline::{ClipSample, Model, Pose, Scene};

#[derive(Serialize)]
pub(super) struct SkinJson {
    index: usize,
    /// The node of each joint.
    joints: Vec<usize>,
    matrices: Vec<[f32; 16]>,
}

impl SkinJson {
    pub(super) fn new(model: &Model, index: usize, samples: &[ClipSample]) -> anyhow::Result<Self> {
        let skins = model.skins()?;
        let Some(skin) = skins.get(index) else {
            bail!("the model has no skin {index}; it has {}", skins.len());
        };
        let (mut scene, mut matrices) = (Scene::new(), Vec::new());
        let node = scene.spawn(Pose::IDENTITY)?;
        scene.set_model(
            node,
            model
                .clone()
                .expanded(false)
                .with_skins(vec![skin.clone()])?,
        )?;
        scene.set_clip_samples(node, samples)?;
        scene.export_skins(&[node], [0.0; 3], &mut matrices)?;
        if let Some(joint) = matrices
            .iter()
            .position(|matrix| matrix.iter().any(|entry| !entry.is_finite()))
        {
            bail!("the matrix of joint {joint} is too large for f32");
        }
        let joints = skin.joints().iter().map(|&(bone, _)| bone).collect();
        Ok(Self {
            index,
            joints,
            matrices,
        })
    }

    pub(super) fn write(&self, model: &Model, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "\nSkinning matrices of skin {}", self.index)?;
        for (&bone, matrix) in self.joints.iter().zip(&self.matrices) {
            let label = super::label(bone, model.bones()[bone].name().unwrap_or_default());
            let matrix = DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from)));
            writeln!(out, "  {label}  {}", super::describe(matrix))?;
        }
        Ok(())
    }
}
