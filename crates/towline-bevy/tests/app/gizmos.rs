//! The lines that reach Bevy's gizmo meshes.

use bevy_asset::{AssetPlugin, Assets};
use bevy_color::{Color, LinearRgba};
use bevy_gizmos::config::GizmoConfigStore;
use bevy_gizmos::{GizmoAsset, GizmoPlugin};

use crate::*;

type Pick = fn(&mut TowlineGizmos) -> &mut Option<Color>;

/// The points of the lines that have one colour.
fn points(game: &mut Game, pick: Pick) -> Vec<Vec3> {
    let colour = LinearRgba::from(pick(&mut TowlineGizmos::default()).unwrap());
    let meshes = game.0.world().resource::<Assets<GizmoAsset>>().iter();
    let all = meshes.flat_map(|(_, mesh)| {
        let lists = mesh.list_positions.iter().zip(&mesh.list_colors);
        lists.chain(mesh.strip_positions.iter().zip(&mesh.strip_colors))
    });
    all.filter(|(_, own)| **own == colour)
        .map(|(&point, _)| point)
        .collect()
}

#[test]
fn each_sort_is_drawn_where_it_is_until_it_has_no_colour() {
    let mut app = App::new();
    app.add_plugins((AssetPlugin::default(), GizmoPlugin, TowlineGizmosPlugin));
    let mut game = Game::start(app, TowlinePlugin::default());
    let ship = game.spawn((
        at(0.0, 0.0, 9.0),
        moving(8.0, 0.0, 0.0),
        Leader::by_time(1.0),
    ));
    let turret = Aim::new(Vec3::new(4.0, 5.0, 6.0)).yaw(0.0, std::f32::consts::FRAC_PI_2);
    game.spawn((at(0.0, 2.0, 0.0), AttachedTo(ship), turret));
    game.spawn((
        at(0.0, 7.0, 0.0),
        Rail::new([Vec3::ZERO, Vec3::X * 3.0], RailCurve::Straight).unwrap(),
    ));
    game.spawn((
        at(20.0, 0.0, 0.0).with_scale(Vec3::splat(2.0)),
        BoomCollider::cuboid(Vec3::ONE),
    ));
    game.spawn((Model::from(crane(&["up"])), Play::new("up")));
    game.run(3);
    let sorts: [(Pick, [[f32; 3]; 2]); 7] = [
        (|own| &mut own.links, [[3.0, 0.0, 9.0], [3.0, 2.0, 9.0]]),
        (|own| &mut own.bones, [[0.0, 3.0, 0.0], [0.0, 1.0, 0.0]]),
        (|own| &mut own.targets, [[3.0, 2.0, 9.0], [4.0, 5.0, 6.0]]),
        (|own| &mut own.limits, [[3.0, 2.0, 9.5], [3.5, 2.0, 9.0]]),
        (|own| &mut own.rails, [[0.0, 7.0, 0.0], [3.0, 7.0, 0.0]]),
        (|own| &mut own.trails, [[1.0, 0.0, 9.0], [3.0, 0.0, 9.0]]),
        (
            |own| &mut own.colliders,
            [[18.0, -2.0, -2.0], [22.0, 2.0, 2.0]],
        ),
    ];
    for (pick, expected) in sorts {
        let found = points(&mut game, pick);
        let is_found =
            |&point: &[f32; 3]| found.iter().any(|own| own.distance(point.into()) < 1e-4);
        assert!(
            expected.iter().all(is_found),
            "{expected:?} are not in {found:?}"
        );
    }
    for (pick, _) in sorts {
        *pick(
            game.0
                .world_mut()
                .resource_mut::<GizmoConfigStore>()
                .config_mut()
                .1,
        ) = None;
        game.run(2);
        assert_eq!(points(&mut game, pick), []);
    }
}
