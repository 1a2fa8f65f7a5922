//! Constraints, aims and reaches.

use std::sync::Arc;

use hecs::Entity;
use towline::glam::DVec3;
use towline::{Axes, Spot, Target};

use crate::settings::{Outcome, Place, Setting, forward};

/// What a rig, a boom or a tow goes for. An `Entity` converts to its origin, and a point to that place in the world.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Goal {
    entity: Option<Entity>,
    socket: Option<Arc<str>>,
    offset: DVec3,
    spot: Option<Spot>,
}

impl Goal {
    /// The point `offset` in an entity's frame.
    pub fn on(entity: Entity, offset: impl Into<DVec3>) -> Self {
        Self {
            entity: Some(entity),
            ..offset.into().into()
        }
    }

    /// The point `offset` in the frame of the entity's bone or descendant of this name.
    pub fn socket(entity: Entity, name: &str, offset: impl Into<DVec3>) -> Self {
        Self {
            socket: Some(name.into()),
            ..Self::on(entity, offset)
        }
    }

    /// A spot on an entity's [`Surface`](crate::Surface).
    pub fn spot(entity: Entity, spot: Spot) -> Self {
        Self {
            spot: Some(spot),
            ..entity.into()
        }
    }

    pub(crate) fn map_entities(&mut self, map: &dyn Fn(Entity) -> Entity) {
        self.entity = self.entity.map(map);
    }

    pub(crate) fn resolve(&self, at: &mut Place) -> Target {
        let Some(node) = self.entity.map(|entity| at.towline.track(at.world, entity)) else {
            return Target::point(self.offset);
        };
        let target = self
            .socket
            .as_ref()
            .map_or(Target::node(node), |name| Target::socket(node, name));
        self.spot
            .into_iter()
            .fold(target.offset(self.offset), Target::spot)
    }
}

impl From<DVec3> for Goal {
    fn from(offset: DVec3) -> Self {
        Self {
            entity: None,
            socket: None,
            offset,
            spot: None,
        }
    }
}

impl From<[f64; 3]> for Goal {
    fn from(point: [f64; 3]) -> Self {
        DVec3::from(point).into()
    }
}

impl From<Entity> for Goal {
    fn from(entity: Entity) -> Self {
        Self::on(entity, DVec3::ZERO)
    }
}

/// Mixes the mean of other entities' world poses into this one's: a [`towline::Constraint`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Constraint {
    /// Each with its weight.
    pub sources: Vec<(Goal, f64)>,
    options: towline::Constraint,
}

impl Constraint {
    /// Takes the position and the rotation of one source.
    pub fn new(source: impl Into<Goal>) -> Self {
        Self::between([(source, 1.0)])
    }

    /// Takes them from several, each with a weight.
    pub fn between(sources: impl IntoIterator<Item = (impl Into<Goal>, f64)>) -> Self {
        Self {
            sources: sources
                .into_iter()
                .map(|(source, weight)| (source.into(), weight))
                .collect(),
            options: towline::Constraint::new(DVec3::ZERO),
        }
    }

    forward! { Constraint:
        bone(name: &str),
        position(on: bool),
        position_axes(axes: [bool; 3]),
        rotation(on: bool),
        scale(on: bool),
        weight(weight: f64),
    }

    fn goals(&mut self) -> impl Iterator<Item = &mut Goal> {
        self.sources.iter_mut().map(|(source, _)| source)
    }

    fn resolve(self, at: &mut Place) -> towline::Constraint {
        self.options.retarget(
            self.sources
                .iter()
                .map(|(source, weight)| (source.resolve(at), *weight)),
        )
    }
}

/// Turns the entity's nose to a target, within limits: a [`towline::Aim`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Aim {
    /// What it aims at.
    pub target: Goal,
    options: towline::Aim,
}

impl Aim {
    /// Aims at once, and with no limits.
    pub fn new(target: impl Into<Goal>) -> Self {
        Self {
            target: target.into(),
            options: towline::Aim::new(DVec3::ZERO),
        }
    }

    forward! { Aim:
        bone(name: &str),
        yaw(least: f64, most: f64),
        pitch(least: f64, most: f64),
        weight(weight: f64),
        half_life(seconds: f64),
        max_turn_rate(rate: f64),
        muzzle(point: impl Into<DVec3>),
        axes(axes: Axes),
    }

    fn goals(&mut self) -> impl Iterator<Item = &mut Goal> {
        std::iter::once(&mut self.target)
    }

    fn resolve(self, at: &mut Place) -> towline::Aim {
        self.options.retarget(self.target.resolve(at))
    }
}

/// Turns the entity's ancestors so that it lands on a target: a [`towline::Reach`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Reach {
    /// Where it is to land.
    pub target: Goal,
    /// What the chain bends toward.
    pub pole: Option<Goal>,
    options: towline::Reach,
}

impl Reach {
    /// Reaches with two bones.
    pub fn new(target: impl Into<Goal>) -> Self {
        Self {
            target: target.into(),
            pole: None,
            options: towline::Reach::new(DVec3::ZERO),
        }
    }

    /// Sets [`pole`](field@Self::pole).
    #[must_use]
    pub fn pole(self, pole: impl Into<Goal>) -> Self {
        Self {
            pole: Some(pole.into()),
            ..self
        }
    }

    forward! { Reach:
        bone(name: &str),
        bones(count: usize),
        weight(weight: f64),
        soften(share: f64),
        match_rotation(on: bool),
    }

    fn goals(&mut self) -> impl Iterator<Item = &mut Goal> {
        std::iter::once(&mut self.target).chain(&mut self.pole)
    }

    fn resolve(self, at: &mut Place) -> towline::Reach {
        let reach = self.options.retarget(self.target.resolve(at));
        self.pole
            .map(|pole| pole.resolve(at))
            .into_iter()
            .fold(reach, towline::Reach::pole)
    }
}

macro_rules! lists {
    ($($list:ident of $rig:ident => $setter:ident),*) => {$(
        #[doc = concat!("Several [`", stringify!($rig), "`]s on one entity, such as one for each of its bones. They come after a single one.")]
        #[derive(Clone, Debug, Default, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $list(pub Vec<$rig>);

        impl Setting for $list {
            fn map_entities(&mut self, map: &dyn Fn(Entity) -> Entity) {
                self.0.iter_mut().for_each(|rig| rig.map_entities(map));
            }

            fn apply(_: Option<Self>, mut at: Place) -> Outcome {
                let held = at.world.query_one_mut::<(Option<&$rig>, Option<&Self>)>(at.entity);
                let (one, more) = held.unwrap_or_default();
                let rigs = Vec::from_iter(one.into_iter().chain(more.into_iter().flat_map(|more| &more.0)).cloned());
                let rigs = Vec::from_iter(rigs.into_iter().map(|rig| rig.resolve(&mut at)));
                at.towline.scene.$setter(at.node, rigs)
            }
        }

        impl Setting for $rig {
            fn map_entities(&mut self, map: &dyn Fn(Entity) -> Entity) {
                self.goals().for_each(|goal| goal.map_entities(map));
            }

            fn apply(_: Option<Self>, at: Place) -> Outcome {
                $list::apply(None, at)
            }
        }
    )*};
}

lists!(Constraints of Constraint => set_constraints, Aims of Aim => set_aims, Reaches of Reach => set_reaches);
