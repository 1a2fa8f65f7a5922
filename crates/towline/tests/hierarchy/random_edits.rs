use std::collections::BTreeMap;

use towline::glam::DAffine3;
use towline::{Error, EventKind, Keep, Kernel, NodeId, Pose, Scene, Snapshot};

use crate::naive::{Naive, Node};
use crate::{bits, events, random_pose, random_vector};

fn affine(pose: Pose) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(pose.scale, pose.rotation, pose.position)
}

struct Run {
    rng: fastrand::Rng,
    scene: Scene,
    naive: Naive,
    dead: Vec<NodeId>,
    /// What a host that reads only the change list believes.
    mirror: BTreeMap<NodeId, Option<Pose>>,
    saved: Option<(Snapshot, Naive, Vec<NodeId>, u64)>,
}

impl Run {
    fn any(&mut self) -> NodeId {
        *self
            .naive
            .0
            .keys()
            .nth(self.rng.usize(..self.naive.0.len()))
            .unwrap()
    }

    fn spawn(&mut self) {
        let pose = random_pose(&mut self.rng);
        // Mostly depth first, which makes the subtrees that fill a run of slots.
        let last = self.naive.0.keys().next_back().copied();
        let mut lineage = std::iter::successors(last, |node| self.naive.0[node].parent);
        let parent = match self.rng.u8(..8) {
            0 if last.is_some() => Some(self.any()),
            1 => None,
            _ => lineage.nth(self.rng.usize(..3)),
        };
        let local = Some(affine(pose)).filter(|_| parent.is_some() || self.rng.u8(..4) > 0);
        let id = match (parent, local) {
            (Some(parent), _) => self.scene.spawn_child(parent, pose),
            (None, Some(_)) => self.scene.spawn(pose),
            (None, None) => self.scene.spawn_empty(),
        };
        let id = id.unwrap();
        assert!(!self.dead.contains(&id), "{id} was given out twice");
        assert!(
            self.naive
                .0
                .insert(
                    id,
                    Node {
                        local,
                        parent,
                        owner: parent
                    }
                )
                .is_none()
        );
    }

    fn attach(&mut self, child: NodeId) {
        let parent = (self.rng.u8(..6) > 0).then(|| self.any());
        let point = random_vector(&mut self.rng);
        let keep = [Keep::World, Keep::Position, Keep::Local, Keep::At(point)][self.rng.usize(..4)];
        let outcome = match parent {
            Some(parent) => self.scene.attach(child, parent, keep),
            None => self.scene.detach(child, keep),
        };
        if parent.is_some_and(|parent| self.naive.is_within(parent, child, |node| node.parent)) {
            return assert!(matches!(outcome, Err(Error::Cycle { .. })));
        }
        let kept = self
            .naive
            .world(child)
            .map(|world| self.naive.frame_under(parent).inverse() * world);
        let node = self.naive.node(child);
        match (keep, &mut node.local, kept) {
            (Keep::At(_), None, _) => return assert_eq!(outcome, Err(Error::NoPose(child))),
            (Keep::At(_), Some(local), _) => local.translation = point,
            (Keep::World, Some(local), Some(kept)) => *local = kept,
            (Keep::Position, Some(local), Some(kept)) => local.translation = kept.translation,
            _ => {}
        }
        node.parent = parent;
        outcome.unwrap();
    }

    fn edit(&mut self) {
        let (node, pose) = (self.any(), random_pose(&mut self.rng));
        let has_pose = self.naive.0[&node].local.is_some();
        match self.rng.u8(..20) {
            0..=4 => self.attach(node),
            5 | 6 => {
                let owner = self.rng.bool().then(|| self.any());
                let cycle =
                    owner.is_some_and(|owner| self.naive.is_within(owner, node, |node| node.owner));
                assert_eq!(self.scene.set_owner(node, owner).is_err(), cycle);
                if !cycle {
                    self.naive.node(node).owner = owner;
                }
            }
            7 if self.naive.below(node, |node| node.owner).len() < 3 => {
                self.scene.take_events().for_each(drop);
                self.scene.despawn(node).unwrap();
                let dead = self.naive.despawn(node);
                let reported = events(&mut self.scene)
                    .into_iter()
                    .filter(|event| event.0 == EventKind::Despawned);
                assert_eq!(reported.map(|event| event.1).collect::<Vec<_>>(), dead);
                self.mirror.retain(|node, _| !dead.contains(node));
                self.dead.extend(dead);
            }
            8 if self.rng.u8(..4) == 0 => {
                self.scene.remove_pose(node).unwrap();
                self.naive.node(node).local = None;
            }
            9 | 10 => {
                self.scene.set_world(node, pose).unwrap();
                let frame = self.naive.frame_under(self.naive.0[&node].parent);
                self.naive.node(node).local = Some(frame.inverse() * affine(pose));
            }
            11..=13 if has_pose => {
                self.scene.set_position(node, pose.position).unwrap();
                self.naive.node(node).local.as_mut().unwrap().translation = pose.position;
            }
            14..=16 if has_pose => {
                let turn = pose.rotation * self.scene.local(node).unwrap().rotation.inverse();
                self.scene.set_rotation(node, pose.rotation).unwrap();
                let local = self.naive.node(node).local.as_mut().unwrap();
                local.matrix3 = DAffine3::from_quat(turn).matrix3 * local.matrix3;
            }
            _ => {
                // A new scale, which also ends any shear.
                let pose = pose.with_scale(pose.scale * (1.0 + self.rng.f64() * 0.01));
                self.scene.set_local(node, pose).unwrap();
                self.naive.node(node).local = Some(affine(pose));
            }
        }
    }

    fn check(&mut self, node: NodeId) {
        let (scene, naive) = (&self.scene, &self.naive);
        match (scene.world_matrix(node), naive.world(node)) {
            (Some(got), Some(want)) => {
                assert!(got.abs_diff_eq(want, 1e-6), "{node}: {got} is not {want}")
            }
            (got, want) => assert_eq!(got, want),
        }
        assert_eq!(
            (scene.parent(node), scene.owner(node)),
            (naive.0[&node].parent, naive.0[&node].owner)
        );
        assert_eq!(scene.is_waiting(node), naive.is_waiting(node));
        assert_eq!(
            scene.children(node).collect::<Vec<_>>(),
            naive.below(node, |node| node.parent)
        );
        assert_eq!(
            scene.ownership().children(node).collect::<Vec<_>>(),
            naive.below(node, |node| node.owner)
        );
    }

    fn update_and_check(&mut self) {
        let read = |scene: &Scene| -> Vec<_> {
            scene
                .nodes()
                .map(|node| {
                    (
                        bits(scene.world_matrix(node)),
                        scene.world_pose(node),
                        scene.is_waiting(node),
                    )
                })
                .collect()
        };
        let before = read(&self.scene);
        self.scene.update();
        assert_eq!(before, read(&self.scene), "an update changed a read");
        assert!(self.scene.nodes().eq(self.naive.0.keys().copied()));
        assert!(!self.dead.iter().any(|&node| self.scene.contains(node)));
        self.scene
            .nodes()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|node| self.check(node));
    }

    fn take_and_check_changes(&mut self) {
        for change in self.scene.take_changes() {
            if change.went() {
                self.mirror.remove(&change.node());
                continue;
            }
            let now = self.scene.world_pose(change.node());
            match (self.mirror.entry(change.node()).or_default(), now) {
                (Some(known), Some(now)) => {
                    known.position = if change.position() {
                        now.position
                    } else {
                        known.position
                    };
                    known.rotation = if change.rotation() {
                        now.rotation
                    } else {
                        known.rotation
                    };
                    known.scale = if change.scale() {
                        now.scale
                    } else {
                        known.scale
                    };
                }
                (known, _) => *known = now,
            }
        }
        assert!(self.mirror.keys().eq(self.naive.0.keys()));
        for (&node, known) in &self.mirror {
            match (known, self.scene.world_pose(node)) {
                (Some(known), Some(now)) => assert!(
                    affine(*known).abs_diff_eq(affine(now), 1e-8),
                    "{node} changed unreported"
                ),
                (known, now) => assert_eq!(*known, now),
            }
        }
    }

    fn save_or_restore(&mut self) {
        match self.saved.take() {
            None => {
                self.saved = Some((
                    self.scene.snapshot(),
                    self.naive.clone(),
                    self.dead.clone(),
                    self.scene.digest(),
                ))
            }
            Some((snapshot, naive, dead, digest)) => {
                self.scene.restore(&snapshot).unwrap();
                (self.naive, self.dead) = (naive, dead);
                assert_eq!(self.scene.digest(), digest);
            }
        }
    }
}

fn run(seed: u64, size: usize, kernel: Kernel) -> u64 {
    let (rng, mut scene) = (fastrand::Rng::with_seed(seed), Scene::new());
    scene.set_kernel(kernel);
    let mut run = Run {
        rng,
        scene,
        naive: Naive::default(),
        dead: Vec::new(),
        mirror: BTreeMap::new(),
        saved: None,
    };
    for _round in 0..24 {
        while run.naive.0.len() < size {
            run.spawn();
        }
        // Rounds of few edits are collected, and those of many are swept.
        for _ in 0..[2, 10, size][run.rng.usize(..3)] {
            if run.naive.0.is_empty() {
                break;
            }
            let node = run.any();
            run.check(node);
            run.edit();
        }
        match run.rng.u8(..6) {
            0 => run.save_or_restore(),
            1 | 2 => run.update_and_check(),
            3 | 4 => run.take_and_check_changes(),
            _ => {}
        }
    }
    run.update_and_check();
    run.take_and_check_changes();
    run.scene.digest()
}

#[test]
fn small_scenes_match_a_naive_model_on_both_kernels() {
    for seed in 0..60 {
        assert_eq!(
            run(seed, 30, Kernel::Auto),
            run(seed, 30, Kernel::Portable),
            "seed {seed}"
        );
    }
}

#[test]
fn scenes_large_enough_to_sweep_match_it_as_slots_are_reused_and_links_run_backward() {
    for seed in 0..2 {
        assert_eq!(
            run(seed, 400, Kernel::Auto),
            run(seed, 400, Kernel::Portable),
            "seed {seed}"
        );
    }
}
