//! Random game code, several calls to a frame, after which the components must obey their own definitions.

use bevy_app::FixedUpdate;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_math::{Affine3A, DVec3};

use crate::*;

const FAR: DVec3 = DVec3::new(1e8, 2e7, -3e7);

struct Script {
    game: Game,
    rng: Rng,
    /// With `ChildOf`, links lead only to earlier members: Bevy has no answer to a cycle.
    members: Vec<Entity>,
    has_child_of: bool,
    interpolates: bool,
}

impl Script {
    fn new(seed: usize, origin: DVec3) -> Self {
        let mut game = Game::stepping(plugins()[seed % 3].clone().origin(origin), 1.6);
        game.0.add_systems(FixedUpdate, propagate_for_physics);
        Self {
            game,
            rng: Rng::new(seed as u64),
            members: Vec::new(),
            has_child_of: !seed.is_multiple_of(4),
            interpolates: seed % 3 == 2,
        }
    }

    fn below(&mut self, count: usize) -> usize {
        below(&mut self.rng, count)
    }

    fn nudge_origin(&mut self) {
        let to = FAR + DVec3::from([(); 3].map(|()| self.rng.next_f64() * 20.0));
        self.game.move_origin(to);
    }

    fn prune(&mut self) {
        self.members.retain(|&member| self.game.exists(member));
    }

    /// A member, and one that it may ride. Half the time the call comes from another system than the last.
    fn pair(&mut self) -> (Entity, Option<Entity>) {
        if self.below(2) == 0 {
            self.game.0.world_mut().increment_change_tick();
        }
        let first = self.below(self.members.len());
        let second = self.below(if self.has_child_of {
            first
        } else {
            self.members.len()
        });
        let other =
            Some(self.members[second]).filter(|&other| first != second && !self.is_pooled(other));
        (self.members[first], other)
    }

    fn is_pooled(&self, entity: Entity) -> bool {
        self.game.get::<Disabled>(entity).is_some()
    }

    fn any_call(&mut self) {
        let pose = at(self.below(5) as f32, 1.0, self.below(3) as f32);
        let pose = pose.with_rotation(Quat::from_rotation_y(self.below(7) as f32));
        self.prune();
        if self.members.len() < 8 {
            return self.members.push(self.game.spawn((pose, Tracked)));
        }
        let (own, other) = self.pair();
        let keep = [Keep::World, Keep::Position, Keep::Local][self.below(3)];
        let (call, is_few) = (
            self.below(if self.has_child_of { 29 } else { 14 }),
            self.members.len() < 12,
        );
        let mut entity = self.game.entity(own);
        match (call, other) {
            (0, _) => entity.despawn(),
            (1 | 2, Some(other)) => _ = entity.insert(AttachedTo(other)),
            (3, _) => _ = entity.remove::<AttachedTo>(),
            (4, Some(other)) => _ = entity.attach_to(other, keep),
            (5, _) => _ = entity.detach(keep),
            (6, Some(other)) => _ = entity.insert(OwnedBy(other)),
            (7, _) => _ = entity.remove::<OwnedBy>(),
            (8, _) => _ = entity.teleport(pose.translation),
            (9, _) => {
                _ = entity
                    .get_mut()
                    .map(|mut local| *local = LocalTransform(pose))
            }
            (10, _) => _ = entity.insert(moving(1.0, 0.0, 0.0)),
            (11, _) => entity.get_mut::<Transform>().unwrap().translation.y += 0.5,
            (14, Some(other)) => _ = entity.insert(ChildOf(other)),
            (15, Some(other)) => _ = entity.insert((ChildOf(other), pose)),
            (16, Some(other)) => _ = entity.set_parent_in_place(other),
            (17, _) => _ = entity.remove::<ChildOf>(),
            (18, _) => _ = entity.remove_parent_in_place(),
            (19, _) if !entity.contains::<Children>() => _ = entity.insert((Resting, Disabled)),
            (20 | 21, _) => _ = entity.remove::<(Resting, Disabled)>(),
            (22, _) if is_few => self.members.push(entity.clone_and_spawn()),
            (23, _) => _ = entity.insert(GlobalOnly),
            (24, _) => propagate_for_physics(entity.into_world_mut()),
            (25, _) => self.game.pause(keep == Keep::Local),
            (26, _) if is_few => self.insert_copies(own),
            (27, _) if keep == Keep::Local => self.reload(),
            _ => _ = entity.insert(pose),
        }
    }

    fn insert_copies(&mut self, top: Entity) {
        let world = self.game.0.world_mut();
        // Reading what is pending may despawn it.
        if let Ok(extract) = Towline::extract(world, top) {
            let copies =
                Towline::insert(world, &extract, &towline_bevy::Insert::same_world()).unwrap();
            let new = Vec::from_iter(self.members.iter().filter_map(|own| copies.get(own)));
            self.members.extend(new);
        }
    }

    fn reload(&mut self) {
        let world = self.game.0.world_mut();
        let saved = Towline::save(world).unwrap();
        let digest = world.resource::<Towline>().scene().digest();
        Towline::load(world, &saved, &[], Some).unwrap();
        assert_eq!(self.game.towline().scene().digest(), digest);
    }

    /// A call that promises to move nothing. `linked` has those that have been attached in this frame.
    fn still_call(&mut self, linked: &mut EntityHashSet) {
        let ((own, other), call) = (self.pair(), self.below(11));
        let is_linked = linked.contains(&own);
        // For a free entity these calls are Bevy's own, and go by what was last drawn.
        let is_as_drawn = is_linked || !self.interpolates && !self.is_pooled(own);
        let mut entity = self.game.entity(own);
        match (call, other) {
            (0, Some(other)) => _ = linked.insert(entity.attach_to(other, Keep::World).id()),
            (1, _) => _ = entity.detach(Keep::World),
            (2, _) => _ = entity.remove::<AttachedTo>(),
            (3, Some(other)) if is_as_drawn => _ = entity.set_parent_in_place(other),
            (4, _) if is_as_drawn && entity.contains::<ChildOf>() => {
                _ = entity.remove_parent_in_place()
            }
            (5, Some(other)) if is_linked => _ = entity.insert(ChildOf(other)),
            (6, _) if is_linked => _ = entity.remove::<ChildOf>(),
            (7, _) => _ = entity.insert(Resting),
            (8, _) => _ = entity.remove::<Resting>(),
            (9, _) => _ = entity.insert(GlobalOnly),
            _ => propagate_for_physics(entity.into_world_mut()),
        }
    }

    fn truth(&self, entity: Entity) -> Affine3A {
        let towline = self.game.towline();
        let matrix = towline.scene().world_matrix(towline.node(entity).unwrap());
        let mut matrix = matrix.unwrap();
        matrix.translation -= self.game.origin();
        matrix.as_affine3a()
    }

    fn check(&mut self) -> Result<(), String> {
        let world = self.game.0.world_mut();
        let tracked = world
            .query_filtered::<&Tracked, Allow<Disabled>>()
            .iter(world)
            .count();
        let (game, towline) = (&self.game, self.game.towline());
        let scene = towline.scene();
        assert_eq!(scene.len(), tracked);
        let above = |link: Option<Entity>| link.map_or(Affine3A::IDENTITY, |link| self.truth(link));
        for &entity in &self.members {
            let (node, truth) = (towline.node(entity).unwrap(), self.truth(entity));
            let parent = game.get::<AttachedTo>(entity).map(|link| link.0);
            let frame = game.get(entity).map(ChildOf::parent);
            let owner = game.get::<OwnedBy>(entity).map(|link| link.0);
            let local = game
                .get::<LocalTransform>(entity)
                .map(|local| local.compute_affine());
            let is_there = |matrix: Affine3A| matrix.abs_diff_eq(truth, 2e-3);
            let is_drawn = !self.interpolates && !self.is_pooled(entity);
            let promises = [
                parent.or(frame) == scene.parent(node).and_then(|node| towline.entity(node)),
                owner == scene.owner(node).and_then(|node| towline.entity(node)),
                parent.is_some() == local.is_some(),
                local.is_none_or(|local| is_there(above(parent) * local)),
                self.interpolates
                    || is_there(
                        above(frame) * game.get::<Transform>(entity).unwrap().compute_affine(),
                    ),
                !is_drawn || is_there(game.get::<GlobalTransform>(entity).unwrap().affine()),
            ];
            if promises.contains(&false) {
                return Err(format!("{entity}: {promises:?}"));
            }
        }
        Ok(())
    }

    /// In a pause, a frame of calls that promise to move nothing.
    fn still_frame(&mut self) -> Result<(), String> {
        self.game.pause(true);
        self.game.run(1);
        let before = Vec::from_iter(self.members.iter().map(|&member| self.truth(member)));
        if self.game.origin() != DVec3::ZERO {
            self.nudge_origin();
        }
        let is_attached = |&member: &Entity| self.game.get::<AttachedTo>(member).is_some();
        let mut linked = self.members.iter().copied().filter(is_attached).collect();
        (0..16).for_each(|_| self.still_call(&mut linked));
        let origin = self.game.origin();
        self.game.run(1);
        let shift = Affine3A::from_translation((origin - self.game.origin()).as_vec3());
        self.game.pause(false);
        for (&member, before) in self.members.iter().zip(before) {
            if !self.truth(member).abs_diff_eq(shift * before, 2e-3) {
                return Err(format!(
                    "{member} went from {before} to {}",
                    self.truth(member)
                ));
            }
        }
        self.check()
    }
}

#[test]
fn components_and_scene_agree_after_any_calls_and_what_keeps_a_place_moves_nothing() {
    let far = seeds().skip(6).map(|seed| (seed, FAR));
    for (seed, origin) in seeds().map(|seed| (seed, DVec3::ZERO)).chain(far) {
        let mut script = Script::new(seed, origin);
        for frame in 0..120 {
            (0..1 + frame % 9).for_each(|_| script.any_call());
            if origin == FAR && frame % 3 == 0 {
                script.nudge_origin();
            }
            script.prune();
            script.game.run(1);
            assert!(
                script
                    .members
                    .iter()
                    .all(|&member| script.game.exists(member))
            );
            assert_eq!(script.check(), Ok(()), "seed {seed}, frame {frame}");
            if script.has_child_of && frame % 4 == 3 {
                assert_eq!(
                    script.still_frame(),
                    Ok(()),
                    "seed {seed}, after frame {frame}"
                );
            }
        }
    }
}

#[test]
fn any_calls_draw_the_same_wherever_the_origin_is() {
    for seed in seeds().skip(6) {
        let mut scripts = [DVec3::ZERO, FAR].map(|origin| Script::new(seed, origin));
        for frame in 0..60 {
            let [near, far] = scripts.each_mut().map(|script| {
                (0..1 + frame % 9).for_each(|_| script.any_call());
                script.prune();
                script.game.run(1);
                let drawn = |&member| script.game.get::<GlobalTransform>(member).unwrap().affine();
                Vec::from_iter(script.members.iter().map(drawn))
            });
            assert_eq!(near.len(), far.len());
            for (near, far) in near.into_iter().zip(far) {
                assert!(
                    near.abs_diff_eq(far, 2e-3),
                    "seed {seed}, frame {frame}: {far} is not {near}"
                );
            }
        }
    }
}

fn seeds() -> std::ops::Range<usize> {
    0..std::env::var("TOWLINE_SEEDS").map_or(12, |count| count.parse().unwrap())
}
