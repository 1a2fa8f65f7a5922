use serde_json::{Value, json};
use towline::ClipSample;
use towline::glam::{DAffine3, DVec3};
use towline_io::gltf;

use crate::asset::*;

#[test]
fn every_container_and_encoding_reads_the_same() {
    let asset = Asset::slide();
    assert_slides(asset.load());
    let text = asset.embedded();
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let forms = [
        text.clone().into_bytes(),
        text.replace("\"count\": 3", "\"count\": 3.0").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ];
    for bytes in forms {
        assert_slides(gltf::from_bytes(&bytes, None));
    }
}

#[test]
fn a_matrix_node_keeps_its_exact_matrix() {
    let matrix = json!([1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, -2, 0, 3, 4, 5, 1]);
    let model = Asset::slide()
        .with("/nodes/1/matrix", matrix)
        .load()
        .unwrap();
    let found = model.socket("tip", &[]).unwrap().to_cols_array();
    assert_eq!(
        found,
        [1.0, 0.0, 0.0, 0.5, 1.0, 0.0, 0.0, 0.0, -2.0, 3.5, 5.0, 5.0]
    );
}

#[test]
fn integer_rotations_of_every_type_are_decoded() {
    // A quarter turn about Z; the signed ones use the lowest value, which also means −1.
    let shorts = |keys: [u16; 4]| keys.map(u16::to_le_bytes).concat();
    let cases = [
        (5120, vec![0, 0, 0x80, 0x81]),
        (5121, vec![0, 0, 255, 255]),
        (5122, shorts([0, 0, 0x8000, 0x8001])),
        (5123, shorts([0, 0, 65535, 65535])),
    ];
    for (component, key) in cases {
        let mut asset = Asset::slide().with("/animations/0/channels/0/target/path", "rotation");
        let view = asset.view(&key.repeat(3));
        asset.json["accessors"][1] = json!({
            "bufferView": view, "componentType": component, "normalized": true, "count": 3, "type": "VEC4",
        });
        let found = tip(&asset.load().unwrap(), 0.5).translation;
        assert!(
            found.abs_diff_eq(DVec3::NEG_X, 1e-15),
            "{component}: {found}"
        );
    }
}

#[test]
fn strided_keys_at_an_offset_are_read() {
    let mut asset = Asset::slide();
    let view = asset.view(&floats(&[
        9.0, 0.0, 0.0, 0.0, 9.0, 2.0, 0.0, 0.0, 9.0, 8.0, 0.0, 0.0,
    ]));
    let asset = asset
        .with("/accessors/1/bufferView", view)
        .with("/accessors/1/byteOffset", 4);
    assert_slides(asset.with("/bufferViews/2/byteStride", 16).load());
}

#[test]
fn sparse_keys_replace_a_base_or_zeros() {
    let mut asset = Asset::slide();
    let (indices, values) = (asset.view(&[2]), asset.view(&floats(&[20.0, 0.0, 0.0])));
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": indices, "componentType": 5121},
        "values": {"bufferView": values},
    });
    let over_base = asset.with("/accessors/1/sparse", sparse);
    assert_eq!(tip(&over_base.load().unwrap(), 1.5).translation.x, 11.0);
    let over_zeros = over_base.with("/accessors/1/bufferView", Value::Null);
    assert_eq!(tip(&over_zeros.load().unwrap(), 1.5).translation.x, 10.0);

    let mut past_the_end = over_zeros;
    let view = past_the_end.view(&[3]);
    let past_the_end = past_the_end.with("/accessors/1/sparse/indices/bufferView", view);
    assert_refused(past_the_end.load(), &["Slide", "sparse index 3"]);
}

#[test]
fn step_and_cubic_samplers_are_told_apart() {
    let stepped = Asset::slide().with("/animations/0/samplers/0/interpolation", "STEP");
    assert_eq!(tip(&stepped.load().unwrap(), 1.5).translation.x, 2.0);

    // x = t³: each key's slope in, value and slope out.
    let mut cubic = Asset::slide().with("/animations/0/samplers/0/interpolation", "CUBICSPLINE");
    let xs = [0.0, 0.0, 0.0, 3.0, 1.0, 3.0, 12.0, 8.0, 12.0];
    let view = cubic.view(&floats(&xs.map(|x| [x, 0.0, 0.0]).concat()));
    let cubic = cubic
        .with("/accessors/1/bufferView", view)
        .with("/accessors/1/count", 9);
    assert_eq!(tip(&cubic.load().unwrap(), 1.5).translation.x, 3.375);
}

#[test]
fn channels_for_other_things_only_lengthen_the_clip() {
    let material = json!({"KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}});
    let targets = [
        json!({"node": 0, "path": "weights"}),
        json!({"path": "rotation"}),
        json!({"path": "pointer", "extensions": material}),
    ];
    for target in targets {
        let mut asset = Asset::slide();
        let view = asset.view(&floats(&[0.0, 5.0]));
        let model = asset
            .with(
                "/accessors/-",
                json!({"bufferView": view, "componentType": 5126, "count": 2, "type": "SCALAR"}),
            )
            .with("/animations/0/samplers/-", json!({"input": 2, "output": 2}))
            .with(
                "/animations/0/channels/-",
                json!({"sampler": 1, "target": target}),
            )
            .load();
        assert_eq!(model.as_ref().unwrap().clips()[0].duration(), 5.0);
        assert_slides(model);
    }
}

#[test]
fn an_animation_pointer_at_a_node_moves_it() {
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/nodes/1/translation"}});
    let target = json!({"path": "pointer", "extensions": pointer});
    assert_slides(
        Asset::slide()
            .with("/animations/0/channels/0/target", target)
            .load(),
    );
}

#[test]
fn extensions_and_files_that_only_meshes_need_do_not_matter() {
    let asset = Asset::slide()
        .with(
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression", "KHR_texture_basisu"]),
        )
        .with("/images", json!([{"uri": "absent.ktx2"}]))
        .with(
            "/buffers/-",
            json!({"uri": "absent.bin", "byteLength": 1_000_000_000}),
        );
    assert_slides(asset.load());
}

#[test]
fn a_malformed_meshopt_clip_is_refused_by_that_name_and_the_rest_loads() {
    let asset = Asset::slide();
    let mut packed = asset.json["animations"][0].clone();
    packed["name"] = "Packed".into();
    packed["samplers"][0]["output"] = 2.into();
    let view =
        json!({"buffer": 1, "byteLength": 36, "extensions": {"EXT_meshopt_compression": {}}});
    let model = asset
        .with("/buffers/-", json!({"byteLength": 36}))
        .with("/bufferViews/-", view)
        .with(
            "/accessors/-",
            json!({"bufferView": 2, "componentType": 5126, "count": 3, "type": "VEC3"}),
        )
        .with("/animations/-", packed)
        .load();
    let posed = model
        .as_ref()
        .unwrap()
        .pose(&[ClipSample::new(1, 0.0)], &mut [DAffine3::IDENTITY; 2]);
    let message = posed.unwrap_err().to_string();
    assert!(
        message.contains("Packed") && message.contains("meshopt"),
        "{message}"
    );
    assert_slides(model);
}

#[test]
fn the_knight_is_two_units_tall_and_its_clips_move_its_hand_and_loop_cleanly() {
    let knight = gltf::knight();
    assert!((knight.socket("crest", &[]).unwrap().translation.y - 2.0).abs() < 1e-12);
    for name in ["swing", "walk"] {
        let clip = knight.clip_index(name).unwrap();
        let hand = |share: f64| {
            let time = knight.clips()[clip].duration() * share;
            knight
                .socket("hand_r", &[ClipSample::new(clip, time)])
                .unwrap()
        };
        assert!(hand(0.0).abs_diff_eq(hand(1.0), 1e-12));
        assert!(hand(0.3).translation.distance(hand(0.7).translation) > 0.2);
    }
}

#[test]
fn the_knight_runs_on_the_spot_in_step_with_his_walk_and_idles_with_his_feet_still() {
    let knight = gltf::knight();
    let at = |clip: &str, bone: &str, phase: f64| {
        let clip = knight.clip_index(clip).unwrap();
        let sample = ClipSample::new(clip, knight.clips()[clip].duration() * phase);
        knight.socket(bone, &[sample]).unwrap().translation
    };
    for (phase, down, up) in [(0.0, "foot_r", "foot_l"), (0.5, "foot_l", "foot_r")] {
        for gait in ["walk", "run"] {
            let (down, up) = (at(gait, down, phase).y, at(gait, up, phase).y);
            assert!((down - 0.05).abs() < 0.03 && up > down + 0.1, "{gait}");
            assert_eq!(at(gait, "hips", phase).z, 0.0);
        }
        assert_eq!(at("idle", down, phase), at("idle", down, 0.3));
    }
    for clip in ["run", "idle"] {
        assert!(at(clip, "hand_r", 0.0).abs_diff_eq(at(clip, "hand_r", 1.0), 1e-12));
        assert!(at(clip, "hand_r", 0.25).distance(at(clip, "hand_r", 0.75)) > 0.01);
    }
}

#[test]
fn a_channel_with_a_misspelt_path_is_left_out_with_a_warning() {
    let warning = |path: &str| {
        let model = Asset::slide()
            .with("/animations/0/channels/0/target/path", path)
            .load()
            .unwrap();
        model.clips()[0].warning().map(str::to_owned)
    };
    assert_eq!(["Translation", "weights"].map(warning), [None, None]);
    let warning = warning("position").unwrap();
    assert!(
        warning.contains("channel 0") && warning.contains("\"position\""),
        "{warning}"
    );
}
