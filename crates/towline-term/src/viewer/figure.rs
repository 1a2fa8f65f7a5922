//! How one node is drawn.

use std::sync::Arc;

use towline::glam::{DAffine3, DMat3, DQuat, DVec3};
use towline::{Model, NodeId, Pose, Rail, Scene};

use crate::{Canvas, Rgb, Shape};

/// A bone's radius as a share of its length, and at most as a share of the skeleton's reach.
const BONE_GIRTH: (f64, f64) = (0.2, 0.035);

/// How a [`Viewer`](crate::Viewer) draws a node.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    form: Form,
    turn: DQuat,
    pub(super) color: Rgb,
    pub(super) label: Option<Box<str>>,
    pub(super) has_trail: bool,
}

#[derive(Debug, Clone, PartialEq)]
enum Form {
    Shape(Shape),
    Marker,
    Skeleton,
    /// The ends of each bone, in the node's frame.
    RestPose(Arc<[[DVec3; 2]]>),
    /// Thin lines, in the node's frame.
    Lines(Arc<[[DVec3; 2]]>),
}

impl Figure {
    fn new(form: Form, color: Rgb) -> Self {
        Self {
            form,
            turn: DQuat::IDENTITY,
            color,
            label: None,
            has_trail: false,
        }
    }

    /// A shape in the node's frame.
    pub fn shape(shape: Shape, color: Rgb) -> Self {
        Self::new(Form::Shape(shape), color)
    }

    /// A small ball at the node's origin, the same size on screen however large the scene is.
    pub fn marker(color: Rgb) -> Self {
        Self::new(Form::Marker, color)
    }

    /// The bones of the node's model, as the scene poses them. Without any it is a marker.
    pub fn skeleton(color: Rgb) -> Self {
        Self::new(Form::Skeleton, color)
    }

    /// The bones of a model that is not in the scene, in their rest pose.
    ///
    /// `None` if no bone has a length, as in a model of a single mesh.
    pub fn rest_pose(model: &Model, color: Rgb) -> Option<Self> {
        let mut scene = Scene::new();
        let root = scene.spawn(Pose::IDENTITY).ok()?;
        scene.set_model(root, model.clone()).ok()?;
        scene.update();
        let bones: Arc<[_]> = posed_bones(&scene, root).collect();
        (!bones.is_empty()).then(|| Self::new(Form::RestPose(bones), color))
    }

    /// A rail's track, in the node's frame.
    pub fn rail(rail: &Rail, color: Rgb) -> Self {
        let lines = rail.outline(256).array_windows().copied().collect();
        Self::new(Form::Lines(lines), color)
    }

    pub(super) fn is_marker(&self) -> bool {
        self.form == Form::Marker
    }

    /// Turns a shape within the node's frame, as for a nose that is not +Z.
    #[must_use]
    pub fn turned(self, turn: impl Into<DQuat>) -> Self {
        let turn = turn.into();
        Self { turn, ..self }
    }

    /// Gives it a name to show.
    #[must_use]
    pub fn label(self, label: &str) -> Self {
        let label = Some(label.into());
        Self { label, ..self }
    }

    /// Sets whether it leaves a trail when it moves (default `false`).
    #[must_use]
    pub fn trail(self, has_trail: bool) -> Self {
        Self { has_trail, ..self }
    }

    /// The low and high corners of a box round it, in the world.
    pub(super) fn bounds(&self, scene: &Scene, node: NodeId) -> Option<[DVec3; 2]> {
        let matrix = scene.world_matrix(node)?;
        let origin = [matrix.translation; 2];
        let bones = || self.bones(scene, node, matrix);
        let bounds = match self.form {
            Form::Shape(shape) => {
                let half = (matrix.matrix3 * DMat3::from_quat(self.turn)).abs() * shape.extent();
                [matrix.translation - half, matrix.translation + half]
            }
            _ => bones().flatten().fold(origin, including),
        };
        (bounds[1] - bounds[0]).is_finite().then_some(bounds)
    }

    /// The figure's size. For a shape, unlike its `bounds`, that does not change as it turns.
    pub(super) fn radius(&self, scene: &Scene, node: NodeId, [low, high]: [DVec3; 2]) -> f64 {
        match (&self.form, scene.world_pose(node)) {
            (Form::Shape(shape), Some(pose)) => {
                shape.extent().length() * pose.scale.abs().max_element()
            }
            _ => low.distance(high) / 2.0,
        }
    }

    /// For a skeleton, how far its middle is above its node.
    pub(super) fn waist(&self, scene: &Scene, node: NodeId, bounds: [DVec3; 2]) -> Option<f64> {
        let offset = bounds[0].midpoint(bounds[1]) - scene.world_position(node)?;
        matches!(self.form, Form::Skeleton).then(|| offset.dot(scene.axes().up()))
    }

    /// `marker_radius` is in world units.
    pub(super) fn draw(
        &self,
        scene: &Scene,
        node: NodeId,
        marker_radius: f64,
        canvas: &mut Canvas,
    ) {
        let Some(matrix) = scene.world_matrix(node) else {
            return;
        };
        if let Form::Shape(shape) = self.form {
            return canvas.shape(shape, matrix * DAffine3::from_quat(self.turn), self.color);
        }
        let bones = || self.bones(scene, node, matrix);
        if let Form::Lines(_) = self.form {
            return bones().for_each(|[from, to]| canvas.line(from, to, self.color));
        }
        let [low, high] = bones().flatten().fold([matrix.translation; 2], including);
        if low == high {
            let place = DAffine3::from_translation(matrix.translation);
            return canvas.shape(Shape::sphere(marker_radius), place, self.color);
        }
        for [from, to] in bones() {
            let length = from.distance(to);
            let radius = (length * BONE_GIRTH.0).min(low.distance(high) * BONE_GIRTH.1);
            let along = (to - from).normalize_or(DVec3::Z);
            let (x, y) = along.any_orthonormal_pair();
            let place = DAffine3::from_cols(x, y, along, from);
            canvas.shape(Shape::bone(length, radius), place, self.color);
            // This shows only where the bone is too thin to.
            canvas.line(from, to, self.color);
        }
    }

    fn bones(
        &self,
        scene: &Scene,
        node: NodeId,
        matrix: DAffine3,
    ) -> impl Iterator<Item = [DVec3; 2]> {
        let posed = matches!(self.form, Form::Skeleton).then(|| posed_bones(scene, node));
        let at_rest = match &self.form {
            Form::RestPose(bones) | Form::Lines(bones) => &bones[..],
            _ => &[],
        };
        let at_rest = at_rest
            .iter()
            .map(move |ends| ends.map(|p| matrix.transform_point3(p)));
        posed.into_iter().flatten().chain(at_rest)
    }
}

pub(super) fn including([low, high]: [DVec3; 2], point: DVec3) -> [DVec3; 2] {
    [low.min(point), high.max(point)]
}

/// From each bone's parent to the bone, in the world.
fn posed_bones(scene: &Scene, model: NodeId) -> impl Iterator<Item = [DVec3; 2]> {
    let bones = scene.model(model).map_or(&[][..], towline::Model::bones);
    bones.iter().enumerate().filter_map(move |(index, bone)| {
        let at = |bone| Some(scene.bone_now(model, bone)?.translation);
        let ends = [at(bone.parent()?)?, at(index)?];
        (ends[0] != ends[1]).then_some(ends)
    })
}
