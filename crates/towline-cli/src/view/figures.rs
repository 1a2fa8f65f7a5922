//! Chooses a figure for each entity of a scene file.

use std::collections::{BTreeMap, HashMap};

use towline::glam::{DMat3, DQuat, DVec3, dvec3};
use towline::{Model, NodeId};
use towline_io::{Entity, Renderable, Size, Stage, gltf};
use towline_term::{Figure, Rgb, Shape, Viewer};

use super::Warnings;

const SHIP: Rgb = Rgb::hex(0xff_b347);
const GATE: Rgb = Rgb::hex(0x45_e6c3);
const ROCK: Rgb = Rgb::hex(0x9c_8f8a);
const BONE: Rgb = Rgb::hex(0xe8_e2d0);
const RAIL: Rgb = Rgb::hex(0x94_a3b8);
/// For entities that name no colour, in turn.
const PALETTE: [Rgb; 5] = [
    Rgb::hex(0x5c_a8ff),
    Rgb::hex(0xff_7a90),
    Rgb::hex(0xb0_92ff),
    Rgb::hex(0x7a_dc8c),
    Rgb::hex(0xff_d866),
];

/// Half-extents for a `Renderable` with no size, to suit cars at the default speed and spacing.
const SHIP_SIZE: DVec3 = dvec3(8.0, 5.0, 13.0);
const CAR_SIZE: DVec3 = dvec3(4.0, 4.0, 11.0);

/// In a larger scene only leaders leave trails.
const MOST_TRAILS: usize = 200;

/// The models that `glbSrc` fields name, each loaded and warned about once.
#[derive(Default)]
pub(super) struct Figures {
    models: HashMap<String, Option<Model>>,
}

impl Figures {
    /// Gives every entity its figure.
    pub(super) fn set_figures(&mut self, stage: &Stage, viewer: &mut Viewer, warnings: &Warnings) {
        let gate_turns = gate_turns(stage);
        let is_small = stage.entities().nth(MOST_TRAILS).is_none();
        for entity in stage.entities() {
            let source = entity.renderable().and_then(Renderable::glb_src);
            let load = |source: &String| {
                let warn = |error| {
                    let (file, name) = (stage.name(), entity.name());
                    let warning = format!("{file}: {name}: glbSrc: {error}; drawing its shape");
                    warnings.list().push(warning);
                };
                gltf::load(stage.resolve(source)).map_err(warn).ok()
            };
            let entry = source.map(|source| self.models.entry(source.to_owned()));
            let model = entry.and_then(|entry| entry.or_insert_with_key(load).as_ref());
            let gate_turn = gate_turns.get(&entity.node()).copied();
            let figure = figure(stage, entity, model, gate_turn.unwrap_or_default());
            // A car's track is its leader's, and a rider's is its rail.
            let is_on_a_track =
                entity.leader().is_some() || stage.scene().on_rail(entity.node()).is_some();
            let has_trail = entity.is_leader() || is_small && !is_on_a_track;
            viewer.set_figure(entity.node(), figure.label(entity.name()).trail(has_trail));
        }
    }
}

fn figure(stage: &Stage, entity: Entity, model: Option<&Model>, gate_turn: DQuat) -> Figure {
    let renderable = entity.renderable();
    let own_color = renderable.and_then(Renderable::color);
    let color = |usual: Rgb| own_color.map_or(usual, |[r, g, b]| Rgb(r, g, b));
    let index = entity.node().index();
    let any = PALETTE[index as usize % PALETTE.len()];

    if stage.scene().model(entity.node()).is_some() {
        return Figure::skeleton(color(BONE));
    }
    if let Some(figure) = model.and_then(|model| Figure::rest_pose(model, color(BONE))) {
        return figure;
    }
    if let Some(rail) = stage.scene().rail(entity.node()) {
        return Figure::rail(rail, color(RAIL));
    }
    if let Some((_, radius)) = entity.gate() {
        return Figure::shape(Shape::ring(radius), color(GATE)).turned(gate_turn);
    }

    let half_extents = renderable.and_then(Renderable::half_extents);
    let radius = renderable.and_then(Renderable::radius);
    let size = half_extents.or(radius.map(DVec3::splat));
    let leader = || stage.entity(entity.leader()?);
    let name = match renderable {
        Some(renderable) => Some(renderable.shape()),
        None if is_ship(stage, entity) => Some("freighter-head"),
        None => leader()
            .filter(|&leader| is_ship(stage, leader))
            .map(|_| "freighter-car"),
    };
    if let Some(obstacle) = entity.obstacle().filter(|_| name != Some("box")) {
        let half = match obstacle {
            Size::Radius(radius) => DVec3::splat(radius),
            Size::HalfExtents(half) => half,
            _ => DVec3::ONE,
        };
        return Figure::shape(Shape::rock(size.unwrap_or(half), index), color(ROCK));
    }

    let axes = stage.scene().node_axes(entity.node()).unwrap_or_default();
    let nose = look(axes.forward(), axes.up());
    // Half-extents are in the node's frame, and a hull's are along its own side, top and nose.
    let hull = |usual: DVec3| match (half_extents, radius) {
        (Some(half), _) => (nose.inverse() * half).abs(),
        (None, Some(radius)) => usual * (radius / usual.z),
        (None, None) => usual,
    };
    let half = size.unwrap_or(DVec3::ONE);
    let radius = radius.unwrap_or(half.x);
    match name {
        None => match stage.scene().surface(entity.node()) {
            Some(surface) => Figure::shape(surface.into(), any),
            None => Figure::marker(any),
        },
        Some("freighter-head") => {
            Figure::shape(Shape::ship(hull(SHIP_SIZE)), color(SHIP)).turned(nose)
        }
        Some("freighter-car") => Figure::shape(Shape::car(hull(CAR_SIZE)), color(any)).turned(nose),
        Some("sphere") => Figure::shape(Shape::sphere(radius), color(any)),
        Some("cylinder") => Figure::shape(Shape::cylinder(radius, half.y), color(any)),
        Some("plane") => Figure::shape(Shape::plane(half.x, half.z), color(any)),
        Some(_) => Figure::shape(Shape::cuboid(half), color(any)),
    }
}

/// Whether it is a leader that the helm flies or that looks like a tug, and not, say, a sword's tip.
pub(super) fn is_ship(stage: &Stage, entity: Entity) -> bool {
    let is_tug = entity.renderable().map(Renderable::shape) == Some("freighter-head");
    entity.is_leader() && (is_tug || stage.scene().velocity(entity.node()).is_some())
}

/// The rotation that takes +Z to `forward`, with +Y toward `up`.
fn look(forward: DVec3, up: DVec3) -> DQuat {
    let any_side = forward.any_orthonormal_vector();
    let side = up.cross(forward).normalize_or(any_side);
    DQuat::from_mat3(&DMat3::from_cols(side, forward.cross(side), forward))
}

/// A gate is a sphere to the helm. Its ring is turned to face the way that the course comes in.
fn gate_turns(stage: &Stage) -> BTreeMap<NodeId, DQuat> {
    let scene = stage.scene();
    let mut gates: Vec<_> = stage
        .entities()
        .filter_map(|e| Some((e.gate()?.0, e.node(), scene.world_pose(e.node())?)))
        .collect();
    gates.sort_by_key(|&(index, node, _)| (index, node));
    let previous = gates.last().into_iter().chain(&gates);
    let mut turns = BTreeMap::new();
    for ((_, node, pose), (_, _, before)) in gates.iter().zip(previous) {
        let way = (pose.position - before.position).normalize_or(scene.axes().forward());
        let facing = look(way, scene.axes().up());
        turns.insert(*node, pose.rotation.inverse() * facing);
    }
    turns
}
