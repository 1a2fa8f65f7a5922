//! Which entity of a spawned scene is which bone of a model.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;
use towline::Model;

use crate::sockets::name_of;

/// What Bevy's loader calls a node without a name, before its index.
const NAMELESS: &str = "GltfNode";

/// Whether an entity has the name of a bone that has no parent.
pub(super) fn is_top_bone(world: &World, entity: Entity, model: &Model) -> bool {
    name_of(world, entity).is_some_and(|name| {
        let by_index = || name.strip_prefix(NAMELESS)?.parse().ok();
        let bone = model.bone_index(name).or_else(by_index);
        bone.and_then(|bone| model.bones().get(bone))
            .is_some_and(|bone| bone.parent().is_none())
    })
}

/// The entity of each bone, among the `parts` of a scene: one of its name, below that of its parent.
pub(super) fn match_bones(
    world: &World,
    model: &Model,
    parts: impl Iterator<Item = Entity>,
) -> Vec<Option<Entity>> {
    let bones = model.bones();
    let name = |index: usize| {
        bones[index]
            .name()
            .map_or_else(|| format!("{NAMELESS}{index}"), String::from)
    };
    let names = Vec::from_iter((0..bones.len()).map(name));

    // By the name, and also by the parent and the name.
    let mut named: HashMap<(Option<Entity>, &str), Vec<Entity>> = HashMap::new();
    for part in parts {
        if let (Some(&ChildOf(parent)), Some(name)) = (world.get(part), name_of(world, part)) {
            named.entry((None, name)).or_default().push(part);
            named.entry((Some(parent), name)).or_default().push(part);
        }
    }
    let (mut children, mut next) = (vec![Vec::new(); bones.len()], Vec::new());
    for (index, bone) in bones.iter().enumerate().rev() {
        bone.parent()
            .map_or(&mut next, |parent| &mut children[parent])
            .push(index);
    }

    let (mut found, mut taken) = (vec![None; bones.len()], EntityHashSet::new());
    while let Some(bone) = next.pop() {
        let parent = bones[bone].parent().and_then(|parent| found[parent]);
        let candidates = named.get(&(parent, &*names[bone])).into_iter().flatten();
        // A scene, a mesh or a sibling may have the same name.
        let misfit = |&entity: &Entity| {
            let lacks = |&&child: &&usize| !named.contains_key(&(Some(entity), &*names[child]));
            let (rest, own) = (bones[bone].rest(), world.get::<Transform>(entity));
            let gap = own.map_or(f32::MAX, |own| {
                own.translation.distance(rest.position.as_vec3())
                    + own.scale.distance(rest.scale.as_vec3())
                    + (1.0 - own.rotation.dot(rest.rotation.as_quat()).abs()).abs()
            });
            (children[bone].iter().filter(lacks).count(), gap.to_bits())
        };
        let free = candidates.copied().filter(|entity| !taken.contains(entity));
        found[bone] = free.min_by_key(misfit);
        if let Some(entity) = found[bone] {
            taken.insert(entity);
            next.extend(&children[bone]);
        }
    }
    found
}
