use std::fs;

use tempfile::TempDir;
use towline::Model;
use towline_io::gltf::{self, GltfError};

use crate::asset::*;

fn load_with_uri(folder: &TempDir, uri: &str) -> Result<Model, GltfError> {
    let path = folder.path().join("model.gltf");
    fs::write(&path, Asset::slide().text(uri)).unwrap();
    gltf::load(path)
}

#[test]
fn an_external_buffer_is_found_however_its_name_is_written() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("data")).unwrap();
    for name in ["data/ü keys.bin", "100%25.bin"] {
        fs::write(folder.path().join(name), Asset::slide().bin).unwrap();
    }
    let uris = [
        "data/%C3%BC%20keys.bin",
        "./data/ü keys.bin",
        "data\\ü keys.bin",
        "data/ü KEYS.BIN",
        "100%25.bin",
    ];
    for uri in uris {
        assert_slides(load_with_uri(&folder, uri));
    }
}

#[test]
fn a_missing_or_short_buffer_is_named() {
    let folder = TempDir::new().unwrap();
    assert_refused(
        load_with_uri(&folder, "keys.bin"),
        &["model.gltf", "missing", "keys.bin"],
    );
    fs::write(folder.path().join("keys.bin"), [0; 20]).unwrap();
    assert_refused(
        load_with_uri(&folder, "keys.bin"),
        &["truncated", "keys.bin"],
    );
    assert_refused(load_with_uri(&folder, "data:;base64,!!"), &["base64"]);
    assert_refused(
        gltf::from_bytes(Asset::slide().text("keys.bin").as_bytes(), None),
        &["not given"],
    );
}

#[test]
fn a_host_is_told_which_files_to_fetch_and_gives_them_from_memory() {
    let (text, bin) = (Asset::slide().text("a%20b\\keys.bin"), Asset::slide().bin);
    assert_eq!(
        gltf::buffer_files(text.as_bytes()).unwrap(),
        ["a b/keys.bin"]
    );
    let with = |name: &str, bytes: &[u8]| {
        gltf::from_bytes_with(text.as_bytes(), &[(name.into(), bytes.into())])
    };
    assert_slides(with("a b/keys.bin", &bin));
    assert_refused(with("keys.bin", &bin), &["keys.bin", "not given"]);
    assert_refused(with("a b/keys.bin", &bin[..20]), &["truncated"]);
    let absolute = gltf::buffer_files(Asset::slide().text("/keys.bin").as_bytes());
    assert!(absolute.unwrap_err().to_string().contains("absolute"));
}

#[test]
fn an_absolute_uri_is_refused_even_if_the_file_is_there() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("keys.bin");
    fs::write(&path, Asset::slide().bin).unwrap();
    let path = path.to_str().unwrap();
    for uri in [
        path,
        &path.replace('/', "%2F"),
        &format!("file://{path}"),
        "C:\\keys.bin",
        "scheme:keys.bin",
    ] {
        assert_refused(load_with_uri(&folder, uri), &["absolute"]);
    }
}

#[test]
fn a_directory_is_not_a_model_or_a_buffer() {
    let folder = TempDir::new().unwrap();
    assert_refused(gltf::load(folder.path()), &["directory"]);
    assert_refused(load_with_uri(&folder, "."), &["not a file"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_without_waiting_for_a_writer() {
    let folder = TempDir::new().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    assert_refused(gltf::load(pipe), &["not a file"]);
    assert_refused(load_with_uri(&folder, "pipe"), &["not a file"]);
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("huge.glb");
    fs::File::create(&path)
        .unwrap()
        .set_len((1 << 30) + 1)
        .unwrap();
    assert_refused(gltf::load(path), &["limit of 1 GiB"]);
}
