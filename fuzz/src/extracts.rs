//! Reading an extract, and inserting it in every way.

use crate::checks;
use towline::glam::DQuat;
use towline::{Error, Extract, Insert, Pose, Scene};
use towline_io::Stage;

/// Whatever is accepted must leave a scene that saves, and resumes bit for bit.
pub fn read_extract(bytes: &[u8]) {
    if let Ok(extract) = serde_json::from_slice(bytes) {
        insert_everywhere(extract);
    }
}

/// Some parts of a scene in mid-motion, between steps and within one, as JSON.
pub fn extracts_of(scene_file: &[u8]) -> Vec<String> {
    let Ok(mut stage) = Stage::from_bytes(scene_file, "input", None) else {
        return Vec::new();
    };
    (0..3).for_each(|_| _ = stage.step(0.25));
    let (nodes, mut extracts) = (
        Vec::from_iter(stage.entities().map(|entity| entity.node()).take(36)),
        Vec::new(),
    );
    let scene = stage.scene_mut();
    for chosen in nodes.chunks(4) {
        let json = |extract| serde_json::to_string(&extract).expect("an extract that saves");
        extracts.extend(scene.extract_all(chosen).map(json));
        _ = scene.teleport(chosen[0], [1.0, 2.0, 3.0]);
        _ = scene.begin_step(0.1);
        scene.place_followers();
    }
    extracts
}

fn insert_everywhere(extract: Extract) {
    let Ok(extract) = extract.with_models(|_| Ok(checks::knight())) else {
        return;
    };
    let mut scene = Scene::new();
    let deck = scene
        .spawn(Pose::at(1.0, 2.0, 3.0).with_scale([-2.0, 1.0, 0.5]))
        .expect("room for a node");
    let mapped = extract
        .outside_nodes()
        .iter()
        .fold(Insert::other_scene(), |how, &old| how.map(old, deck));
    let placed = Insert::same_scene()
        .position([9.0, 0.0, -4.0])
        .rotation(DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8));
    insert_or_leave_alone(&mut scene, &extract, &Insert::other_scene());
    _ = scene.begin_step(0.3);
    insert_or_leave_alone(&mut scene, &extract, &mapped);
    scene.place_followers();
    insert_or_leave_alone(&mut scene, &extract, &placed);
    _ = scene.finish_step();
    checks::links_agree(&scene);
    checks::update_changes_no_read(&mut scene);
    checks::copies_continue_alike(&mut scene);
}

fn insert_or_leave_alone(scene: &mut Scene, extract: &Extract, how: &Insert) {
    let before = scene.state_digest();
    if insert(scene, extract, how).is_err() {
        assert_eq!(scene.state_digest(), before, "refused, yet changed");
    }
}

pub(crate) fn insert(scene: &mut Scene, extract: &Extract, how: &Insert) -> Result<(), Error> {
    let before = Vec::from_iter(scene.nodes());
    let copies = scene.insert(extract, how)?;
    assert!(copies.keys().eq(extract.nodes()), "a node has no copy");
    assert!(
        copies.values().all(|&copy| scene.contains(copy)),
        "a copy is dead"
    );
    // A copy that names a bone of a model gives that bone a node.
    let bones = Vec::from_iter(scene.nodes().flat_map(|node| scene.bones(node)));
    let mut new = scene.nodes().filter(|node| !before.contains(node));
    assert!(
        new.all(|node| bones.contains(&&node) || copies.values().any(|&copy| copy == node)),
        "a node that is no copy"
    );
    Ok(())
}
