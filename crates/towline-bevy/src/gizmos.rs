//! Draws what moves what, with Bevy's gizmos.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_color::Color;
use bevy_gizmos::prelude::*;
use bevy_math::{DAffine3, DVec3, Isometry3d};
use bevy_transform::TransformSystems;
use towline::{Aim, Pose, Scene};

use crate::convert::to_transform;
use crate::fields::*;
use crate::interpolate::{Glides, drawn};

/// Draws the scene's links, targets, limits, rails, trails and colliders over the game. It needs
/// Bevy's `GizmoPlugin`, which `DefaultPlugins` has. [`TowlineGizmos`] has the colours.
#[derive(Clone, Copy, Debug, Default)]
pub struct TowlineGizmosPlugin;

impl Plugin for TowlineGizmosPlugin {
    fn build(&self, app: &mut App) {
        // Bones and joints lie inside the meshes that they move.
        let config = GizmoConfig {
            depth_bias: -1.0,
            ..GizmoConfig::default()
        };
        let is_on = |store: Res<GizmoConfigStore>| store.config::<TowlineGizmos>().0.enabled;
        app.insert_gizmo_config(TowlineGizmos::default(), config)
            .add_systems(
                PostUpdate,
                draw.after(TransformSystems::Propagate).run_if(is_on),
            );
    }
}

/// The group of towline's gizmos in Bevy's `GizmoConfigStore`. What has no colour is not drawn.
#[derive(Clone, Debug, Reflect, GizmoConfigGroup)]
#[non_exhaustive]
pub struct TowlineGizmos {
    /// From each attached entity to its parent. Yellow.
    pub links: Option<Color>,
    /// The skeletons of models. White.
    pub bones: Option<Color>,
    /// From each follower, rig, boom, tow, blend and mover to what it goes for. Red.
    pub targets: Option<Color>,
    /// The angles within which each aim turns. Orange.
    pub limits: Option<Color>,
    /// Rails. Cyan.
    pub rails: Option<Color>,
    /// The tracks that leaders have kept. Violet.
    pub trails: Option<Color>,
    /// Colliders, obstacles and gates. Green.
    pub colliders: Option<Color>,
    /// The radius of a limit's arc. The cross on a target is a fifth of it. The default is 0.5.
    pub size: f32,
}

impl Default for TowlineGizmos {
    fn default() -> Self {
        let colour = |red, green, blue| Some(Color::srgb(red, green, blue));
        Self {
            links: colour(1.0, 0.9, 0.1),
            bones: colour(1.0, 1.0, 1.0),
            targets: colour(1.0, 0.15, 0.15),
            limits: colour(1.0, 0.55, 0.1),
            rails: colour(0.1, 0.9, 1.0),
            trails: colour(0.75, 0.4, 1.0),
            colliders: colour(0.2, 1.0, 0.3),
            size: 0.5,
        }
    }
}

/// The most points of a rail or a trail.
const MOST_POINTS: usize = 512;
/// The pieces of a limit's arc.
const ARC_PIECES: u8 = 16;

struct Painter<'a, 'w, 's> {
    towline: &'a Towline,
    scene: &'a Scene,
    glides: &'a Glides,
    gizmos: Gizmos<'w, 's, TowlineGizmos>,
}

fn draw(towline: Res<Towline>, glides: Res<Glides>, gizmos: Gizmos<TowlineGizmos>) {
    type Part<'a, 'w, 's> = fn(&mut Painter<'a, 'w, 's>, NodeId, Color) -> Option<()>;
    let colours = gizmos.config_ext;
    let parts: [(_, Part); 7] = [
        (colours.links, Painter::link),
        (colours.bones, Painter::bones),
        (colours.targets, Painter::targets),
        (colours.limits, Painter::limits),
        (colours.rails, Painter::rail),
        (colours.trails, Painter::trail),
        (colours.colliders, Painter::solids),
    ];
    let (scene, glides) = (&towline.scene, &*glides);
    let mut painter = Painter {
        towline: &towline,
        scene,
        glides,
        gizmos,
    };
    for (colour, part) in parts {
        if let Some(colour) = colour {
            scene
                .nodes()
                .for_each(|node| _ = part(&mut painter, node, colour));
        }
    }
}

impl Painter<'_, '_, '_> {
    fn matrix(&self, node: NodeId) -> Option<DAffine3> {
        drawn(self.towline, self.glides, node)
    }

    fn position(&self, node: NodeId) -> Option<DVec3> {
        Some(self.matrix(node)?.translation)
    }

    /// The frame of the node's local pose.
    fn frame(&self, node: NodeId) -> DAffine3 {
        let parent = self
            .scene
            .parent(node)
            .and_then(|parent| self.matrix(parent));
        parent.unwrap_or(self.world())
    }

    /// The scene's own frame, as seen from the origin.
    fn world(&self) -> DAffine3 {
        DAffine3::from_translation(-self.towline.zero.0)
    }

    /// The node, or its socket if there is a name.
    fn part(&self, node: NodeId, name: Option<&str>) -> Option<NodeId> {
        name.map_or(Some(node), |name| self.scene.find_socket(node, name))
    }

    /// Where a target is. A fixed point is in the frame `fixed`.
    fn point(&self, target: &towline::Target, fixed: DAffine3) -> Option<DVec3> {
        let Some(base) = target.base_node() else {
            return Some(fixed.transform_point3(target.local_point()?));
        };
        let node = self.part(base, target.socket_name())?;
        let on_surface = || Some(self.scene.surface(node)?.point(target.surface_spot()?));
        let local = target.local_point().or_else(on_surface)?;
        Some(self.matrix(node)?.transform_point3(local))
    }

    fn strip(&mut self, points: impl IntoIterator<Item = DVec3>, colour: Color) {
        let points = points.into_iter().map(|point| point.as_vec3());
        self.gizmos.linestrip(points, colour);
    }

    fn cross(&mut self, point: DVec3, colour: Color) {
        let half = self.gizmos.config_ext.size / 10.0;
        self.gizmos.cross(point.as_vec3(), half, colour);
    }

    fn join_parent(&mut self, node: NodeId, colour: Color) -> Option<()> {
        let ends = [
            self.position(node)?,
            self.position(self.scene.parent(node)?)?,
        ];
        self.gizmos
            .line(ends[0].as_vec3(), ends[1].as_vec3(), colour);
        Some(())
    }

    fn link(&mut self, node: NodeId, colour: Color) -> Option<()> {
        self.towline.link_of(node)?;
        self.join_parent(node, colour)
    }

    fn bones(&mut self, node: NodeId, colour: Color) -> Option<()> {
        // A bone without a node is drawn where it is on its model now.
        let (scene, drawn) = (self.scene, self.matrix(node)?);
        let shift = drawn * scene.world_matrix(node)?.inverse();
        for (index, bone) in scene.model(node)?.bones().iter().enumerate() {
            let place = |bone: usize| {
                let bare = || Some(shift.transform_point3(scene.bone_now(node, bone)?.translation));
                self.position(scene.bones(node)[bone]).or_else(bare)
            };
            // A file's top nodes, and their children, are mostly groups and meshes at its origin.
            if let Some((from, to)) = bone.parent().and_then(place).zip(place(index))
                && from.distance(drawn.translation) > 1e-9
            {
                self.gizmos.line(to.as_vec3(), from.as_vec3(), colour);
            }
        }
        Some(())
    }

    /// A line from the node, or from its bone of this name, to a cross on the target.
    fn pointer(
        &mut self,
        (node, bone): (NodeId, Option<&str>),
        target: &towline::Target,
        colour: Color,
    ) -> Option<()> {
        let (from, to) = (
            self.position(self.part(node, bone)?)?,
            self.point(target, self.world())?,
        );
        self.gizmos.line(from.as_vec3(), to.as_vec3(), colour);
        self.cross(to, colour);
        Some(())
    }

    fn targets(&mut self, node: NodeId, colour: Color) -> Option<()> {
        let scene = self.scene;
        let followed = scene
            .follow(node)
            .and_then(|own| self.part(own.target, own.socket.as_deref()));
        let others = followed.into_iter().chain(scene.blend_target(node));
        let nearest = scene.on_rail(node).and_then(|own| own.nearest.as_deref());
        let (boom, tow) = (
            scene.boom(node).map(|own| &own.target),
            scene.tow(node).map(|own| &own.target),
        );
        let others = others.map(towline::Target::node);
        for target in others.chain([nearest, boom, tow].into_iter().flatten().cloned()) {
            self.pointer((node, None), &target, colour);
        }
        for aim in scene.aims(node) {
            self.pointer((node, aim.bone.as_deref()), &aim.target, colour);
        }
        for reach in scene.reaches(node) {
            let tip = self.part(node, reach.bone.as_deref());
            self.pointer((node, reach.bone.as_deref()), &reach.target, colour);
            if let Some((joint, pole)) = tip
                .and_then(|tip| scene.parent(tip))
                .zip(reach.pole.as_ref())
            {
                self.pointer((joint, None), pole, colour);
            }
        }
        for constraint in scene.constraints(node) {
            for (source, _) in constraint.sources.iter() {
                self.pointer((node, constraint.bone.as_deref()), source, colour);
            }
        }
        let (path, frame) = (
            scene.path(node, scene.active_path(node)?)?,
            self.frame(node),
        );
        let waypoints = path
            .waypoints()
            .filter_map(|(target, _)| self.point(target, frame));
        let waypoints = Vec::from_iter(waypoints);
        for point in &waypoints {
            self.cross(*point, colour);
        }
        self.strip(waypoints, colour);
        Some(())
    }

    fn limits(&mut self, node: NodeId, colour: Color) -> Option<()> {
        self.scene
            .aims(node)
            .for_each(|aim| _ = self.limit(node, aim, colour));
        Some(())
    }

    /// The edges of the directions that an aim may take, about its input pose.
    fn limit(&mut self, holder: NodeId, aim: &Aim, colour: Color) -> Option<()> {
        aim.yaw.or(aim.pitch)?;
        let node = self.part(holder, aim.bone.as_deref())?;
        let axes = aim
            .axes
            .or(self.scene.node_axes(node))
            .unwrap_or(self.scene.axes());
        let (input, frame, middle) = (
            self.scene.input_pose(node)?,
            self.frame(node),
            self.position(node)?,
        );
        let size = f64::from(self.gizmos.config_ext.size);
        let tip = |angles: [f64; 2]| {
            let nose = towline::rig::aimed(input, axes, angles).ok()?.rotation * axes.forward();
            Some(middle + frame.transform_vector3(nose).try_normalize()? * size)
        };
        let ([left, right], [low, high]) =
            (aim.yaw.unwrap_or_default(), aim.pitch.unwrap_or_default());
        let corners = [
            [left, low],
            [right, low],
            [right, high],
            [left, high],
            [left, low],
        ];
        for edge in corners.windows(2).filter(|edge| edge[0] != edge[1]) {
            let at = |piece: u8| {
                let share = f64::from(piece) / f64::from(ARC_PIECES);
                tip([0, 1].map(|axis| edge[0][axis] + (edge[1][axis] - edge[0][axis]) * share))
            };
            let arc = (0..=ARC_PIECES).filter_map(at);
            self.strip([middle].into_iter().chain(arc), colour);
        }
        Some(())
    }

    fn rail(&mut self, node: NodeId, colour: Color) -> Option<()> {
        let (points, matrix) = (
            self.scene.rail(node)?.outline(MOST_POINTS),
            self.matrix(node)?,
        );
        self.strip(
            points
                .into_iter()
                .map(|point| matrix.transform_point3(point)),
            colour,
        );
        Some(())
    }

    fn trail(&mut self, node: NodeId, colour: Color) -> Option<()> {
        let history = self.scene.trail(node).and(self.scene.history(node))?;
        let samples = history
            .samples()
            .rev()
            .step_by(history.len() / MOST_POINTS + 1);
        let origin = self.towline.zero;
        self.strip(samples.map(|(_, pose)| origin.see(pose).position), colour);
        Some(())
    }

    fn solids(&mut self, node: NodeId, colour: Color) -> Option<()> {
        let scene = self.scene;
        let (collider, obstacle, gate) =
            (scene.collider(node), scene.obstacle(node), scene.gate(node));
        if (collider, obstacle, gate) == (None, None, None) {
            return None;
        }
        let own = to_transform(&Pose::fit(self.matrix(node)?).pose());
        let boxes = [
            collider.map(|own| own.half_extents),
            obstacle.and_then(|own| own.half_extents()),
        ];
        for half in boxes
            .into_iter()
            .flatten()
            .filter(|&half| half != DVec3::ZERO)
        {
            self.gizmos
                .cube(own.with_scale(own.scale * half.as_vec3() * 2.0), colour);
        }
        let largest = f64::from(own.scale.abs().max_element());
        let scaled = [
            collider.map(|own| own.radius),
            obstacle.and_then(|own| own.sphere_radius()),
        ];
        let radii = scaled.into_iter().flatten().map(|radius| radius * largest);
        for radius in radii
            .chain(gate.map(|gate| gate.radius))
            .filter(|&radius| radius > 0.0)
        {
            self.gizmos.sphere(
                Isometry3d::new(own.translation, own.rotation),
                radius as f32,
                colour,
            );
        }
        Some(())
    }
}
