//! The components of scene files. Each is one file in `components/`, with its fields and how it is
//! installed.

pub(crate) mod aim;
pub(crate) mod axes;
pub(crate) mod boom;
pub(crate) mod collider;
pub(crate) mod constraint;
pub(crate) mod feet;
pub(crate) mod follow;
pub(crate) mod freighter_car;
pub(crate) mod freighter_head;
pub(crate) mod model;
pub(crate) mod on;
pub(crate) mod on_rail;
pub(crate) mod owner;
pub(crate) mod parent;
pub(crate) mod paths;
pub(crate) mod rail;
pub(crate) mod reach;
pub(crate) mod remote;
pub(crate) mod renderable;
pub(crate) mod spring;
pub(crate) mod surface;
mod table;
pub(crate) mod tow;
pub(crate) mod transform;
pub(crate) mod velocity;
pub(crate) mod waypoint;

use towline::{NodeId, Scene, Tree};

use crate::format::{Absent, Field, Kind, Record, Shape};
use crate::stage::Director;

macro_rules! list {
    ($($name:ident,)*) => {
        static ALL: &[Component] = &[$($name::COMPONENT),*];

        pub(crate) static COMPONENTS: Shape = Shape::new("Components", &[$($name::COMPONENT.field),*]);
    };
}

list![
    aim,
    axes,
    boom,
    collider,
    constraint,
    feet,
    follow,
    freighter_car,
    freighter_head,
    model,
    on,
    on_rail,
    owner,
    parent,
    paths,
    rail,
    reach,
    remote,
    renderable,
    spring,
    surface,
    tow,
    transform,
    velocity,
    waypoint,
];

/// Why a component is refused.
pub(crate) enum Refusal {
    /// The scene's error, which is worded with the component's name and the entities'.
    Scene(towline::Error),
    Worded(String),
}

impl From<towline::Error> for Refusal {
    fn from(error: towline::Error) -> Self {
        Self::Scene(error)
    }
}

impl From<String> for Refusal {
    fn from(cause: String) -> Self {
        Self::Worded(cause)
    }
}

type Outcome = Result<(), Refusal>;
type Install = fn(&mut Director, &mut Scene, Change) -> Outcome;

/// When a component is installed. Within a phase the order must not matter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Pose,
    Model,
    Parent,
    Owner,
    /// Nodes are on their rails before anything remembers where they were.
    Rail,
    /// Everything that needs the poses and links to be in place.
    Driver,
}

pub(crate) struct Component {
    field: Field,
    phase: Phase,
    /// Whether its values live in the scene alone, where commands and drivers change them.
    is_live: bool,
    /// Whether its fields may hold targets, which are checked alike.
    has_targets: bool,
    /// Finds whatever would refuse `install`, before anything has changed.
    check: fn(&Director, &Scene, Change) -> Outcome,
    /// Loading, `spawn` and `set` call it when they name the component.
    install: Install,
    /// Whether a change that does not name the component calls `install` all the same.
    is_affected: fn(Change) -> bool,
    /// The tag without which it is not installed, and what follows from that.
    tag: Option<(&'static str, &'static str)>,
    /// On loading: a complaint about a link that is allowed, but does nothing as the file stands.
    loose_end: fn(&Record, Lacks) -> Option<String>,
}

/// Whether the file has an entity of this name that never has a component of that name.
type Lacks<'a> = &'a dyn Fn(&str, &str) -> bool;

impl Component {
    /// A component that is an object of this shape.
    const fn new(shape: &'static Shape, doc: &'static str, install: Install) -> Self {
        Self {
            field: Field::new(shape.name, Kind::Object(shape), Absent::Optional, doc),
            phase: Phase::Driver,
            is_live: false,
            has_targets: false,
            check: |_, _, _| Ok(()),
            install,
            is_affected: |_| false,
            tag: None,
            loose_end: |_, _| None,
        }
    }

    /// A driver that goes for targets. These are all [`newer`](Self::newer).
    const fn with_targets(shape: &'static Shape, doc: &'static str, install: Install) -> Self {
        Self {
            has_targets: true,
            ..Self::new(shape, doc, install).newer()
        }
    }

    const fn or(mut self, alias: &'static str) -> Self {
        self.field = self.field.or(alias);
        self
    }

    /// For a component whose name an older file may use for another system's data.
    const fn newer(mut self) -> Self {
        self.field.is_newer = true;
        self
    }

    /// For a component that is a list or a map of its shape.
    const fn held_as(mut self, name: &'static str, kind: Kind) -> Self {
        (self.field.name, self.field.kind) = (name, kind);
        self
    }
}

pub(crate) fn is_live(name: &str) -> bool {
    ALL.iter()
        .any(|component| component.is_live && component.field.name == name)
}

/// Components on their way to one entity.
#[derive(Clone, Copy)]
pub(crate) struct Change<'a> {
    /// The entity's place in the roster.
    pub(crate) member: usize,
    pub(crate) node: NodeId,
    /// The fields that change.
    pub(crate) patch: &'a Record,
    /// Every field, with the patch merged in.
    pub(crate) merged: &'a Record,
    /// While a `spawn` is checked: the record that holds the tags, which its node does not have yet.
    pub(crate) new_tags: Option<&'a Record>,
    /// The component in hand, with the patch merged in. `None` if the patch removes it or leaves it out.
    own: Option<&'a Record>,
    /// A bit for each of `ALL` that the patch names or affects.
    involved: u32,
}

const _: () = assert!(COMPONENTS.fields.len() <= 32);

impl<'a> Change<'a> {
    pub(crate) fn new(member: usize, node: NodeId, patch: &'a Record, merged: &'a Record) -> Self {
        let mut change = Self {
            member,
            node,
            patch,
            merged,
            new_tags: None,
            own: None,
            involved: 0,
        };
        for (place, component) in ALL.iter().enumerate() {
            let is_involved = patch.names(component.field.name) || (component.is_affected)(change);
            change.involved |= u32::from(is_involved) << place;
        }
        change
    }

    fn components(&self) -> impl Iterator<Item = &'static Component> + use<> {
        let mut left = self.involved;
        std::iter::from_fn(move || {
            let next = ALL.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(next)
        })
    }

    /// The change as one component gets it.
    fn for_component(self, name: &str) -> Self {
        let own = self.merged.record(name).filter(|_| self.patch.names(name));
        Self { own, ..self }
    }

    /// A new entity has nothing to merge with, so its patch is all there is.
    fn is_new_entity(&self) -> bool {
        std::ptr::eq(self.patch, self.merged)
    }
}

/// Refuses a list that is too long, and a target that a `set` has left without its entity.
fn check_targets(change: Change, component: &str) -> Result<(), String> {
    /// The library's limit on the rigs of one kind on a node.
    const MOST_RIGS: usize = 255;
    let count = change.merged.several(component).count();
    if count > MOST_RIGS {
        return Err(format!(
            "{component}: there are {count}, and the limit is {MOST_RIGS}"
        ));
    }
    for record in change.merged.several(component) {
        for field in record.known_names() {
            if let Some(missing) = record.record(field).and_then(Record::missing) {
                return Err(format!(
                    "{component}.{field} is new, so it needs \"{missing}\""
                ));
            }
        }
    }
    Ok(())
}

impl Director {
    pub(crate) fn check_components(&self, scene: &Scene, change: Change) -> Result<(), String> {
        for name in change.patch.known_names().filter(|&name| name != "Parent") {
            if let Some(field) = change.merged.record(name).and_then(Record::missing) {
                return Err(format!("{name} is new, so it needs \"{field}\""));
            }
        }
        // A new entity needs room for its node even without a model.
        model::check_room(scene, usize::from(change.is_new_entity()))?;
        for component in change.components() {
            let name = component.field.name;
            if component.has_targets {
                check_targets(change, name)?;
            }
            let outcome = (component.check)(self, scene, change.for_component(name));
            self.worded(name, outcome)?;
        }
        Ok(())
    }

    pub(crate) fn install(
        &mut self,
        phase: Phase,
        scene: &mut Scene,
        change: Change,
    ) -> Result<(), String> {
        for component in change
            .components()
            .filter(|component| component.phase == phase)
        {
            let name = component.field.name;
            let change = change.for_component(name);
            let lacks = |&(tag, _): &(&str, &str)| !scene.has_tag(change.node, tag);
            if let Some((tag, result)) = component.tag.filter(lacks) {
                if change.own.is_some() {
                    let complaint = format!("has a {name} but not the tag \"{tag}\", so {result}");
                    self.warn_of(change.member, &complaint);
                }
                continue;
            }
            let outcome = (component.install)(self, scene, change);
            self.worded(name, outcome)?;
        }
        Ok(())
    }

    fn worded(&self, component: &str, outcome: Outcome) -> Result<(), String> {
        outcome.or_else(|refusal| match refusal {
            Refusal::Scene(error) => self.blame(component, Err(error)),
            Refusal::Worded(cause) => Err(cause),
        })
    }

    /// `components_of` gives the components of each entity of the file, by its place in the roster.
    pub(crate) fn warn_of_loose_ends<'a>(
        &mut self,
        change: Change,
        components_of: impl Fn(usize) -> Option<&'a Record>,
    ) {
        for component in ALL {
            let lacks = |entity: &str, wanted: &str| {
                let components = self.roster.find(entity).and_then(&components_of);
                components.is_some_and(|components| components.get(wanted).is_none())
            };
            let record = change.patch.record(component.field.name);
            if let Some(complaint) = record.and_then(|own| (component.loose_end)(own, &lacks)) {
                self.warn_of(change.member, &complaint);
            }
        }
    }

    /// Refuses a link in `tree` that would close a cycle, or lead to a dead entity.
    fn check_link(
        &self,
        scene: &Scene,
        component: &str,
        [node, to]: [NodeId; 2],
        tree: Tree,
    ) -> Outcome {
        let above = || std::iter::once(to).chain(tree.ancestors(to));
        // A leaf needs no walk, so a timeline builds a deep chain in linear time.
        if to == node || (tree.child_count(node) > 0 && above().any(|above| above == node)) {
            let between = above().take_while(|&above| above != node);
            let members = std::iter::once(node).chain(between).collect();
            return Err(towline::Error::Cycle { members }.into());
        }
        if !scene.contains(to) {
            let to = self.roster.label(to);
            return Err(format!("{component}: {to} has been despawned").into());
        }
        Ok(())
    }
}

/// For a setter whose refusal depends on the value alone: the library judges, on a spare node.
fn try_out(set: impl FnOnce(&mut Scene, NodeId) -> Result<(), towline::Error>) -> Outcome {
    let mut trial = Scene::new();
    let node = trial.spawn_empty()?;
    Ok(set(&mut trial, node)?)
}
