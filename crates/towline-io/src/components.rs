//! The components of scene files. Each is one file in `components/`, with its fields and how it is
//! installed.

pub(crate) mod aim;
pub(crate) mod axes;
pub(crate) mod boom;
pub(crate) mod collider;
pub(crate) mod constraint;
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
pub(crate) mod renderable;
pub(crate) mod surface;
mod table;
pub(crate) mod tow;
pub(crate) mod transform;
pub(crate) mod velocity;
pub(crate) mod waypoint;

use towline::{NodeId, Scene};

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
    renderable,
    surface,
    tow,
    transform,
    velocity,
    waypoint,
];

/// The error is the cause of a refusal.
pub(crate) type Outcome = Result<(), String>;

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
    /// Finds whatever would refuse a `set` or `spawn`, before anything has changed.
    check: fn(&Director, &Scene, Change) -> Outcome,
    /// Loading, `spawn` and `set` all come through here, also when they do not name it.
    install: fn(&mut Director, &mut Scene, Change) -> Outcome,
    /// On loading: a complaint about a link that is allowed, but does nothing as the file stands.
    loose_end: LooseEnd,
}

/// It gets the component, and the components of every entity of the file by its place in the roster.
type LooseEnd =
    for<'a> fn(&Director, &Scene, &Record, &dyn Fn(usize) -> Option<&'a Record>) -> Option<String>;

impl Component {
    /// One that is an object of this shape.
    const fn new(
        shape: &'static Shape,
        doc: &'static str,
        install: fn(&mut Director, &mut Scene, Change) -> Outcome,
    ) -> Self {
        Self {
            field: Field::new(shape.name, Kind::Object(shape), Absent::Optional, doc),
            phase: Phase::Driver,
            is_live: false,
            has_targets: false,
            check: |_, _, _| Ok(()),
            install,
            loose_end: |_, _, _, _| None,
        }
    }

    /// One of the drivers that go for targets, which are all [`newer`](Self::newer).
    const fn with_targets(
        shape: &'static Shape,
        doc: &'static str,
        install: fn(&mut Director, &mut Scene, Change) -> Outcome,
    ) -> Self {
        Self {
            has_targets: true,
            ..Self::new(shape, doc, install).newer()
        }
    }

    const fn or(mut self, alias: &'static str) -> Self {
        self.field = self.field.or(alias);
        self
    }

    /// For one whose name an older file may use for another system's data.
    const fn newer(mut self) -> Self {
        self.field.is_newer = true;
        self
    }

    /// For one that is a list or a map of its shape.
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
}

impl<'a> Change<'a> {
    /// A new entity has nothing to merge with, so its patch is all there is.
    fn is_new_entity(&self) -> bool {
        std::ptr::eq(self.patch, self.merged)
    }

    /// `None` if the component stays as it is, and `Some(None)` if it is removed.
    fn touched(&self, component: &str) -> Option<Option<&'a Record>> {
        self.patch
            .names(component)
            .then(|| self.merged.record(component))
    }
}

/// Refuses a list that is too long, and a target that a `set` has left without its entity.
fn check_targets(change: Change, component: &str) -> Outcome {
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
    pub(crate) fn check_components(&self, scene: &Scene, change: Change) -> Outcome {
        for name in change.patch.known_names().filter(|&name| name != "Parent") {
            if let Some(field) = change.merged.record(name).and_then(Record::missing) {
                return Err(format!("{name} is new, so it needs \"{field}\""));
            }
        }
        for component in ALL {
            if component.has_targets {
                check_targets(change, component.field.name)?;
            }
            (component.check)(self, scene, change)?;
        }
        Ok(())
    }

    pub(crate) fn install(&mut self, phase: Phase, scene: &mut Scene, change: Change) -> Outcome {
        let mut due = ALL.iter().filter(|component| component.phase == phase);
        due.try_for_each(|component| (component.install)(self, scene, change))
    }

    pub(crate) fn warn_of_loose_ends<'a>(
        &mut self,
        scene: &Scene,
        change: Change,
        components_of: &dyn Fn(usize) -> Option<&'a Record>,
    ) {
        for component in ALL {
            for record in change.patch.several(component.field.name) {
                if let Some(complaint) = (component.loose_end)(self, scene, record, components_of) {
                    self.warn_of(change.member, &complaint);
                }
            }
        }
    }

    /// Like [`Change::touched`], for a component that acts only with its tag.
    fn if_tagged<'a>(
        &mut self,
        scene: &Scene,
        change: Change<'a>,
        component: &str,
        tag: &str,
        result: &str,
    ) -> Option<Option<&'a Record>> {
        let touched = change.touched(component)?;
        if scene.has_tag(change.node, tag) {
            return Some(touched);
        }
        if touched.is_some() {
            self.warn_of(
                change.member,
                &format!("has a {component} but not the tag \"{tag}\", so {result}"),
            );
        }
        None
    }

    /// For a setter whose refusal depends on the value alone: the library judges, on a spare node.
    fn try_out(
        &self,
        component: &str,
        set: impl FnOnce(&mut Scene, NodeId) -> Result<(), towline::Error>,
    ) -> Outcome {
        let mut trial = Scene::new();
        self.blame(
            component,
            trial.spawn_empty().and_then(|node| set(&mut trial, node)),
        )
    }
}
