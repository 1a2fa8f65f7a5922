//! From glTF skins to the model's. One that cannot be read is no reason to refuse the file.

use towline::Model;
use towline::glam::{DAffine3, DMat4};
use towline::model::Skin;

use super::accessor::Numbers;
use super::buffers::Buffers;
use super::schema;

/// The most inverse bind matrices in a model, counted for each skin that uses them.
const MAX_MATRICES: usize = 1 << 20;

pub(super) fn extend(model: Model, buffers: &mut Buffers<'_>) -> Model {
    let skins = read(buffers).and_then(|skins| {
        let outcome = model.clone().with_skins(skins);
        outcome.map_err(|error| error.to_string())
    });
    skins.unwrap_or_else(|reason| model.with_refused_skins(&reason))
}

fn read(buffers: &mut Buffers<'_>) -> Result<Vec<Skin>, String> {
    let (mut skins, mut budget) = (Vec::new(), MAX_MATRICES);
    for (index, skin) in buffers.document.skins.0.iter().enumerate() {
        let skin = skin
            .0
            .as_ref()
            .ok_or_else(|| "it is not an object with a list of joints".to_owned());
        let skin = skin.and_then(|skin| read_one(skin, buffers, &mut budget));
        skins.push(skin.map_err(|cause| format!("skin {index}: {cause}"))?);
    }
    Ok(skins)
}

fn read_one(
    skin: &schema::Skin,
    buffers: &mut Buffers<'_>,
    budget: &mut usize,
) -> Result<Skin, String> {
    let (document, joints) = (buffers.document, skin.joints.iter().map(|joint| joint.0));
    let numbers = skin
        .inverse_binds
        .map(|index| Numbers::new(document, index.0, 16))
        .transpose()?;
    let count = numbers
        .as_ref()
        .map_or(joints.len(), |numbers| numbers.count);
    if count < joints.len() {
        return Err(format!(
            "it has {} joints, but {count} inverse bind matrices",
            joints.len()
        ));
    }
    *budget = (budget.checked_sub(count))
        .ok_or_else(|| format!("the skins have more than the limit of {MAX_MATRICES} matrices"))?;
    let Some(numbers) = numbers else {
        return Ok(Skin::new(joints.map(|joint| (joint, DAffine3::IDENTITY))));
    };
    document.accessors[numbers.index]
        .views()
        .try_for_each(|view| buffers.unpack(view))?;
    numbers.require(buffers)?;
    let numbers = numbers.read(buffers)?;
    let matrices = numbers.as_chunks().0.iter().map(DMat4::from_cols_array);
    Ok(Skin::new(joints.zip(matrices.map(DAffine3::from_mat4))))
}
