//! Asking what moves a node.

use super::Scene;
use crate::drivers::custom::Customs;
use crate::drivers::helm::Helms;
use crate::drivers::rigs::{Aim, Constraint, Reach, Rigging, Spring};
use crate::drivers::{Drivers, Listed};
use crate::runner::{Job, Jobs};
use crate::store::Sort;
use crate::{Explanation, Idle, Mover, NodeId, TweenMotion};

/// # Asking why
impl Scene {
    /// What moves the node, in order: each driver with its targets, and why it is idle if it is.
    /// `None` for a dead node. It looks through all rigs and custom drivers, so it is for debugging.
    ///
    /// ```
    /// # use towline::{Aim, Pose, Scene};
    /// let mut scene = Scene::new();
    /// let (turret, drone) = (scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::at(9.0, 0.0, 0.0))?);
    /// scene.set_aims(turret, [Aim::new(drone).yaw(-1.0, 1.0)])?;
    /// scene.step(0.1)?;
    /// let aim = scene.explain(turret).expect("it lives").movers[0].aim.expect("it aims");
    /// assert!(aim.yaw == 1.0 && aim.is_limited && !aim.is_on_target());
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn explain(&self, node: NodeId) -> Option<Explanation> {
        let slot = self.hierarchy.slot(node)?;
        let mut movers = Vec::from_iter(self.explain_parent(node));
        let first_driver = movers.len();
        self.explain_advance(node, &mut movers);

        let (drivers, mut at_work) = (self.drivers(), Vec::new());
        drivers.on(slot, |job| at_work.push(job));
        let mut jobs = drivers.all_jobs_on(slot);
        jobs.retain(|job| job.driver < Rigging::<Constraint>::RANK);
        for &writer in self
            .state_of::<Customs>()
            .holders()
            .iter()
            .filter(|&&other| other != node)
        {
            drivers.on(writer.index(), |job| {
                drivers.writes(job, |written| {
                    jobs.extend(
                        Some(job).filter(|_| written == node && job.driver == Customs::RANK),
                    )
                })
            });
        }
        jobs.order_by_key(|job| job.rank());
        for job in jobs {
            let mut mover = self.explain_job(job);
            mover.holder = (job.slot != slot).then(|| self.id(job.slot));
            if job.slot == slot && !at_work.contains(&job) {
                mover.idle = Some(Idle::Overruled("car"));
            }
            movers.push(mover);
        }
        self.note_overruled(node, &mut movers[first_driver..]);

        self.state_of::<Rigging<Constraint>>()
            .explain(node, self, &mut movers);
        self.explain_feet(node, &mut movers);
        self.state_of::<Rigging<Reach>>()
            .explain(node, self, &mut movers);
        self.state_of::<Rigging<Aim>>()
            .explain(node, self, &mut movers);
        self.state_of::<Rigging<Spring>>()
            .explain(node, self, &mut movers);
        self.explain_model_springs(node, &mut movers);
        Some(Explanation { node, movers })
    }

    /// Why a driver cannot go by this node.
    pub(crate) fn unusable(&self, target: NodeId) -> Option<Idle> {
        match (self.contains(target), self.local(target)) {
            (false, _) => Some(Idle::TargetDead(target)),
            (true, None) => Some(Idle::NoPose(target)),
            (true, Some(_)) => None,
        }
    }

    fn explain_parent(&self, node: NodeId) -> Option<Mover> {
        let parent = self.parent(node)?;
        let awaited = self.awaited_socket(node).map(|name| Idle::NoSocket {
            model: parent,
            name: name.to_owned(),
        });
        let mut mover = Mover::new("parent", awaited.or(self.unusable(parent)));
        mover.targets.push(parent);
        Some(mover)
    }

    /// The drivers that move by time alone.
    fn explain_advance(&self, node: NodeId, movers: &mut Vec<Mover>) {
        let (no_pose, velocity) = (self.unusable(node), self.velocity(node));
        if let Some(helm) = self.helm(node) {
            let idle = velocity
                .is_none()
                .then_some(Idle::Lacks(node, "a velocity"));
            let mut mover = Mover::new("helm", idle.or(no_pose.clone()));
            let has_pose = |gate| self.unusable(gate).is_none();
            mover
                .targets
                .extend(self.state_of::<Helms>().next_gate(&helm, has_pose));
            movers.push(mover);
        }
        let mut add = |driver, name: Option<String>, holder, idle: Option<Idle>| {
            let mover = Mover::new(driver, idle.or(no_pose.clone()));
            movers.push(Mover {
                name,
                holder,
                ..mover
            });
        };
        if let Some(velocity) = velocity {
            add(
                "velocity",
                None,
                None,
                velocity.is_external().then_some(Idle::External),
            );
        }
        for (tween, _) in self.tweens(node) {
            let kind = match tween.motion {
                TweenMotion::Move(_) => "move",
                TweenMotion::Turn(_) => "turn",
                TweenMotion::Scale(_) => "scale",
                TweenMotion::Spin { .. } => "spin",
            };
            add(
                "tween",
                Some(kind.to_owned()),
                None,
                self.tweens_are_paused(node).then_some(Idle::Paused),
            );
        }
        // An entity's clips pose its bones, and a bone's are those of the model above it.
        let mut models = std::iter::once(node).chain(self.spatial().ancestors(node));
        let player = models.find(|&model| {
            model == node && self.model(node).is_some() || self.bones(model).contains(&node)
        });
        if let Some((player, model)) = player.and_then(|player| Some((player, self.model(player)?)))
        {
            let bone = self.bones(player).iter().position(|&bone| bone == node);
            for sample in self.clip_samples(player) {
                let tracks = model.clips()[sample.clip()].tracks();
                let moves = |bone| {
                    sample.mask().is_none_or(|mask| mask.contains(bone))
                        && tracks.iter().any(|track| track.bone() == bone)
                };
                let paused = self.clips_are_paused(player).then_some(Idle::Paused);
                let idle = paused.or((sample.weight() == 0.0).then_some(Idle::NoWeight));
                if bone.is_none_or(moves) {
                    add(
                        "clips",
                        Some(model.clip_label(sample.clip())),
                        bone.map(|_| player),
                        idle,
                    );
                }
            }
        }
    }

    fn explain_job(&self, job: Job) -> Mover {
        let (drivers, node) = (self.drivers(), self.id(job.slot));
        let driver = match Drivers::NAMES[usize::from(job.driver)] {
            "trail" => "car",
            name => name,
        };
        let mut mover = Mover::new(driver, self.unusable(node).filter(|_| driver != "custom"));
        drivers.names(node, |rank, name| {
            if rank == job.driver
                && mover.idle.is_none()
                && self.find_socket(name.model, name.name).is_none()
            {
                mover.idle = self.unusable(name.model).or(Some(Idle::NoSocket {
                    model: name.model,
                    name: name.name.to_owned(),
                }));
            }
        });
        drivers.reads(job, |target| {
            if !mover.targets.contains(&target) {
                mover.targets.push(target);
            }
        });
        let lacks = |node, what, has: bool| (!has).then_some(Idle::Lacks(node, what));
        let own_reason = match driver {
            "path" => self.path_is_paused(node).then_some(Idle::Paused),
            "car" => self
                .car(node)
                .and_then(|car| lacks(car.leader(), "a trail", self.trail(car.leader()).is_some())),
            "rail" => self
                .on_rail(node)
                .and_then(|on| lacks(on.rail, "a rail", self.rail(on.rail).is_some())),
            "remote" => lacks(node, "samples", self.samples(node).next().is_some()),
            _ => None,
        };
        // These go on with the targets that they have left.
        let needs_all = !matches!(driver, "custom" | "remote" | "blend");
        let missing = mover
            .targets
            .iter()
            .find_map(|&target| self.unusable(target));
        mover.idle = mover.idle.or(missing.filter(|_| needs_all)).or(own_reason);
        mover.targets.retain(|&target| target != NodeId::DANGLING);
        mover.name = match driver {
            "path" => self.active_path(node).map(str::to_owned),
            "custom" => self.state_of::<Customs>().name_of(job),
            _ => None,
        };
        mover
    }

    /// Marks those that a later driver leaves nothing to.
    fn note_overruled(&self, node: NodeId, movers: &mut [Mover]) {
        let hold = self.state.space.holds.of(node);
        let Some(hold) = hold.filter(|hold| self.unusable(hold.target).is_none()) else {
            return;
        };
        let holds = |mover: &Mover| {
            mover.idle.is_none() && matches!(mover.driver, "tow" | "follow" | "car" | "remote")
        };
        let Some(last) = movers.iter().rposition(holds) else {
            return;
        };
        let driver = movers[last].driver;
        for mover in movers[..last]
            .iter_mut()
            .filter(|mover| mover.idle.is_none())
        {
            let is_overruled = match (mover.driver, mover.name.as_deref()) {
                ("tween", Some("move")) => hold.position,
                ("tween", Some("turn" | "spin")) => hold.rotation,
                ("path", _) => hold.position && hold.rotation,
                ("helm" | "velocity", _) => matches!(driver, "car" | "remote"),
                _ => false,
            };
            mover.idle = is_overruled.then_some(Idle::Overruled(driver));
        }
    }
}
