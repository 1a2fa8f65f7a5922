//! Sequences of API calls.

use crate::{checks, draw::Draw};
use towline::model::Blending;
use towline::{
    Car, Ease, Error, Gate, Insert, Marker, NodeId, Pose, RootMotion, Scene, TreeBuilder,
};

/// Keeps one input fast, since the checks read the whole scene after every call.
const MOST_NODES: usize = 100;

/// Makes the calls that `bytes` spell, and panics if the scene breaks a promise.
pub fn run_calls(bytes: &[u8]) {
    let mut scene = Scene::new();
    let mut handles = vec![NodeId::DANGLING];
    handles.extend((0..4).flat_map(|x| scene.spawn(Pose::at(x.into(), 0.0, 0.0))));
    let draw = &mut Draw { bytes, handles };
    let mut kept = None;
    let mut host = checks::Host::default();
    while !draw.bytes.is_empty() && scene.len() <= MOST_NODES {
        match draw.byte() % 16 {
            0..=2 => step(&mut scene, draw),
            3 => match draw.byte() % 7 {
                0 => checks::update_changes_no_read(&mut scene),
                1 => checks::copies_continue_alike(&mut scene),
                2 => host.hears_of_every_move(&mut scene),
                3 => kept = Some((scene.snapshot(), scene.digest())),
                4 => {
                    if let Some((snapshot, digest)) = &kept {
                        scene.restore(snapshot).expect("a restore outside a step");
                        assert_eq!(scene.digest(), *digest, "a restore gave another digest");
                    }
                }
                6 => host.is_sent_every_move(&mut scene),
                _ => _ = (scene.take_events().count(), scene.take_warnings().count()),
            },
            4 => read(&scene, draw),
            _ => edit_or_leave_alone(&mut scene, draw),
        }
    }
    checks::links_agree(&scene);
    host.is_sent_every_move(&mut scene);
    checks::update_changes_no_read(&mut scene);
    host.hears_of_every_move(&mut scene);
    checks::copies_continue_alike(&mut scene);
}

fn step(scene: &mut Scene, draw: &mut Draw) {
    let dt = draw.number() / 4.0;
    trace(format_args!("step({dt:?})"));
    let _ = match draw.byte() % 4 {
        0 => scene.step_with(dt, |scene, _| edit_or_leave_alone(scene, draw)),
        1 => scene.begin_step(dt).and_then(|()| {
            edit_or_leave_alone(scene, draw);
            scene.place_followers();
            edit_or_leave_alone(scene, draw);
            scene.finish_step()
        }),
        2 if draw.flag() => scene.casting(|_| draw.maybe(Draw::number)).step(dt),
        _ => scene.step(dt),
    };
}

/// With `TRACE` set, prints what an input does.
pub(crate) fn trace(call: std::fmt::Arguments) {
    static IS_ON: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| std::env::var_os("TRACE").is_some());
    if *IS_ON {
        eprintln!("{call}");
    }
}

/// Calls a method of the scene with arguments that are traced first.
macro_rules! call {
    ($scene:ident.$method:ident($($name:ident = $value:expr),*)) => {{
        $(let $name = $value;)*
        trace(format_args!("{}{:?}", stringify!($method), ($(&$name,)*)));
        $scene.$method($($name),*).map(drop)
    }};
}

fn edit_or_leave_alone(scene: &mut Scene, draw: &mut Draw) {
    let before = checks::poses_and_links(scene);
    if let Err(error) = edit(scene, draw) {
        trace(format_args!("  refused: {error}"));
        assert!(
            checks::poses_and_links(scene) == before,
            "refused, yet changed: {error}"
        );
    }
    for node in scene.nodes() {
        if !draw.handles.contains(&node) {
            draw.handles.push(node);
        }
    }
}

fn edit(scene: &mut Scene, d: &mut Draw) -> Result<(), Error> {
    let node = d.node();
    let pair = |d: &mut Draw| (d.node(), d.node());
    let posed = |d: &mut Draw| (d.node(), d.pose());
    match d.byte() % 84 {
        80 => {
            let is_planar = d.flag();
            trace(format_args!("set_planar({is_planar})"));
            scene.set_planar(is_planar);
            Ok(())
        }
        81..84 => copy(scene, node, d),
        0 => call!(scene.spawn(a = d.pose())),
        1 => call!(scene.spawn_empty()),
        2 => call!(scene.spawn_child(n = node, a = d.pose())),
        3 => call!(scene.graft(n = node, a = &tree(d))),
        4 => call!(scene.despawn(n = node)),
        5 => call!(scene.set_name(n = node, a = d.name())),
        6 => call!(scene.add_tag(n = node, a = d.name())),
        7 => call!(scene.set_local(n = node, a = d.pose())),
        8 => call!(scene.set_local_matrix(n = node, a = d.matrix())),
        9 => call!(scene.remove_pose(n = node)),
        10 => call!(scene.set_rotation(n = node, a = d.rotation())),
        11 => call!(scene.set_scale(n = node, a = d.vector())),
        12 => call!(scene.set_locals(a = &d.several(posed))),
        13 => call!(scene.set_worlds(a = &d.several(posed))),
        14 => call!(scene.set_world(n = node, a = d.pose())),
        15 => call!(scene.set_world_matrix(n = node, a = d.matrix())),
        16 => call!(scene.set_world_position(n = node, a = d.vector())),
        17 if d.flag() => call!(scene.teleport_turned(n = node, a = d.vector(), b = d.rotation())),
        17 => call!(scene.set_world_rotation(n = node, a = d.rotation())),
        18 => call!(scene.attach(n = node, a = d.node(), b = d.keep())),
        19 => call!(scene.adopt(n = node, a = d.node(), b = d.keep())),
        20 => call!(scene.set_parents(a = &d.several(pair))),
        21 => call!(scene.set_owners(a = &d.several(pair))),
        22 | 23 => call!(scene.apply(a = &d.command())),
        24 => call!(scene.add_handler(n = node, a = d.handler())),
        25 if d.flag() => call!(scene.set_handlers(n = node, a = d.several(Draw::handler))),
        25 => call!(scene.clear_handlers(n = node)),
        26 => call!(scene.set_node_axes(n = node, a = d.maybe(Draw::axes))),
        27 => call!(scene.set_velocity(n = node, a = d.maybe(Draw::velocity))),
        28 => call!(scene.set_follow(n = node, a = d.maybe(Draw::follow))),
        29 => call!(scene.set_leader(n = node, a = d.maybe(Draw::trail))),
        30 => call!(scene.set_car(n = node, a = d.maybe(|d| Car::new(d.node(), d.index())))),
        31 if d.flag() => call!(scene.record_window(n = node, a = d.maybe(Draw::number))),
        31 => call!(scene.record_history(n = node, a = d.maybe(Draw::number))),
        32 => call!(scene.set_helm(n = node, a = d.maybe(Draw::helm))),
        33 => call!(scene.set_gate(n = node, a = d.maybe(|d| Gate::new(d.index(), d.number())))),
        34 => call!(scene.set_obstacle(n = node, a = d.maybe(Draw::obstacle))),
        35 => call!(scene.set_surface(n = node, a = d.maybe(Draw::surface))),
        36 => call!(scene.set_path(n = node, a = d.name(), b = d.maybe(Draw::path))),
        37 => {
            call!(scene.set_path(n = node, a = "a", b = d.path()))?;
            call!(scene.activate_path(n = node, a = "a"))
        }
        38 => call!(scene.pause_path(n = node, a = d.flag())),
        39 => call!(scene.tween(n = node, a = d.tween())),
        40 => call!(scene.pause_tweens(n = node, a = d.flag())),
        41 => call!(scene.attach_to_socket(n = node, a = d.node(), b = d.name(), c = d.keep())),
        42 => {
            let model = d.maybe(|d| checks::knight().expanded(d.flag()));
            trace(format_args!(
                "set_model({node:?}, {:?})",
                model.as_ref().map(towline::Model::is_expanded)
            ));
            scene.set_model(node, model).map(drop)
        }
        43 => call!(scene.stop_layer(n = node, a = d.index(), b = d.number())),
        44 => call!(scene.set_layer_speed(n = node, a = d.index(), b = d.number())),
        45 => call!(scene.set_layer_weight(n = node, a = d.index(), b = d.number())),
        46 => call!(scene.set_bone_offset(n = node, a = d.name(), b = d.maybe(Draw::pose))),
        47 => call!(scene.pause_clips(n = node, a = d.flag())),
        48 => call!(scene.set_socket_parent(n = node, a = d.node(), b = d.name())),
        49 => call!(scene.attach_with(n = node, a = &d.attach())),
        50 => call!(scene.set_inherit(n = node, a = d.inherit())),
        51 | 52 => call!(scene.set_constraints(n = node, a = d.several(Draw::constraint))),
        53 | 54 => call!(scene.set_aims(n = node, a = d.several(Draw::aim))),
        55 => call!(scene.set_reaches(n = node, a = d.several(Draw::reach))),
        56 => match d.byte() % 4 {
            0 => call!(scene.set_model_springs(n = node, a = d.flag())),
            1 => call!(scene.set_feet(n = node, a = d.maybe(Draw::feet))),
            _ => call!(scene.set_springs(n = node, a = d.several(Draw::spring))),
        },
        57 => {
            let model = d.maybe(|d| {
                if d.flag() {
                    checks::knight().expanded(d.flag())
                } else {
                    crate::clips::stump()
                }
            });
            trace(format_args!(
                "swap_model({node:?}, {:?})",
                model.as_ref().map(towline::Model::source)
            ));
            scene.swap_model(node, model)
        }
        58 => call!(scene.set_markers(
            n = node,
            a = d.several(|d| Marker::new(d.index() as _, d.share(), d.name()))
        )),
        59 => call!(scene.set_root_motion(
            n = node,
            a = d.maybe(|d| {
                RootMotion::new(d.index() as usize)
                    .external(d.flag())
                    .turn(d.maybe(Draw::flag))
                    .height(d.flag())
            })
        )),
        60 => call!(scene.set_blending(
            n = node,
            a = d.one_of(&[Blending::Shortest, Blending::ViaRest])
        )),
        64 | 65 => call!(scene.set_rail(n = node, a = d.maybe(Draw::rail).transpose()?)),
        66..=68 => call!(scene.set_on_rail(n = node, a = d.maybe(Draw::on_rail))),
        69 => call!(scene.set_rail_speed(n = node, a = d.number())),
        70 => call!(scene.set_tow(n = node, a = d.maybe(Draw::tow))),
        71 => match d.byte() % 4 {
            0 => call!(scene.set_tow(n = node, a = d.maybe(Draw::tow))),
            1 => {
                scene.explain(node).inspect(|why| _ = why.to_string());
                scene.drawn_matrix(node);
                match scene.playback(d.node()) {
                    Some(playback) => {
                        call!(scene.set_playback(n = node, a = &playback, b = d.number()))
                    }
                    None => Ok(()),
                }
            }
            _ => call!(scene.set_remote(n = node, a = d.maybe(Draw::remote))),
        },
        72 | 73 => call!(scene.set_boom(n = node, a = d.maybe(Draw::boom))),
        74 | 75 => call!(scene.set_collider(n = node, a = d.maybe(Draw::collider))),
        76..=78 => call!(scene.blend_to(
            n = node,
            a = d.node(),
            b = d.number(),
            c = d.one_of(&[Ease::Linear, Ease::OutBack])
        )),
        79 => call!(scene.stop_blend(n = node)),
        _ => call!(scene.play(n = node, a = d.play())),
    }
}

fn tree(draw: &mut Draw) -> TreeBuilder {
    let node = |draw: &mut Draw| {
        let builder = draw
            .maybe(Draw::pose)
            .map_or_else(TreeBuilder::empty, TreeBuilder::new);
        builder.name(draw.name())
    };
    let top = node(draw);
    draw.several(node).into_iter().fold(top, TreeBuilder::child)
}

fn copy(scene: &mut Scene, node: NodeId, d: &mut Draw) -> Result<(), Error> {
    let (nodes, with_owned) = ([node, d.node()], d.flag());
    let mut how = if d.flag() {
        Insert::same_scene()
    } else {
        Insert::other_scene()
    }
    .map(d.node(), d.node());
    how = d
        .maybe(Draw::vector)
        .into_iter()
        .fold(how, Insert::position);
    how = d
        .maybe(Draw::rotation)
        .into_iter()
        .fold(how, Insert::rotation);
    how = d
        .maybe(Draw::name)
        .into_iter()
        .fold(how, |how, name| how.rename(node, name));
    trace(format_args!(
        "extract and insert{:?}",
        (nodes, with_owned, &how)
    ));
    let extract = if with_owned {
        scene.extract_all(&nodes)?
    } else {
        scene.extract_only(&nodes)?
    };
    crate::extracts::insert(scene, &extract, &how)
}

/// These have only to return.
fn read(scene: &Scene, draw: &mut Draw) {
    let (node, other, point, time) = (draw.node(), draw.node(), draw.vector(), draw.number());
    let name = draw.name();
    trace(format_args!("read{:?}", (node, other, point, time, name)));
    std::hint::black_box((
        (
            scene.world_fit(node),
            scene.local(node),
            scene.world_angle(node),
            scene.input_pose(node),
        ),
        (
            scene.point_from_world(node, point),
            scene.direction_from_world(node, point),
        ),
        (
            scene.relative_matrix(node, other),
            scene.point_velocity(node, point),
        ),
        (
            scene.pose_at(node, time),
            scene.relative_pose_at(node, other, time),
        ),
        (
            scene.find_socket(node, name),
            scene.ownership().find_descendant(node, name),
        ),
        (
            scene.socket(node, name),
            scene
                .export_bones(&[node, other], point, &mut Vec::new())
                .is_ok(),
            scene.socket_at(node, name, time),
            scene.socket_ahead(node, name, time),
        ),
        scene
            .surface(node)
            .map(|surface| surface.point(surface.nearest(point))),
        scene.rail(node).map(|rail| {
            (
                rail.top(rail.nearest(point), point),
                rail.point(time),
                rail.outline(9),
            )
        }),
    ));
}
