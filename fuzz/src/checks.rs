//! Promises that hold for every scene, however it came about.

use crate::calls::trace;
use std::{collections::BTreeMap, sync::LazyLock};
use towline::{Export, Kernel, Model, NodeId, SavedScene, Scene, glam::DAffine3};

type Bits = Option<[u64; 12]>;

/// Rust does not promise which NaN an operation gives, so all count as one.
fn bits(matrix: Option<DAffine3>) -> Bits {
    let bits = |entry: f64| if entry.is_nan() { f64::NAN } else { entry }.to_bits();
    Some(matrix?.to_cols_array().map(bits))
}

fn worlds(scene: &Scene) -> Vec<(NodeId, Bits)> {
    let world = |node| (node, bits(scene.world_matrix(node)));
    scene.nodes().map(world).collect()
}

pub(crate) fn poses_and_links(scene: &Scene) -> Vec<(NodeId, Bits, [Option<NodeId>; 2])> {
    let state = |node| {
        let links = [scene.parent(node), scene.owner(node)];
        (node, bits(scene.local_matrix(node)), links)
    };
    scene.nodes().map(state).collect()
}

pub(crate) fn knight() -> Model {
    static KNIGHT: LazyLock<Model> = LazyLock::new(towline_io::gltf::knight);
    KNIGHT.clone()
}

pub(crate) fn update_changes_no_read(scene: &mut Scene) {
    trace(format_args!("update()"));
    let before = worlds(scene);
    scene.update();
    assert!(before == worlds(scene), "an update changed what is read");
}

/// Child lists are ascending and say what the links say, and no link ends at a dead node.
pub(crate) fn links_agree(scene: &Scene) {
    for tree in [scene.spatial(), scene.ownership()] {
        let mut listed = 0;
        for node in scene.nodes() {
            let children: Vec<_> = tree.children(node).collect();
            assert!(children.is_sorted(), "children out of order");
            assert!(
                children
                    .iter()
                    .all(|&child| tree.parent(child) == Some(node))
            );
            listed += children.len();
        }
        let linked = scene.nodes().filter(|&node| tree.parent(node).is_some());
        assert_eq!(listed, linked.count(), "a link that no child list has");
    }
}

fn save(scene: &Scene) -> Vec<u8> {
    serde_json::to_vec(&scene.save()).expect("a scene that saves")
}

/// A saved and loaded copy on the portable kernel, and the scene itself after a rollback, take the
/// same steps as the scene.
pub(crate) fn copies_continue_alike(scene: &mut Scene) {
    trace(format_args!("save, load, snapshot, step and restore"));
    let run = |scene: &mut Scene| {
        [None, Some(0.25), Some(1.0)].map(|dt| {
            let stepped = dt.map(|dt| scene.step(dt).is_ok());
            (stepped, scene.digest(), worlds(scene), save(scene))
        })
    };
    let json = save(scene);
    let snapshot = scene.snapshot();
    let expected = run(scene);
    scene.restore(&snapshot).expect("a restore outside a step");
    assert!(run(scene) == expected, "a restored scene went another way");
    scene.restore(&snapshot).expect("a restore outside a step");

    let saved: SavedScene = serde_json::from_slice(&json).expect("a save that parses");
    let mut loaded = saved
        .into_scene(|source| {
            Ok(if source == "stump" {
                crate::clips::stump()
            } else {
                knight()
            })
        })
        .expect("a save that loads");
    loaded.set_kernel(Kernel::Portable);
    assert!(
        run(&mut loaded) == expected,
        "a loaded scene went another way"
    );
}

/// A host that copies world matrices and trusts the change list to say when, and its exported ones.
#[derive(Default)]
pub(crate) struct Host(BTreeMap<NodeId, Bits>, Vec<[f32; 16]>);

impl Host {
    pub(crate) fn hears_of_every_move(&mut self, scene: &mut Scene) {
        trace(format_args!("take_changes()"));
        let changed: Vec<_> = scene.take_changes().map(|change| change.node()).collect();
        let now: BTreeMap<_, _> = worlds(scene).into_iter().collect();
        // Zeros of either sign are the same place.
        let values =
            |bits: &Bits| bits.map(|bits| bits.map(|b| (f64::from_bits(b) + 0.0).to_bits()));
        for (node, world) in &now {
            let moved = self
                .0
                .get(node)
                .is_some_and(|old| values(old) != values(world));
            assert!(!moved || changed.contains(node), "{node} moved unreported");
        }
        self.0 = now;
    }

    pub(crate) fn is_sent_every_move(&mut self, scene: &mut Scene) {
        trace(format_args!("export(only_changed)"));
        let dead = std::array::from_fn(|index| if index == 15 { 1.0 } else { 0.0 });
        let mut expected = vec![dead; self.1.len().max(scene.index_count())];
        let mut listed = Vec::new();
        scene.export_f32(scene.nodes(), [0.0; 3], &mut listed);
        for (node, matrix) in scene.nodes().zip(listed) {
            expected[node.index() as usize] = matrix;
        }
        self.1.resize(expected.len(), dead);
        let export = Export::to(&mut self.1).only_changed(true);
        scene.export(export).expect("room for every node");
        let mut pairs = self.1.as_flattened().iter().zip(expected.as_flattened());
        let are_alike = pairs.all(|(sent, read)| sent == read || sent.is_nan() && read.is_nan());
        assert!(are_alike, "a move was not exported");
    }
}
