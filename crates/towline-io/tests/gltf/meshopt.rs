use optimesh::{indexcodec, vertexcodec};
use serde_json::{Value, json};
use towline::glam::DVec3;

use crate::asset::*;

const PACKED: &str = "/bufferViews/1/extensions/KHR_meshopt_compression";

/// `Asset::slide`, with view 1 only in compressed form.
fn packed(stream: &[u8], mode: &str, count: usize, stride: usize) -> Asset {
    let mut asset = Asset::slide();
    let view = asset.view(stream);
    let mut how = asset.json["bufferViews"][view].clone();
    (how["mode"], how["count"], how["byteStride"]) = (json!(mode), json!(count), json!(stride));
    asset.json["bufferViews"][1] = json!({"buffer": 1, "byteOffset": 8, "byteLength": count * stride, "extensions": {"KHR_meshopt_compression": how}});
    asset
        .with("/buffers/-", json!({"byteLength": 1u64 << 40}))
        .with("/extensionsRequired", json!(["KHR_meshopt_compression"]))
}

fn attributes(bytes: &[u8]) -> Asset {
    let stride = bytes.len() / 3;
    let mut stream = vec![0; vertexcodec::encode_vertex_buffer_bound(3, stride)];
    let length = vertexcodec::encode_vertex_buffer(&mut stream, bytes, 3, stride);
    packed(&stream[..length], "ATTRIBUTES", 3, stride)
}

fn slide() -> Asset {
    attributes(&floats(&[0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 8.0, 0.0, 0.0]))
}

#[test]
fn plain_and_exponential_keys_are_decoded() {
    assert_slides(slide().load());
    // 4 × 2⁻¹ and 1 × 2³.
    let words = [0, 0, 0, 0xff00_0004, 0, 0, 0x0300_0001, 0, 0].map(u32::to_le_bytes);
    assert_slides(
        attributes(words.as_flattened())
            .with(&format!("{PACKED}/filter"), "EXPONENTIAL")
            .load(),
    );
}

#[test]
fn quaternion_keys_are_decoded() {
    // x is √½ of the range, y and z are 0, and the last says 16 bits and that w is left out.
    let quarter_turn = [32767, 0, 0, 32767].map(i16::to_le_bytes);
    let model = attributes(&quarter_turn.as_flattened().repeat(3))
        .with(&format!("{PACKED}/filter"), "QUATERNION")
        .with("/accessors/1/type", "VEC4")
        .with("/accessors/1/componentType", 5122)
        .with("/accessors/1/normalized", true)
        .with("/animations/0/channels/0/target/path", "rotation");
    assert!(
        tip(&model.load().unwrap(), 1.0)
            .translation
            .distance(DVec3::Z)
            < 1e-4
    );
}

#[test]
fn sparse_indices_are_decoded() {
    let mut stream = vec![0; indexcodec::encode_index_sequence_bound(2, 3)];
    let length = indexcodec::encode_index_sequence(&mut stream, &[1, 2]);
    let mut asset = packed(&stream[..length], "INDICES", 2, 2);
    let values = asset.view(&floats(&[2.0, 0.0, 0.0, 8.0, 0.0, 0.0]));
    let sparse = json!({"count": 2, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": values}});
    asset.json["accessors"][1] =
        json!({"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse});
    assert_slides(asset.load());
}

#[test]
fn sizes_that_cannot_be_and_corrupt_bytes_refuse_the_clip_with_the_cause() {
    let with = |field, value: Value| slide().with(&format!("{PACKED}/{field}"), value);
    let sized =
        |count: u64| with("count", count.into()).with("/bufferViews/1/byteLength", 12 * count);
    for (asset, cause) in [
        (with("count", json!(4)), "are not its 36 bytes"),
        (sized(30_000_000), "cannot unpack to 360000000"),
        (sized(1 << 26), "limit of 400000000"),
        (sized(300), "corrupt"),
        (with("byteOffset", json!(0)), "corrupt"),
        (with("byteLength", json!(9999)), "ends past"),
        (with("buffer", json!(7)), "buffer 7 does not exist"),
        (with("filter", json!("QUATERNION")), "no mode"),
        (with("mode", json!("\u{7f}")), r"\u{7f}"),
    ] {
        let model = asset.load().unwrap();
        let reason = model.clips()[0].refusal().unwrap();
        assert!(
            reason.contains("meshopt") && reason.contains(cause),
            "{reason}"
        );
    }
}
