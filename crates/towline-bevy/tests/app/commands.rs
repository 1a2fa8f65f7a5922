//! Actions, handlers and what is said when they are refused.

use towline::Command;

use crate::*;

#[test]
fn an_action_comes_after_the_component_that_it_changes_and_holds_over_later_frames() {
    for plugin in plugins() {
        let mut game = Game::with(plugin);
        let [near, far] = [4.0, 20.0].map(|x| game.spawn(at(x, 0.0, 0.0)));
        let grip = game.spawn((at(0.0, 0.0, 0.0), Constraint::new(near)));
        game.entity(grip)
            .act(Action::set_rig_weight(RigKind::Constraint, 0, 0.25))
            .act(Action::set_rig_target(
                RigKind::Constraint,
                0,
                Target::from(far),
            ));
        assert_eq!(game.run(4), []);
        game.assert_at(grip, [5.0, 0.0, 0.0]);
    }
}

#[test]
fn a_handler_attaches_in_the_step_of_landing_with_the_entitys_own_channels() {
    let mut game = Game::new();
    let barge = game.spawn((
        at(2.0, 0.0, 0.0).with_scale(Vec3::splat(3.0)),
        moving(0.0, 8.0, 0.0),
    ));
    let land = Handler::new(
        EventKind::PathComplete,
        Action::attach_to(barge, Keep::At(Vec3::X.into())),
    );
    let gull = game.spawn((
        Path::new(16.0).to(barge),
        Handlers(vec![land]),
        Inherit::UNSCALED,
    ));
    game.run(1);
    game.assert_at(gull, [3.0, 1.0, 0.0]);
    assert_eq!(game.get(gull), Some(&AttachedTo(barge)));
    assert_eq!(game.get(gull), Some(&Inherit::UNSCALED));
}

#[test]
fn a_refusal_is_sent_once_and_names_the_entities() {
    let mut game = Game::new();
    let [gone, ship] = [(); 2].map(|()| game.spawn((at(0.0, 0.0, 0.0), Name::new("ship"))));
    let gun = game.spawn(AttachedTo(ship));
    game.entity(gone).despawn();
    game.run(1);
    let (named, bare) = (format!("\"ship\" (entity {ship})"), format!("entity {gun}"));
    let refused = |who, why| vec![format!("a change to {who} was refused: {why}")];

    game.entity(ship).attach_to(gun, Keep::World);
    let why = format!("the links would form a cycle: {named} -> {bare} -> {named}");
    assert_eq!(game.complaints(), refused(&named, why));
    game.entity(gun).attach_to(gone, Keep::World);
    assert_eq!(
        game.complaints(),
        refused(&bare, format!("entity {gone} does not exist"))
    );
    game.entity(gun).edit_scene([], |scene, node, []| {
        scene.apply(&Command::SetRailSpeed { node, speed: 1.0 })
    });
    assert_eq!(
        game.complaints(),
        refused(&bare, format!("{bare} is not on a rail"))
    );
}

#[test]
fn a_history_answers_for_its_window_and_no_more() {
    let mut game = Game::new();
    let ship = game.spawn((moving(8.0, 0.0, 0.0), RecordHistory::seconds(0.25)));
    game.run(40);
    let ago = |seconds: f64| game.towline().transform_at(ship, 5.0 - seconds);
    assert_eq!(ago(0.25), Some(at(38.0, 0.0, 0.0)));
    assert_eq!(ago(0.26), None);
}

#[test]
fn whatever_is_spawned_in_a_pause_takes_its_place() {
    for plugin in plugins() {
        let mut game = Game::stepping(plugin, 1.0);
        let leader = game.spawn((
            at(0.0, 5.0, 0.0),
            moving(8.0, 0.0, 0.0),
            Leader::by_time(0.25).reserve_cars(2),
        ));
        let line = game.spawn(Rail::new([Vec3::Y, Vec3::Y * 9.0], RailCurve::Straight).unwrap());
        game.run(8);
        game.pause(true);
        game.run(1);
        let placed = [
            (game.spawn(Car::new(leader, 1)), [4.0, 5.0, 0.0]),
            (game.spawn(snap_to(leader)), [8.0, 5.0, 0.0]),
            (game.spawn(Constraint::new(leader)), [8.0, 5.0, 0.0]),
            (game.spawn(BlendTo::new(leader, 0.0)), [8.0, 5.0, 0.0]),
            (game.spawn(Boom::new(leader).length(2.0)), [8.0, 5.0, -2.0]),
            (game.spawn(OnRail::new(line).distance(2.0)), [0.0, 3.0, 0.0]),
            (
                game.spawn((at(0.0, 5.0, 0.0), Tow::new(leader, 3.0))),
                [5.0, 5.0, 0.0],
            ),
        ];
        game.run(1);
        for (entity, expected) in placed {
            let found = game.transform(entity).translation;
            assert!(
                found.distance(expected.into()) < 1e-5,
                "{found} is not {expected:?}"
            );
        }
    }
}

#[test]
fn a_turret_aims_on_a_hull_that_has_no_depth() {
    for is_attached in [false, true] {
        let flat = towline::Axes::new(towline::Axis::PosX, towline::Axis::PosZ).unwrap();
        let mut game = Game::with(TowlinePlugin::default().axes(flat));
        let hull = game.spawn(at(1.0, 0.0, 0.0).with_scale(Vec3::new(2.0, 2.0, 0.0)));
        let turret = game.spawn((
            at(1.0, 0.0, 0.0),
            ChildOf(hull),
            Aim::new(Vec3::new(3.0, 7.0, 0.0)),
        ));
        if is_attached {
            game.entity(turret).insert(AttachedTo(hull));
        }
        let muzzle = game.spawn((at(1.0, 0.0, 0.0), ChildOf(turret)));
        game.run(1);
        game.assert_at(muzzle, [3.0, 2.0, 0.0]);
    }
}
