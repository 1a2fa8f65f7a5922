//! Drawing between fixed steps.

use crate::drivers::clips::SkinJob;
use glam::{DAffine3, DMat3, DVec3};

use super::Scene;
use super::drawn::frame_of;
use crate::hierarchy::{Hierarchy, ParentFrame};
use crate::math::{Matrix, Mirror, fit, slerp};
use crate::store::{Bits, Slot};
use crate::{Error, NodeId, Pose};

/// The last two steps of a scene, for drawing between them.
///
/// Local poses are blended and then composed, so a rider stays on a spinning wheel. A node that is
/// new or has [jumped](Scene::jumped) is drawn where it is, and so is a move made between steps.
/// [Corrections](Scene::correct) are drawn easing over.
/// It changes nothing in the scene. After a [`restore`](Scene::restore), start a new one.
///
/// ```
/// # use towline::{Interpolator, Pose, Scene, Velocity};
/// let (mut scene, mut steps) = (Scene::new(), Interpolator::default());
/// let log = scene.spawn(Pose::IDENTITY)?;
/// scene.set_velocity(log, Velocity::new([4.0, 0.0, 0.0], [0.0; 3]))?;
/// for _ in 0..2 {
///     scene.step(1.0)?;
///     steps.record(&scene);
/// }
/// let drawn = steps.at(&scene, 0.25).world_matrix(log).expect("the log lives");
/// assert_eq!(drawn.translation.x, 5.0);
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Interpolator {
    spans: Vec<Span>,
    worlds: Vec<(Matrix, Mirror)>,
    is_composed: Bits,
    stack: Vec<Slot>,
    /// When the last step but one and the last ended.
    times: Option<[f64; 2]>,
}

/// A scene at a moment between two steps: see [`Interpolator::at`].
#[derive(Debug)]
pub struct Interpolated<'a> {
    steps: &'a mut Interpolator,
    scene: &'a Scene,
    fraction: f64,
}

/// One node's way through the last step, in its parent's frame.
#[derive(Debug, Clone)]
struct Span {
    node: NodeId,
    frame: Option<ParentFrame>,
    /// Tells the parent from a later node in its slot.
    parent: Option<NodeId>,
    from: Pose,
    to: Pose,
    /// The linear part of a matrix that `to` does not give.
    linear: Option<Box<DMat3>>,
}

impl Interpolator {
    /// Notes where a step has left every node. Call it after each step in which time passes.
    pub fn record(&mut self, scene: &Scene) {
        let hierarchy = &scene.hierarchy;
        self.prepare(hierarchy);
        self.times = Some([
            self.times.map_or(scene.time(), |[_, last]| last),
            scene.time(),
        ]);
        // These need the old poses, so they are found before any is replaced.
        let mut starts = Vec::new();
        for slot in hierarchy.slots() {
            let span = &self.spans[slot as usize];
            if span.node == hierarchy.id(slot) && !span.is_linked_as_in(hierarchy, slot) {
                starts.push((slot, self.start_in_new_frame(hierarchy, slot)));
            }
        }
        for (slot, span) in (0..).zip(&mut self.spans) {
            let (node, from) = (span.node, span.to);
            *span = Span::still(scene, slot);
            if span.node == node && !scene.jumped(node) {
                span.start_at(from);
            }
        }
        for (slot, start) in starts {
            let span = &mut self.spans[slot as usize];
            span.start_at(
                start
                    .filter(|_| !scene.jumped(span.node))
                    .unwrap_or(span.to),
            );
        }
    }

    /// The scene as it is drawn `fraction` of the way from the last step but one to the last.
    /// That is held to 0 to 1, and NaN counts as 1.
    pub fn at<'a>(&'a mut self, scene: &'a Scene, fraction: f64) -> Interpolated<'a> {
        self.prepare(&scene.hierarchy);
        Interpolated {
            steps: self,
            scene,
            fraction: if fraction < 1.0 {
                fraction.max(0.0)
            } else {
                1.0
            },
        }
    }

    fn prepare(&mut self, hierarchy: &Hierarchy) {
        // It never shrinks, since an old span may name any old slot.
        let count = hierarchy.slot_count().max(self.spans.len());
        self.spans.resize(count, Span::NONE);
        (self.worlds).resize(count, (Matrix::from_pose(&Pose::IDENTITY), Mirror::NONE));
        self.is_composed.clear();
    }

    /// Where a node that has changed its parent was before the step, as that parent saw it.
    fn start_in_new_frame(&mut self, hierarchy: &Hierarchy, slot: Slot) -> Option<Pose> {
        let (mut start, _) = self.compose(slot, 1.0, |_, _| {});
        if let Some(frame) = hierarchy.parent_frame(slot) {
            if self.spans[frame.slot as usize].node != hierarchy.id(frame.slot) {
                return None;
            }
            let (parent, mirror) = self.compose(frame.slot, 1.0, |_, _| {});
            start = frame_of(frame, &parent, mirror).inverse()?.matrix(&start);
        }
        Some(fit(&start, Mirror::of(hierarchy.local(slot).scale)).pose())
    }

    /// `visit` gets each span on the way up, before its link is followed.
    fn compose(
        &mut self,
        slot: Slot,
        fraction: f64,
        visit: impl Fn(&mut Span, Slot),
    ) -> (Matrix, Mirror) {
        let mut next = Some(slot);
        while let Some(above) = next.filter(|&above| self.is_composed.insert(above)) {
            let span = &mut self.spans[above as usize];
            visit(span, above);
            self.stack.push(above);
            next = span.frame.map(|frame| frame.slot);
        }
        while let Some(below) = self.stack.pop() {
            let span = &self.spans[below as usize];
            let (mut world, mut mirror) = (span.at(fraction), Mirror::of(span.to.scale));
            if let Some(frame) = span.frame {
                let (parent, inherited) = &self.worlds[frame.slot as usize];
                world = frame_of(frame, parent, *inherited).then(&world);
                mirror = frame.inherit.mirror(*inherited) ^ mirror;
            }
            self.worlds[below as usize] = (world, mirror);
        }
        self.worlds[slot as usize]
    }
}

impl Interpolated<'_> {
    /// The matrix to draw the node with. `None` if it is dead or has no pose.
    pub fn world_matrix(&mut self, node: NodeId) -> Option<DAffine3> {
        let hierarchy = &self.scene.hierarchy;
        let catch_up = |span: &mut Span, slot| span.catch_up(self.scene, slot);
        let (world, _) = (self.steps).compose(hierarchy.posed(node)?, self.fraction, catch_up);
        Some(world.to_affine())
    }

    /// [`Scene::drawn_bone`] for this moment.
    pub fn bone_matrix(&mut self, node: NodeId, bone: usize) -> Option<DAffine3> {
        let (scene, ago) = (self.scene, self.ago());
        scene.local(node)?;
        scene.pose_bone(node, bone, ago, &mut |node| self.world_matrix(node))
    }

    /// The seconds from this moment to the end of the last step.
    fn ago(&self) -> f64 {
        let [before, last] = self.steps.times.unwrap_or_default();
        (1.0 - self.fraction) * (last - before)
    }

    /// [`Scene::export_skins`] for this moment. Bones that have no node show their clips at its time.
    pub fn export_skins(
        &mut self,
        nodes: &[NodeId],
        origin: impl Into<DVec3>,
        matrices: &mut Vec<[f32; 16]>,
    ) -> Result<(), Error> {
        self.export(nodes, true, origin.into(), matrices)
    }

    /// [`Scene::export_bones`] for this moment.
    pub fn export_bones(
        &mut self,
        nodes: &[NodeId],
        origin: impl Into<DVec3>,
        matrices: &mut Vec<[f32; 16]>,
    ) -> Result<(), Error> {
        self.export(nodes, false, origin.into(), matrices)
    }

    fn export(
        &mut self,
        nodes: &[NodeId],
        is_skinned: bool,
        origin: DVec3,
        matrices: &mut Vec<[f32; 16]>,
    ) -> Result<(), Error> {
        let scene = self.scene;
        for node in nodes {
            for &part in scene.bones(*node).iter().chain([node]) {
                self.world_matrix(part);
            }
        }
        let ago = self.ago();
        let world = |node| Some(self.steps.worlds[scene.hierarchy.posed(node)? as usize].0);
        scene.export_models(
            SkinJob {
                nodes,
                is_skinned,
                origin,
                ago,
            },
            &world,
            matrices,
        )
    }
}

impl Span {
    const NONE: Self = Self {
        node: NodeId::DANGLING,
        frame: None,
        parent: None,
        from: Pose::IDENTITY,
        to: Pose::IDENTITY,
        linear: None,
    };

    fn still(scene: &Scene, slot: Slot) -> Self {
        let hierarchy = &scene.hierarchy;
        if !(hierarchy.is_alive(slot) && hierarchy.has_pose(slot)) {
            return Self::NONE;
        }
        let ((pose, linear), frame) = (scene.drawn_pose(slot), hierarchy.parent_frame(slot));
        Self {
            node: hierarchy.id(slot),
            frame,
            parent: frame.map(|frame| hierarchy.id(frame.slot)),
            from: pose,
            to: pose,
            linear: linear.map(Box::new),
        }
    }

    fn is_linked_as_in(&self, hierarchy: &Hierarchy, slot: Slot) -> bool {
        let frame = hierarchy.parent_frame(slot);
        self.frame == frame && self.parent == frame.map(|frame| hierarchy.id(frame.slot))
    }

    /// A sprite that flips must not shrink to nothing on the way.
    fn start_at(&mut self, from: Pose) {
        self.from = from;
        if Mirror::of(from.scale) != Mirror::of(self.to.scale) {
            self.from.scale = self.to.scale;
        }
    }

    /// A move between steps carries the whole span along, and so is drawn at once.
    fn catch_up(&mut self, scene: &Scene, slot: Slot) {
        let (hierarchy, (pose, linear)) = (&scene.hierarchy, scene.drawn_pose(slot));
        let is_same = self.node == hierarchy.id(slot) && self.is_linked_as_in(hierarchy, slot);
        if is_same && self.to == pose && self.linear.as_deref() == linear.as_ref() {
            return;
        }
        let Self { from, to: was, .. } = std::mem::replace(self, Self::still(scene, slot));
        if is_same && from != was {
            let now = self.to;
            self.start_at(Pose {
                position: from.position + (now.position - was.position),
                rotation: (now.rotation * was.rotation.conjugate() * from.rotation).normalize(),
                scale: from.scale + (now.scale - was.scale),
            });
        }
    }

    /// Counted back from `to`, which so keeps its bits at the end of the way and at rest.
    fn at(&self, fraction: f64) -> Matrix {
        let (from, to, back) = (&self.from, &self.to, 1.0 - fraction);
        let is_turned = back > 0.0 && from.rotation != to.rotation;
        let pose = Pose {
            position: to.position + (from.position - to.position) * back,
            rotation: match is_turned {
                true => slerp(to.rotation, from.rotation, back),
                false => to.rotation,
            },
            scale: to.scale + (from.scale - to.scale) * back,
        };
        match &self.linear {
            Some(linear) if is_turned => {
                let turn = DMat3::from_quat(pose.rotation * to.rotation.conjugate());
                Matrix::from_parts(&(turn * **linear), pose.position)
            }
            Some(linear) => Matrix::from_parts(linear, pose.position),
            None => Matrix::from_pose(&pose),
        }
    }
}
