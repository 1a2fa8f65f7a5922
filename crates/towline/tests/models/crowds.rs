//! Sampling four bones at a time and posing on threads, held to a query for one bone.

use fastrand::Rng;
use towline::glam::{DAffine3, DQuat, DVec3};
use towline::model::{Bone, Channel, Clip, Interpolation, Track};
use towline::{Error, Follow, Kernel, Model, NodeId, Play, Pose, Scene};

const CLIPS: usize = 4;

fn vector(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// From no turn at all to half a turn.
fn rotation(rng: &mut Rng) -> DQuat {
    let size = [0.0, 1e-9, 0.1, 0.5, 1.0, 3.0][rng.usize(..6)];
    DQuat::from_vec4((vector(rng) * size).extend(if rng.bool() { 1.0 } else { -1.0 })).normalize()
}

fn track(rng: &mut Rng, bone: usize, channel: Channel) -> Track {
    let times: &[f64] = match rng.u8(..10) {
        0 => &[0.3],
        1 => &[0.1, 0.2, 0.2, 0.9],
        _ => &[0.0, 0.25, 0.5, 0.75, 1.0],
    };
    let interpolation = match rng.u8(..10) {
        0 => Interpolation::CubicSpline,
        1 | 2 => Interpolation::Step,
        _ => Interpolation::Linear,
    };
    let values = (0..times.len() * interpolation.values_per_key()).flat_map(|_| match channel {
        Channel::Rotation => rotation(rng).to_array().to_vec(),
        Channel::Scale => (vector(rng) + 0.9).to_array().to_vec(),
        _ => vector(rng).to_array().to_vec(),
    });
    Track::new(bone, channel, interpolation, times, values.collect())
}

fn model(rng: &mut Rng, count: usize) -> Model {
    let bones = (0..count).map(|index| {
        let bone = Bone::new(Pose::new(vector(rng), rotation(rng), DVec3::ONE));
        match index {
            0 => bone,
            _ => bone.with_parent(rng.usize(..index)),
        }
    });
    let bones = bones.collect();
    let clips = (0..CLIPS).map(|_| {
        let mut tracks = Vec::new();
        for bone in 0..count {
            for (channel, share) in [
                (Channel::Position, 0.5),
                (Channel::Rotation, 0.8),
                (Channel::Scale, 0.2),
            ] {
                if rng.f64() < share {
                    tracks.push(track(rng, bone, channel));
                }
            }
        }
        Clip::new("", tracks)
    });
    Model::new(bones, clips.collect()).unwrap()
}

/// Models at the origin that play up to three clips. Some lie in the gaps that others have left.
fn crowd(rng: &mut Rng, count: usize) -> Result<(Scene, Vec<NodeId>), Error> {
    let (mut scene, models) = (Scene::new(), [3, 26, 70].map(|bones| model(rng, bones)));
    let mut entities = Vec::new();
    for index in 0..count {
        if index % 50 == 49 {
            scene.despawn(entities.swap_remove(rng.usize(..entities.len())))?;
        }
        let (entity, model) = (scene.spawn(Pose::IDENTITY)?, &models[index % 3]);
        scene.set_model(entity, model.clone())?;
        for layer in 0..rng.u32(1..4) {
            let weight = [0.0, 0.3, 1.0, 1.0, 2.5][rng.usize(..5)];
            let mut play = Play::new(rng.usize(..CLIPS))
                .time(rng.f64())
                .weight(weight)
                .layer(layer);
            if rng.u8(..4) == 0 {
                play = play.mask(model.mask(|_| rng.bool()));
            }
            scene.play(entity, play.fade(if rng.bool() { 0.0 } else { 0.3 }))?;
        }
        entities.push(entity);
    }
    Ok((scene, entities))
}

/// The query starts from the identity, which can turn a −0 into 0.
fn numbers(matrix: Option<DAffine3>) -> Option<[u64; 12]> {
    matrix.map(|matrix| {
        matrix
            .to_cols_array()
            .map(|number| (number + 0.0).to_bits())
    })
}

#[test]
fn every_kernel_and_thread_count_gives_the_bits_of_a_query_for_one_bone() -> Result<(), Error> {
    for (kernel, threads) in [(Kernel::Auto, 1), (Kernel::Auto, 2), (Kernel::Portable, 3)] {
        let (mut scene, entities) = crowd(&mut Rng::with_seed(threads as u64), 800)?;
        scene.set_kernel(kernel);
        scene.set_threads(threads);
        for dt in [0.125, 0.4] {
            scene.step(dt)?;
            for &entity in &entities {
                let (model, samples) = (
                    scene.model(entity).unwrap(),
                    Vec::from_iter(scene.clip_samples(entity)),
                );
                for (bone, &node) in scene.bones(entity).iter().enumerate() {
                    let (got, want) = (scene.world_matrix(node), model.bone_matrix(bone, &samples));
                    assert_eq!(
                        numbers(got),
                        numbers(want),
                        "{kernel:?}, bone {bone} of {samples:?}"
                    );
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_step_poses_a_crowd_as_calls_on_each_model_do() -> Result<(), Error> {
    let mut rng = Rng::with_seed(5);
    let (mut scene, entities) = crowd(&mut rng, 600)?;
    scene.set_threads(2);
    for &entity in &entities {
        let bones = scene.bones(entity).to_vec();
        let index = rng.usize(..bones.len());
        match rng.u8(..8) {
            0 => scene.set_follow(bones[index], Follow::new(entities[0]).snap_rotation(true))?,
            1 => scene.despawn(bones[index])?,
            2 => scene.set_bone_offsets(entity, &[(index, Some(Pose::at(1.0, 0.0, 0.0)))])?,
            3 => scene.remove_pose(bones[index])?,
            _ => {}
        }
    }
    scene.step(0.1)?;
    let mut by_calls = scene.clone();
    by_calls.take_changes().for_each(drop);
    for &entity in &entities {
        // This poses the model afresh.
        by_calls.pause_clips(entity, false)?;
    }
    assert_eq!(by_calls.take_changes().len(), 0);
    assert_eq!(by_calls.digest(), scene.digest());
    Ok(())
}
