use serde_json::{Value, json};
use towline::{ClipSample, glam::DAffine3};
use towline_io::gltf;

use crate::asset::*;

#[test]
fn a_bad_clip_is_named_with_its_cause() {
    let cases = [
        ("/accessors/1/count", json!(2), "counts disagree"),
        (
            "/accessors/0/count",
            json!(4_000_000_000_u64),
            "count of 4000000000",
        ),
        ("/accessors/0/count", json!(1e30), "does not fit"),
        ("/accessors/0/count", json!(0), "no keys"),
        ("/accessors/1/type", json!("MAT4"), "VEC3 is needed"),
        ("/accessors/1/componentType", json!(1), "componentType"),
        ("/accessors/1/byteOffset", json!(u64::MAX), "does not fit"),
        (
            "/accessors/1/bufferView",
            json!(9),
            "buffer view 9 does not exist",
        ),
        ("/bufferViews/1/byteLength", json!(999), "ends past"),
        ("/bufferViews/1/byteStride", json!(4), "byteStride"),
        (
            "/animations/0/channels/0/target/node",
            json!(7),
            "target node 7 does not exist",
        ),
        (
            "/animations/0/channels/0/sampler",
            json!(1),
            "sampler 1 does not exist",
        ),
        (
            "/animations/0/samplers/0/output",
            json!(5),
            "accessor 5 does not exist",
        ),
        (
            "/animations/0/samplers/0/interpolation",
            json!("BEZIER"),
            "BEZIER",
        ),
        (
            "/animations/0/samplers/0/interpolation",
            json!("CUBICSPLINE"),
            "need 9 values",
        ),
    ];
    for (pointer, value, cause) in cases {
        assert_refused(
            Asset::slide().with(pointer, value).load(),
            &["clip 0 \"Slide\"", cause],
        );
    }
    for (times, cause) in [
        ([0.0, 2.0, 1.0], "out of order"),
        ([0.0, 1.0, f32::INFINITY], "finite"),
    ] {
        let mut asset = Asset::slide();
        asset.bin[..12].copy_from_slice(&floats(&times));
        assert_refused(asset.load(), &["clip 0 \"Slide\"", cause]);
    }
}

#[test]
fn a_huge_count_with_no_bytes_behind_it_is_refused() {
    let huge = |asset: Asset| {
        asset
            .with("/accessors/0/count", 20_000_000)
            .with("/accessors/1/count", 20_000_000)
    };
    let viewless = huge(Asset::slide())
        .with("/accessors/0/bufferView", Value::Null)
        .with("/accessors/1/bufferView", Value::Null);
    assert_refused(viewless.load(), &["Slide", "count of 20000000"]);
    let overstated = huge(Asset::slide())
        .with("/bufferViews/0/byteLength", 1 << 29)
        .with("/bufferViews/1/byteLength", 1 << 29)
        .with("/buffers/0/byteLength", 1 << 30);
    assert_refused(overstated.load(), &["Slide", "truncated"]);
}

#[test]
fn keys_shared_by_many_channels_count_against_the_limit() {
    let mut asset = Asset::slide();
    let view = asset.view(&vec![0; 120_000]);
    for accessor in 0..2 {
        asset.json["accessors"][accessor]["bufferView"] = view.into();
        asset.json["accessors"][accessor]["count"] = 10_000.into();
    }
    asset.json["animations"] = vec![asset.json["animations"][0].clone(); 2501].into();
    assert_refused(asset.load(), &["clip 2500", "limit"]);
}

#[test]
fn bad_nodes_are_named_with_their_cause() {
    let cases = [
        ("/nodes/0/children", json!([1]), "cycle"),
        ("/nodes/1/children", json!([1]), "cycle"),
        ("/nodes/1/children", json!([5]), "node 5 does not exist"),
        (
            "/nodes/-",
            json!({"children": [0]}),
            "\"tip\" has two parents",
        ),
        (
            "/nodes/0/rotation",
            json!([0, 0, 0, 0]),
            "\"tip\": its rotation is all zero",
        ),
        ("/nodes/0/matrix", json!(vec![1; 16]), "last row"),
        ("/nodes/0/scale", json!([1, 2]), "line 1 column"),
        ("/nodes/1/children", json!([-1]), "whole number"),
    ];
    for (pointer, value, cause) in cases {
        assert_refused(Asset::slide().with(pointer, value).load(), &[cause]);
    }
}

#[test]
fn other_kinds_of_file_are_called_what_they_are() {
    let cases: [(&[u8], _); 6] = [
        (b"", "empty"),
        (b"\x89PNG\r\n", "not a glTF"),
        (br#"{"Tug": {}}"#, "not a glTF"),
        (
            br#"{"asset": {"version": "1.0"}, "nodes": {}}"#,
            "version \"1.0\"",
        ),
        (b"glTF\x01\0\0\0\x0c\0\0\0", "version 1"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ];
    for (bytes, cause) in cases {
        assert_refused(gltf::from_bytes(bytes, None), &[cause]);
    }
}

#[test]
fn a_model_cut_anywhere_is_called_truncated() {
    let asset = Asset::slide();
    for whole in [asset.glb(), asset.embedded().into_bytes()] {
        for length in 4..whole.len() {
            assert_refused(gltf::from_bytes(&whole[..length], None), &["truncated"]);
        }
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let text = format!(
        r#"{{"asset":{{"version":"2.0"}},"extras":{}"#,
        "[".repeat(200_000)
    );
    assert_refused(gltf::from_bytes(text.as_bytes(), None), &["JSON"]);
}

#[test]
fn control_codes_in_names_do_not_reach_the_message() {
    let asset = Asset::slide()
        .with("/animations/0/name", "\u{1b}[2J")
        .with("/accessors/1/count", 2);
    assert!(!asset.load().unwrap_err().to_string().contains('\u{1b}'));
}

#[test]
fn damaged_bytes_are_refused_or_give_finite_poses() {
    let whole = Asset::slide().glb();
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..4000 {
        let mut bytes = whole.clone();
        for _ in 0..rng.usize(1..4) {
            let byte = &mut bytes[rng.usize(..whole.len())];
            *byte = if byte.is_ascii_digit() {
                rng.u8(b'0'..=b'9')
            } else {
                rng.u8(..)
            };
        }
        let Ok(model) = gltf::from_bytes(&bytes, None) else {
            continue;
        };
        let mut matrices = vec![DAffine3::NAN; model.bones().len()];
        if model
            .pose(&[ClipSample::new(0, 0.7)], &mut matrices)
            .is_ok()
        {
            assert!(matrices.iter().all(DAffine3::is_finite));
        }
    }
}
