//! The same random game code on a `ChildOf` tree and on an `AttachedTo` tree.

use bevy_app::{FixedUpdate, Update};
use bevy_math::Affine3A;

use crate::*;

const SIZE: usize = 12;

#[derive(Resource)]
struct Script {
    rng: Rng,
    members: Vec<Entity>,
}

fn play(
    mut script: ResMut<Script>,
    mut poses: Query<(&mut Transform, Option<&mut LocalTransform>)>,
) {
    let Script { rng, members } = &mut *script;
    for _ in 0..below(rng, 5) {
        let (mut transform, mut local) = poses.get_mut(members[below(rng, SIZE)]).unwrap();
        let pose = match &mut local {
            Some(local) => &mut local.0,
            None => &mut *transform,
        };
        let (amount, axis) = (rng.next_f64() as f32 - 0.5, below(rng, 3));
        match below(rng, 6) {
            0 => pose.translation += Vec3::new(amount, 0.1, -amount),
            1 => pose.translation[axis] += amount,
            2 => pose.translation[axis] = 4.0 * amount,
            3 => pose.rotate(Quat::from_axis_angle(Vec3::AXES[axis], amount)),
            4 => pose.rotation = Quat::from_axis_angle(Vec3::AXES[axis], 6.0 * amount),
            _ => pose.scale = Vec3::splat(1.0 + 0.5 * amount),
        }
    }
}

fn tree<L: Bundle>(plugin: TowlinePlugin, seed: u64, link: fn(Entity) -> L) -> (Game, Vec<Entity>) {
    // Some frames have no step, and at other seeds some have several.
    let mut game = Game::stepping(plugin, [2.25, 0.4][seed as usize % 2]);
    let (mut rng, mut members) = (Rng::new(seed), Vec::new());
    for index in 0..SIZE {
        let member = game.spawn(at(1.0, index as f32 * 0.1, 0.0));
        if index > 1 {
            game.entity(member)
                .insert(link(members[below(&mut rng, index)]));
        }
        members.push(member);
    }
    game.run(1);
    let script = Script {
        rng,
        members: members.clone(),
    };
    game.0
        .insert_resource(script)
        .add_systems(Update, play)
        .add_systems(FixedUpdate, play);
    (game, members)
}

fn drawn(game: &Game, entity: Entity) -> Affine3A {
    game.get::<GlobalTransform>(entity).unwrap().affine()
}

#[test]
fn attached_trees_move_as_bevys_own_do() {
    for seed in 0..8 {
        for (mode, plugin) in plugins().into_iter().enumerate() {
            let (mut bevys, children) = tree(plugin.clone(), seed, ChildOf);
            let (mut ours, riders) = tree(plugin, seed, AttachedTo);
            for frame in 0..150 {
                bevys.run(1);
                ours.run(1);
                for (&child, &rider) in children.iter().zip(&riders) {
                    let expected = drawn(&bevys, child);
                    let node = ours.towline().node(rider);
                    let truth = node.and_then(|node| ours.towline().scene().world_matrix(node));
                    let mut found = Vec::from_iter(truth.map(|matrix| matrix.as_affine3a()));
                    if mode < 2 || node.is_none() {
                        found.push(drawn(&ours, rider));
                    }
                    assert!(
                        found.iter().all(|found| found.abs_diff_eq(expected, 1e-3)),
                        "seed {seed}, mode {mode}, frame {frame}: {found:?} is not {expected}"
                    );
                }
            }
            assert!(bevys.towline().scene().is_empty());
        }
    }
}
