use serde_json::json;
use towline::glam::{DAffine3, DVec3, Mat4, Vec3};

use crate::asset::*;

/// The slide, with a skin of its tip, which was bound 1 up.
fn skinned() -> Asset {
    let mut asset = Asset::slide();
    let view = asset.view(&floats(
        &Mat4::from_translation(Vec3::NEG_Y).to_cols_array(),
    ));
    let accessor = json!({"bufferView": view, "componentType": 5126, "count": 1, "type": "MAT4"});
    let skins = json!([{"joints": [0], "inverseBindMatrices": 2}, {"joints": [1, 0]}]);
    asset.with("/accessors/-", accessor).with("/skins", skins)
}

#[test]
fn skins_have_their_joints_and_without_matrices_the_identity() {
    let model = skinned().load().unwrap();
    let joints = Vec::from_iter(model.skins().unwrap().iter().map(|skin| skin.joints()));
    let (down, identity) = (DAffine3::from_translation(DVec3::NEG_Y), DAffine3::IDENTITY);
    assert_eq!(joints, [&[(0, down)][..], &[(1, identity), (0, identity)]]);
}

#[test]
fn a_file_with_a_broken_skin_plays_and_says_why_it_has_none() {
    for (pointer, value, cause) in [
        (
            "/skins/0/joints",
            json!([0, 1]),
            "skin 0: it has 2 joints, but 1 inverse",
        ),
        (
            "/skins/1/joints",
            json!([7]),
            "skin 1: joint 0: it is node 7",
        ),
        ("/skins/-", json!(3), "skin 2: it is not an object"),
        ("/accessors/2/type", json!("VEC3"), "but MAT4 is needed"),
        ("/accessors/2/count", json!(9), "does not fit"),
        (
            "/skins/0/inverseBindMatrices",
            json!(9),
            "accessor 9 does not exist",
        ),
    ] {
        let model = skinned().with(pointer, value).load();
        let error = model.as_ref().unwrap().skins().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_slides(model);
    }
}
