//! Random edits, several to a frame, after which the components must obey their own definitions.

use crate::*;

fn edit(game: &mut Game, rng: &mut Rng, alive: &mut Vec<Entity>) {
    let mut below = |count| below(rng, count);
    let pose = at(below(5) as f32, 1.0, below(3) as f32);
    let pose = pose.with_rotation(Quat::from_rotation_y(below(7) as f32));
    alive.retain(|&entity| game.exists(entity));
    if alive.len() < 8 {
        return alive.push(game.spawn(pose));
    }
    let (first, second) = (below(alive.len()), below(alive.len()));
    let other = alive[second];
    let keep = [Keep::World, Keep::Position, Keep::Local][below(3)];
    let mut entity = game.entity(alive[first]);
    match below(13) {
        0 => entity.despawn(),
        1 | 2 if first != second => _ = entity.insert(AttachedTo(other)),
        3 => _ = entity.remove::<AttachedTo>(),
        4 => _ = entity.attach_to(other, keep),
        5 => _ = entity.detach(keep),
        6 if first != second => _ = entity.insert(OwnedBy(other)),
        7 => _ = entity.remove::<OwnedBy>(),
        8 => _ = entity.teleport(pose.translation),
        9 => {
            _ = entity
                .get_mut()
                .map(|mut local| *local = LocalTransform(pose))
        }
        10 => _ = entity.insert(moving(1.0, 0.0, 0.0)),
        _ => _ = entity.insert(pose),
    }
}

fn check(game: &mut Game, alive: &[Entity]) -> Result<(), String> {
    let tracked = game
        .0
        .world_mut()
        .query::<&Tracked>()
        .iter(game.0.world())
        .count();
    let towline = game.0.world().resource::<Towline>();
    let scene = towline.scene();
    assert_eq!(scene.len(), tracked);
    let drawn = |entity| game.get::<GlobalTransform>(entity).unwrap().affine();
    for (entity, node) in alive.iter().filter_map(|&e| Some((e, towline.node(e)?))) {
        let parent = game.get::<AttachedTo>(entity).map(|link| link.0);
        let owner = game.get::<OwnedBy>(entity).map(|link| link.0);
        let local = game
            .get::<LocalTransform>(entity)
            .map(|local| local.compute_affine());
        let in_scene = scene.world_matrix(node).unwrap().as_affine3a();
        let by_definition = parent
            .zip(local)
            .map_or(in_scene, |(parent, local)| drawn(parent) * local);
        let promises = [
            parent == scene.parent(node).and_then(|node| towline.entity(node)),
            owner == scene.owner(node).and_then(|node| towline.entity(node)),
            parent.is_some() == local.is_some(),
            drawn(entity).abs_diff_eq(in_scene, 1e-3),
            drawn(entity).abs_diff_eq(by_definition, 1e-3),
        ];
        if promises.contains(&false) {
            return Err(format!("{entity}: {promises:?}"));
        }
    }
    Ok(())
}

#[test]
fn components_and_scene_agree_after_any_edits() {
    for seed in 0..12 {
        let plugins = [
            TowlinePlugin::default(),
            TowlinePlugin::fixed().interpolate(false),
        ];
        let mut game = Game::with(plugins[seed % 2].clone());
        game.0.insert_resource(Time::<Fixed>::from_seconds(0.2));
        let (mut rng, mut alive) = (Rng::new(seed as u64), Vec::new());
        for frame in 0..200 {
            (0..1 + frame % 9).for_each(|_| edit(&mut game, &mut rng, &mut alive));
            alive.retain(|&entity| game.exists(entity));
            game.run(1);
            assert!(alive.iter().all(|&entity| game.exists(entity)));
            assert_eq!(
                check(&mut game, &alive),
                Ok(()),
                "seed {seed}, frame {frame}"
            );
        }
    }
}
