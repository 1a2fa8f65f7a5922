//! A model's own springs and node constraints, as VRM files have them.
//!
//! Bones are named by their indices in the model.
//!
//! ```
//! use towline::model::Bone;
//! use towline::model::secondary::{Chain, Joint, Secondary, Tail};
//! use towline::{Model, Pose};
//!
//! let bones = vec![Bone::new(Pose::IDENTITY), Bone::new(Pose::at(0.0, 1.0, 0.0)).with_parent(0)];
//! let aerial = Chain { joints: vec![Joint::new(0, Tail::Bone(1))], ..Chain::default() };
//! let secondary = Secondary::new(vec![aerial], Vec::new(), Vec::new());
//! let model = Model::new(bones, Vec::new())?.with_secondary(secondary)?;
//! assert_eq!(model.secondary().chains().len(), 1);
//! # Ok::<(), towline::ModelError>(())
//! ```

mod plan;

use std::sync::Arc;

use glam::DVec3;

use super::{Model, ModelError, check_amount, check_number};
use crate::Axis;
pub(crate) use plan::{Plan, Spot};

/// The most joints of all a model's chains together, and the most chains and constraints.
pub const MOST_JOINTS: usize = 4096;
/// The most colliders of a model, and the most that one chain or [`Spring`](crate::Spring) lists.
pub const MOST_COLLIDERS: usize = 1024;

/// The most levels by which a tail may lie below its joint.
const DEEPEST_TAIL: usize = 64;

/// What moves a model's bones after its clips. Clones share the data.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Secondary(Arc<Parts>);

#[derive(Debug, Clone, Default, PartialEq)]
struct Parts {
    chains: Vec<Chain>,
    colliders: Vec<Collider>,
    constraints: Vec<Constraint>,
    refusal: Option<String>,
    plan: Plan,
}

/// Joints that meet the same colliders. They may branch, and come in any order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chain {
    /// No bone may be a joint twice, in this chain or another.
    pub joints: Vec<Joint>,
    /// Indices into the model's colliders, in the order in which they push.
    pub colliders: Vec<usize>,
    /// The bone whose motion is not felt.
    pub center: Option<usize>,
}

/// A bone that swings. Its numbers are those of a [`Spring`](crate::Spring).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Joint {
    /// The bone that turns.
    pub bone: usize,
    /// The point that lags.
    pub tail: Tail,
    /// How hard the tail is pulled to its input pose.
    pub stiffness: f64,
    /// The share of its speed that the tail loses in a tick, from 0 to 1.
    pub drag: f64,
    /// A direction of the world, times a power.
    pub gravity: DVec3,
    /// The radius of the tail.
    pub radius: f64,
}

impl Joint {
    /// A joint with the defaults of VRM 1.0: a stiffness of 1 and a drag of 0.5.
    pub fn new(bone: usize, tail: Tail) -> Self {
        Self {
            bone,
            tail,
            stiffness: 1.0,
            drag: 0.5,
            gravity: DVec3::ZERO,
            radius: 0.0,
        }
    }
}

/// Where a joint's bone ends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tail {
    /// At this bone, which is up to 64 levels below the joint.
    Bone(usize),
    /// At this point of the joint's own frame, as a leaf of VRM 0.x does.
    Point(DVec3),
}

/// A shape on a bone that pushes tails.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Collider {
    /// The bone that carries it.
    pub bone: usize,
    /// A sphere's centre, a capsule's first end or a point of a plane, in the bone's frame.
    pub offset: DVec3,
    /// What it is.
    pub shape: Shape,
}

/// The shape of a [`Collider`]. Points and normals are in the bone's frame. A radius takes the scale
/// of the model's node, and none from within the model.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f64,
        /// Keeps tails in instead of out.
        inside: bool,
    },
    /// All within a radius of a line.
    Capsule {
        /// The line's second end.
        tail: DVec3,
        /// Its radius.
        radius: f64,
        /// Keeps tails in instead of out.
        inside: bool,
    },
    /// A plane without edges.
    Plane {
        /// Points to the side on which tails stay. Any length but zero will do.
        normal: DVec3,
    },
}

/// Turns one bone by another. It starts from the bone's rest rotation, and comes before springs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Constraint {
    /// The bone that turns. It may have only one constraint.
    pub bone: usize,
    /// The bone that it goes by. Constraints may not form a loop.
    pub source: usize,
    /// What it takes from the source.
    pub kind: ConstraintKind,
    /// From 0 for the rest rotation to 1.
    pub weight: f64,
}

/// What a [`Constraint`] takes from its source.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ConstraintKind {
    /// The part of its turn from rest that is about this axis of the bone. The sign does not matter.
    Roll(Axis),
    /// Its place, to which this axis of the bone points.
    Aim(Axis),
    /// Its whole local turn from rest.
    Rotation,
}

impl Secondary {
    /// Gathers the parts, which [`Model::with_secondary`] checks.
    pub fn new(chains: Vec<Chain>, colliders: Vec<Collider>, constraints: Vec<Constraint>) -> Self {
        Self(Arc::new(Parts {
            chains,
            colliders,
            constraints,
            ..Parts::default()
        }))
    }

    /// Stands for springs that could not be read. The model works, and `cause` is the error once
    /// they are asked for.
    pub fn refused(cause: impl Into<String>) -> Self {
        Self(Arc::new(Parts {
            refusal: Some(cause.into()),
            ..Parts::default()
        }))
    }

    /// The chains of springs.
    pub fn chains(&self) -> &[Chain] {
        &self.0.chains
    }

    /// The colliders of all chains.
    pub fn colliders(&self) -> &[Collider] {
        &self.0.colliders
    }

    /// The node constraints.
    pub fn constraints(&self) -> &[Constraint] {
        &self.0.constraints
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.0.plan
    }

    /// Why the springs cannot play, if they were [refused](Self::refused).
    pub fn refusal(&self) -> Option<&str> {
        self.0.refusal.as_deref()
    }
}

impl Model {
    /// Gives the model springs and node constraints, which play where
    /// [`Scene::set_model_springs`](crate::Scene::set_model_springs) asks for them.
    ///
    /// # Errors
    ///
    /// An index names nothing, a number is out of range, a tail is not below its joint, a bone is
    /// listed twice, constraints form a loop, or a limit is passed.
    pub fn with_secondary(mut self, mut secondary: Secondary) -> Result<Self, ModelError> {
        secondary.0.check(&self)?;
        let plan = Plan::new(&secondary, &self);
        Arc::make_mut(&mut secondary.0).plan = plan;
        Arc::make_mut(&mut self.extras).secondary = secondary;
        Ok(self)
    }

    /// The model's own springs and node constraints. Most models have none.
    pub fn secondary(&self) -> &Secondary {
        &self.extras.secondary
    }
}

fn require(
    holds: bool,
    field: &'static str,
    expected: &'static str,
    value: f64,
) -> Result<(), ModelError> {
    match holds {
        true => Ok(()),
        false => Err(ModelError::BadNumber {
            field,
            expected,
            value,
        }),
    }
}

fn check_share(field: &'static str, value: f64) -> Result<(), ModelError> {
    require((0.0..=1.0).contains(&value), field, "from 0 to 1", value)
}

fn check_vector(field: &'static str, vector: DVec3) -> Result<(), ModelError> {
    (0..3).try_for_each(|axis| check_number(field, vector[axis]))
}

impl Model {
    /// Checks that a bone exists, and names it in what `check` finds wrong.
    fn check_on(
        &self,
        field: &'static str,
        index: usize,
        check: &mut dyn FnMut() -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        self.check_bone(field, index)?;
        check().map_err(|cause| self.bad_bone(index, &cause.to_string()))
    }

    fn check_bone(&self, field: &'static str, index: usize) -> Result<(), ModelError> {
        let exists = index < self.bones().len();
        require(exists, field, "a node of the model", index as f64)
    }

    fn bad_bone(&self, index: usize, cause: &str) -> ModelError {
        ModelError::BadBone {
            index,
            name: self.bones()[index].name().unwrap_or_default().to_owned(),
            cause: cause.to_owned(),
        }
    }
}

impl Parts {
    fn check(&self, model: &Model) -> Result<(), ModelError> {
        let joints = self.chains.iter().map(|chain| chain.joints.len()).sum();
        for (field, count) in [
            ("the number of spring joints", joints),
            ("the number of springs", self.chains.len()),
            ("the number of node constraints", self.constraints.len()),
        ] {
            require(count <= MOST_JOINTS, field, "at most 4096", count as f64)?;
        }
        let lists = self.chains.iter().map(|chain| chain.colliders.len());
        let count = lists.fold(self.colliders.len(), usize::max);
        let field = "the number of spring colliders";
        require(count <= MOST_COLLIDERS, field, "at most 1024", count as f64)?;

        for collider in &self.colliders {
            model.check_on("a collider's node", collider.bone, &mut || collider.check())?;
        }
        let mut is_joint = vec![false; model.bones().len()];
        for chain in &self.chains {
            for &index in &chain.colliders {
                let (exists, field) = (index < self.colliders.len(), "a spring's collider");
                require(exists, field, "one of the model's", index as f64)?;
            }
            (chain.center).map_or(Ok(()), |bone| model.check_bone("a spring's center", bone))?;
            for joint in &chain.joints {
                model.check_on("a spring's joint", joint.bone, &mut || joint.check(model))?;
                if std::mem::replace(&mut is_joint[joint.bone], true) {
                    return Err(model.bad_bone(joint.bone, "it is a spring's joint twice"));
                }
            }
        }
        let mut sources = vec![None; model.bones().len()];
        for constraint in &self.constraints {
            model.check_on("a constraint's node", constraint.bone, &mut || {
                model.check_bone("its constraint's source", constraint.source)?;
                check_share("its constraint's weight", constraint.weight)
            })?;
            if sources[constraint.bone]
                .replace(constraint.source)
                .is_some()
            {
                return Err(model.bad_bone(constraint.bone, "it has two constraints"));
            }
        }
        for &Constraint { bone, .. } in &self.constraints {
            let line = std::iter::successors(sources[bone], |&source| sources[source]);
            if line.take(self.constraints.len()).any(|next| next == bone) {
                return Err(model.bad_bone(bone, "its constraint's sources lead back to it"));
            }
        }
        Ok(())
    }
}

impl Joint {
    fn check(&self, model: &Model) -> Result<(), ModelError> {
        check_amount("its spring's stiffness", self.stiffness)?;
        check_share("its spring's drag", self.drag)?;
        check_vector("its spring's gravity", self.gravity)?;
        check_amount("its spring's radius", self.radius)?;
        let field = "its spring's tail";
        match self.tail {
            Tail::Point(point) => check_vector(field, point),
            Tail::Bone(tail) => {
                let parent = |&bone: &usize| model.bones().get(bone)?.parent();
                let mut above = std::iter::successors(parent(&tail), parent).take(DEEPEST_TAIL);
                let is_below = above.any(|bone| bone == self.bone);
                require(
                    is_below,
                    field,
                    "a node up to 64 levels below it",
                    tail as f64,
                )
            }
        }
    }
}

impl Collider {
    fn check(&self) -> Result<(), ModelError> {
        check_vector("its collider's offset", self.offset)?;
        match self.shape {
            Shape::Sphere { radius, .. } => check_amount("its collider's radius", radius),
            Shape::Capsule { tail, radius, .. } => {
                check_vector("its collider's tail", tail)?;
                check_amount("its collider's radius", radius)
            }
            Shape::Plane { normal } => {
                check_vector("its collider's normal", normal)?;
                let (length, field) = (normal.length(), "the length of its collider's normal");
                require(length > 0.0, field, "above 0", length)
            }
        }
    }
}
