//! One-off changes, which take effect at once.

use hecs::{Entity, World};
use towline::glam::DVec3;
use towline::{Attach, Error, Keep, NodeId, Path, Scene, Target, Tween};

use crate::links::inherit_of;
use crate::{Action, LocalPose, Towline};

/// Each of these reads only the entities it names and what they ride, so it costs by their depth
/// and by what it moves. Errors are those of the [`Scene`] method of the same name, and a refusal
/// changes nothing. A dead entity is [`Error::NoSuchNode`]. [`describe`](Self::describe) puts one in words.
#[allow(clippy::missing_errors_doc)]
impl Towline {
    /// Gives an entity any of the core's commands.
    pub fn act(&mut self, world: &mut World, entity: Entity, action: Action) -> Result<(), Error> {
        let entity = action.subject().unwrap_or(entity);
        if let Some(how) = action.link() {
            return self.attach_with(world, entity, action.other(), |_| how.clone());
        }
        let entities = [entity, action.other().unwrap_or(entity)];
        self.call(world, entities, |scene, [node, other]| {
            let action = action.map(|named| if named == entity { node } else { other });
            action.run(scene, node)
        })
    }

    /// Makes `child` ride `parent`, keeping what `keep` says, and cancels its path.
    pub fn attach(
        &mut self,
        world: &mut World,
        child: Entity,
        parent: Entity,
        keep: Keep,
    ) -> Result<(), Error> {
        self.attach_with(world, child, parent, |how| how.keep(keep))
    }

    /// Makes `child` ride `model`'s bone or descendant of this name, and waits if there is none yet.
    ///
    /// The socket may be any entity, so this call scans the world as a step does.
    pub fn attach_to_socket(
        &mut self,
        world: &mut World,
        child: Entity,
        model: Entity,
        name: &str,
        keep: Keep,
    ) -> Result<(), Error> {
        self.attach_with(world, child, model, |how| how.socket(name).keep(keep))
    }

    /// Attaches to `parent`, or with `None` detaches, with the options that `how` adds: a grip,
    /// momentum, or channels in place of those of the entity's [`Inherit`](crate::Inherit). That component and its
    /// [`Velocity`](crate::Velocity) are brought up to date.
    pub fn attach_with(
        &mut self,
        world: &mut World,
        child: Entity,
        parent: impl Into<Option<Entity>>,
        how: impl FnOnce(Attach) -> Attach,
    ) -> Result<(), Error> {
        let (parent, how) = (parent.into(), how(Attach::to(None)));
        let inherit = how.given_inherit().unwrap_or(inherit_of(world, child));
        if how.socket_name().is_some() {
            self.read_all(world);
        }
        let entities = [child, parent.unwrap_or(child)];
        let node = self.call_on_self(world, entities, |own, [node, above]| {
            let how = how.inherit(inherit).retarget(parent.map(|_| above));
            own.roster.attach(&mut own.scene, node, &how).map(|()| node)
        })?;
        // A grip may have given it its first pose.
        if let Some(pose) = self.scene.local(node)
            && !world.satisfies::<&LocalPose>(child)
        {
            _ = world.insert_one(child, LocalPose::new(pose));
            self.read_pose(world, child, node);
        }
        Ok(())
    }

    /// Makes `child` a root, keeping what `keep` says.
    pub fn detach(&mut self, world: &mut World, child: Entity, keep: Keep) -> Result<(), Error> {
        self.call(world, [child], |scene, [child]| scene.detach(child, keep))
    }

    /// Jumps to a world position. Damped followers jump too, and cars when they get there.
    pub fn teleport(
        &mut self,
        world: &mut World,
        entity: Entity,
        position: impl Into<DVec3>,
    ) -> Result<(), Error> {
        self.call(world, [entity], |scene, [node]| {
            scene.teleport(node, position)
        })
    }

    /// [`teleport`](Self::teleport) that sets the world rotation too.
    pub fn teleport_turned(
        &mut self,
        world: &mut World,
        entity: Entity,
        position: impl Into<DVec3>,
        rotation: impl Into<towline::glam::DQuat>,
    ) -> Result<(), Error> {
        self.call(world, [entity], |scene, [node]| {
            scene.teleport_turned(node, position, rotation)
        })
    }

    /// Starts a spin, move, turn or scaling of the local pose.
    pub fn tween(&mut self, world: &mut World, entity: Entity, tween: Tween) -> Result<(), Error> {
        self.call(world, [entity], |scene, [node]| scene.tween(node, tween))
    }

    /// An entity as a live waypoint of a [`Path`]. [`Target::offset`] and [`Target::spot`] refine it.
    pub fn target(&mut self, world: &mut World, entity: Entity) -> Target {
        self.call(world, [entity], |_, [node]| Target::node(node))
    }

    /// Stores `path` under `name`, for [`Action::activate_path`] to start, or with `None` forgets it.
    pub fn set_path(
        &mut self,
        world: &mut World,
        entity: Entity,
        name: &str,
        path: impl Into<Option<Path>>,
    ) -> Result<(), Error> {
        self.call(world, [entity], |scene, [node]| {
            scene.set_path(node, name, path)
        })
    }

    /// Stores `path` under `name` and starts it, in place of any other. `PathComplete` says when
    /// the entity arrives.
    pub fn start_path(
        &mut self,
        world: &mut World,
        entity: Entity,
        name: &str,
        path: Path,
    ) -> Result<(), Error> {
        self.call(world, [entity], |scene, [node]| {
            scene.set_path(node, name, path)?;
            scene.activate_path(node, name)
        })
    }

    /// Stops the entity's path, and leaves it where it is.
    pub fn stop_path(&mut self, world: &mut World, entity: Entity) -> Result<(), Error> {
        self.call(world, [entity], |scene, [node]| scene.deactivate_path(node))
    }

    /// Calls `edit` with the scene and the nodes of `entities`, for whatever else the core offers:
    /// drivers of your own, samples from your own animation, tags.
    ///
    /// Poses, links and despawns that result reach the world. The closure must not replace the scene,
    /// restore it (see [`restore`](Self::restore)), or take its events or changes.
    pub fn edit_scene<R, const N: usize>(
        &mut self,
        world: &mut World,
        entities: [Entity; N],
        edit: impl FnOnce(&mut Scene, [NodeId; N]) -> R,
    ) -> R {
        self.call_on_self(world, entities, |own, nodes| {
            own.roster.lend(nodes);
            edit(&mut own.scene, nodes)
        })
    }

    pub(crate) fn call<R, const N: usize>(
        &mut self,
        world: &mut World,
        entities: [Entity; N],
        call: impl FnOnce(&mut Scene, [NodeId; N]) -> R,
    ) -> R {
        self.call_on_self(world, entities, |own, nodes| call(&mut own.scene, nodes))
    }

    fn call_on_self<R, const N: usize>(
        &mut self,
        world: &mut World,
        entities: [Entity; N],
        call: impl FnOnce(&mut Self, [NodeId; N]) -> R,
    ) -> R {
        self.read_some(world, &entities);
        let nodes = entities.map(|entity| self.track(world, entity));
        for node in nodes {
            self.roster.mark_driven(node);
            self.roster.relink(node);
        }
        let result = call(self, nodes);
        self.write(world);
        for entity in entities {
            self.write_layers(world, entity);
        }
        result
    }
}
