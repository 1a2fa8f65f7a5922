//! The same random game with `GlobalOnly` and without must be drawn the same.

use bevy_app::{FixedUpdate, PostUpdate, Update};
use bevy_ecs::entity::EntityHashMap;
use bevy_transform::systems::StaticTransformOptimizations;
use towline_bevy::{Aim, GlobalOnly, Inherit, RigInput, TowlineSnapshot};

use crate::*;

const SEEDS: u64 = 6;

/// Links lead only to earlier members, so that there is no cycle.
#[derive(Resource)]
struct Script {
    rng: Rng,
    members: Vec<Entity>,
    is_global_only: bool,
    saved: Option<(TowlineSnapshot, Vec<Entity>)>,
}

impl Script {
    fn pose(&mut self) -> Transform {
        let [x, z, turn, size] = [5, 3, 7, 3].map(|count| below(&mut self.rng, count) as f32);
        at(x, 1.0, z)
            .with_rotation(Quat::from_axis_angle(Vec3::new(0.6, 0.8, 0.0), 0.2 * turn))
            .with_scale(Vec3::splat(0.9 + 0.1 * size))
    }

    /// Both games track it, whether or not they mark it.
    fn mark(&self, entity: &mut EntityWorldMut) {
        entity.insert(Tracked);
        if self.is_global_only {
            entity.insert(GlobalOnly);
        }
    }

    fn spawn(&mut self, world: &mut World) {
        let mut model = world.spawn(self.pose());
        self.mark(&mut model);
        let model = model.id();
        let bone = world
            .spawn((self.pose(), Name::new("hand"), Tracked, ChildOf(model)))
            .id();
        let mesh = world.spawn((self.pose(), ChildOf(bone))).id();
        self.members.extend([model, bone, mesh]);
    }

    fn edit(&mut self, world: &mut World) {
        self.members
            .retain(|&member| world.get_entity(member).is_ok());
        if self.members.len() < 24 {
            return self.spawn(world);
        }
        let (pose, rng) = (self.pose(), &mut self.rng);
        let index = below(rng, self.members.len());
        let other = self.members[below(rng, index)];
        let keep = [Keep::World, Keep::Position, Keep::Local][below(rng, 3)];
        // A mesh that is tracked only because another names it would not be revived.
        world.entity_mut(other).insert(Tracked);
        let mut entity = world.entity_mut(self.members[index]);
        // Under a new `ChildOf` parent, rounding decides whether a rig's output passes for an edit.
        let is_rigged = entity.contains::<RigInput>();
        match below(rng, 30) {
            0 => entity.despawn(),
            1 => _ = entity.remove::<AttachedTo>(),
            2 => _ = entity.detach(keep),
            3 => _ = entity.teleport(pose.translation),
            4 => _ = entity.insert(Velocity::new(Vec3::X, Vec3::Y * 0.3)),
            5 if !is_rigged => _ = entity.remove::<ChildOf>(),
            6 => _ = entity.remove::<GlobalOnly>(),
            7 | 8 => self.mark(&mut entity),
            9 => _ = entity.insert(NoInterpolation),
            10 => _ = entity.remove::<(NoInterpolation, Follow, Aim, Velocity)>(),
            11 if index > 0 => _ = entity.insert(AttachedTo(other)),
            12 if index > 0 => _ = entity.insert((AttachedTo(other), pose)),
            13 | 14 if index > 0 => _ = entity.attach_to(other, keep),
            15 if index > 0 => _ = entity.attach_to_socket(other, "hand", keep),
            16 if index > 0 && !is_rigged => _ = entity.insert(ChildOf(other)),
            17 if index > 0 => _ = entity.insert(snap_to(other).offset(Vec3::X).half_life(0.3)),
            18 if index > 0 => _ = entity.insert(Aim::new(other).weight(0.5)),
            19 => _ = entity.insert(Inherit::POSITION),
            _ => match entity.get_mut::<LocalTransform>() {
                Some(mut local) => local.0 = pose,
                None => *entity.get_mut::<Transform>().unwrap() = pose,
            },
        }
    }

    fn roll_back(&mut self, world: &mut World) {
        match self.saved.take() {
            None => self.saved = Some((Towline::snapshot(world).unwrap(), self.members.clone())),
            Some((snapshot, members)) => {
                let restored = Towline::restore(world, &snapshot).unwrap();
                let revived = EntityHashMap::from_iter(restored.revived().iter().copied());
                let now = |member| *revived.get(&member).unwrap_or(&member);
                self.members = members.into_iter().map(now).collect();
            }
        }
    }
}

fn play(world: &mut World) {
    world.resource_scope(|world, mut script: Mut<Script>| {
        if below(&mut script.rng, 20) == 0 {
            script.roll_back(world);
        }
        for _ in 0..below(&mut script.rng, 4) {
            script.edit(world);
        }
    });
}

/// What a renderer knows, which hears only of changes.
#[derive(Resource, Default)]
struct Drawn(EntityHashMap<GlobalTransform>);

fn extract(
    changed: Query<(Entity, &GlobalTransform), Changed<GlobalTransform>>,
    mut drawn: ResMut<Drawn>,
) {
    drawn
        .0
        .extend(changed.iter().map(|(entity, &global)| (entity, global)));
}

fn game(plugin: TowlinePlugin, seed: u64, is_global_only: bool) -> Game {
    // Some frames have no step, and at other seeds some have several.
    let mut game = Game::stepping(plugin, [2.25, 0.4, 3.5][seed as usize % 3]);
    if seed % 2 == 1 {
        game.0
            .insert_resource(StaticTransformOptimizations::Disabled);
    }
    game.0
        .insert_resource(Script {
            rng: Rng::new(seed),
            members: Vec::new(),
            is_global_only,
            saved: None,
        })
        .init_resource::<Drawn>()
        .add_systems(Update, play.before(TowlineSystems::Read))
        .add_systems(FixedUpdate, play)
        .add_systems(PostUpdate, extract.after(TransformSystems::Propagate));
    game
}

fn drawn(game: &Game) -> Vec<GlobalTransform> {
    let world = game.0.world();
    let members = world.resource::<Script>().members.iter();
    let living = members.filter(|&&member| game.exists(member));
    living
        .map(|member| world.resource::<Drawn>().0[member])
        .collect()
}

#[test]
fn any_game_is_drawn_the_same_with_global_only() {
    let others = [
        TowlinePlugin::fixed().blend_in_update(true),
        TowlinePlugin::default().in_schedule(Update),
    ];
    let (mut bypassed, mut failures) = (0, Vec::new());
    for (mode, plugin) in plugins().into_iter().chain(others).enumerate() {
        for seed in 0..SEEDS {
            let [mut plain, mut ours] =
                [false, true].map(|is_on| game(plugin.clone(), seed, is_on));
            for frame in 0..120 {
                assert_eq!(plain.run(1).len(), ours.run(1).len());
                let (expected, found) = (drawn(&plain), drawn(&ours));
                assert_eq!(expected.len(), found.len());
                let differs = |(a, b): &(&GlobalTransform, &GlobalTransform)| {
                    !a.affine().abs_diff_eq(b.affine(), 5e-3)
                };
                if let Some(pair) = expected.iter().zip(&found).find(differs) {
                    failures.push(format!("mode {mode}, seed {seed}, frame {frame}: {pair:?}"));
                    break;
                }
            }
            let world = ours.0.world_mut();
            let mut riders = world.query_filtered::<(), (With<GlobalOnly>, With<AttachedTo>)>();
            bypassed += riders.iter(world).count();
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(bypassed > 100, "{bypassed}");
}
