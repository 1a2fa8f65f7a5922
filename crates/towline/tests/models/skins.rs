use towline::glam::{DAffine3, DVec3, Mat4, Vec3};
use towline::model::Skin;
use towline::{Interpolator, Model, NodeId, Play, Pose, Scene, Velocity};

use crate::rigs::*;

/// The crane, with its hand bound where it rests, and a second skin of its base as it is.
fn skinned(is_expanded: bool) -> Model {
    let skins = vec![
        Skin::new([(2, DAffine3::from_translation([0.0, 0.0, -1.0].into()))]),
        Skin::new([(0, DAffine3::IDENTITY)]),
    ];
    crane().with_skins(skins).unwrap().expanded(is_expanded)
}

fn moved(matrices: &[[f32; 16]], vertex: DVec3) -> DVec3 {
    Mat4::from_cols_array(&matrices[0])
        .transform_point3(vertex.as_vec3())
        .as_dvec3()
}

#[test]
fn a_vertex_on_a_joint_goes_with_it_and_is_exact_far_from_the_worlds_origin() {
    for is_expanded in [true, false] {
        let (mut scene, root) = scene_with(skinned(is_expanded));
        let (vertex, far) = (hand(&scene, root), DVec3::new(1e9, 0.0, 0.0));
        scene.set_position(root, far).unwrap();
        scene.play(root, Play::new(SLIDE)).unwrap();
        scene.step(0.5).unwrap();
        let mut matrices = vec![[7.0; 16]; 9];
        scene
            .export_skins(&[root, NodeId::DANGLING, root], far, &mut matrices)
            .unwrap();
        assert_eq!(matrices.len(), 4);
        assert_ne!(hand(&scene, root) - far, vertex);
        assert_eq!(moved(&matrices, vertex), hand(&scene, root) - far);
        assert_eq!(matrices[..2], matrices[2..]);

        scene.remove_pose(root).unwrap();
        scene.export_skins(&[root], far, &mut matrices).unwrap();
        assert_eq!(
            Mat4::from_cols_array(&matrices[0]).transform_vector3(Vec3::ONE),
            Vec3::ZERO
        );
    }
}

#[test]
fn between_two_steps_bones_without_nodes_are_where_nodes_would_be_drawn() {
    let [all, none] = [true, false].map(|is_expanded| {
        let (mut scene, root) = scene_with(skinned(is_expanded));
        let (mut steps, mut matrices) = (Interpolator::default(), Vec::new());
        scene.play(root, Play::new(SLIDE)).unwrap();
        scene
            .set_velocity(root, Velocity::new([0.0, 4.0, 0.0], [0.0; 3]))
            .unwrap();
        for _ in 0..3 {
            scene.step(0.25).unwrap();
            steps.record(&scene);
        }
        // The step that is drawn had this speed too, but the clip now counts from its end.
        scene.set_layer_speed(root, 0, 2.0).unwrap();
        scene.set_layer_speed(root, 0, 1.0).unwrap();
        steps
            .at(&scene, 0.5)
            .export_skins(&[root], [0.0; 3], &mut matrices)
            .unwrap();
        matrices
    });
    assert_eq!((&all, all[1][13]), (&none, 2.5));
}

#[test]
fn a_bad_skin_is_refused_with_its_place_and_nothing_is_written() {
    let error = crane().with_skins(vec![Skin::new([
        (0, DAffine3::IDENTITY),
        (3, DAffine3::IDENTITY),
    ])]);
    assert_eq!(
        error.unwrap_err().to_string(),
        "skin 0: joint 1: it is node 3, but there are 3 nodes"
    );
    assert!(
        crane()
            .with_skins(vec![Skin::new([(0, DAffine3::NAN)])])
            .is_err()
    );

    let (mut scene, mut matrices) = (Scene::new(), vec![[7.0; 16]]);
    let root = scene.spawn(Pose::IDENTITY).unwrap();
    scene
        .set_model(root, crane().with_refused_skins("its buffer is missing"))
        .unwrap();
    let error = scene
        .export_skins(&[root], [0.0; 3], &mut matrices)
        .unwrap_err();
    assert!(
        error.to_string().contains("its buffer is missing"),
        "{error}"
    );
    assert_eq!(matrices, [[7.0; 16]]);
}
