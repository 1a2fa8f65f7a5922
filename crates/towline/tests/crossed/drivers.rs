//! The one list of drivers, each with what a user sees of it.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};

use crate::stage::{Carrier, Stage};
use crate::support::*;

pub(crate) struct Driver {
    pub(crate) name: &'static str,
    pub(crate) install: fn(&mut Stage) -> Outcome,
    /// Asserts what must hold after any step, from arithmetic that is not the driver's own.
    pub(crate) holds: fn(&Stage),
    /// Whether its motion is the same at any frame rate, to rounding. If not, it must converge.
    pub(crate) is_exact: fn(&Stage) -> bool,
    /// Whether it answers a teleport of this node with a move of its own in the same step.
    pub(crate) answers: fn(&Stage, NodeId) -> bool,
    /// Whether it comes to a stop, which may fall anywhere in a step.
    pub(crate) arrives: bool,
    /// Whether it gets to its target's teleport only some steps later.
    pub(crate) trails: bool,
    /// Whether it turns so as to keep its target where it sees it.
    pub(crate) keeps_view: bool,
    /// Whether `holds` is worked out for a target that does not turn.
    pub(crate) minds_turns: bool,
    /// Whether `install` may be run again to give it another target.
    pub(crate) retargets: bool,
    pub(crate) bereft: Bereft,
}

/// What a node does when its target dies.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bereft {
    Stays,
    HasItsInput,
    /// It has no target, or holds it where it was.
    GoesOn,
}

pub(crate) const PLAIN: Driver = Driver {
    name: "",
    install: |_| Ok(()),
    holds: |_| {},
    is_exact: |_| true,
    answers: |_, _| false,
    arrives: false,
    trails: false,
    keeps_view: false,
    minds_turns: false,
    retargets: true,
    bereft: Bereft::Stays,
};

/// One that takes no other target, and needs none to go on.
pub(crate) const RUNNING: Driver = Driver {
    retargets: false,
    bereft: Bereft::GoesOn,
    ..PLAIN
};

const RIG: Driver = Driver {
    bereft: Bereft::HasItsInput,
    ..PLAIN
};

/// An easing driver starts to close a gap in the step in which a jump opens it.
fn unless_of_target(stage: &Stage, victim: NodeId) -> bool {
    victim != stage.target
}

const HALF_LIFE: f64 = 0.4;
const OFFSET: DVec3 = dvec3(1.0, 2.0, -3.0);

fn follow(stage: &mut Stage, options: fn(Follow) -> Follow) -> Outcome {
    stage
        .scene
        .set_follow(stage.subject, options(Follow::new(stage.target)))
}

fn beside_target(stage: &Stage) -> DVec3 {
    stage.scene.point_to_world(stage.target, OFFSET).unwrap()
}

fn line_of_sight(stage: &Stage) -> DVec3 {
    (stage.at(stage.target) - stage.at(stage.subject)).normalize()
}

fn expect_aim(stage: &Stage) {
    stage.expect("the barrel", stage.barrel(), line_of_sight(stage));
    stage.expect_level();
}

fn expect_carried_by_target(stage: &Stage) {
    if let Some(carried) = carried(stage).filter(|_| is_free(stage)) {
        let expected = stage.home + (carried + stage.velocity) * stage.scene.time();
        stage.expect("the position", stage.at(stage.subject), expected);
    }
}

/// Once warmed up, a car is where its leader was 0.26 s ago.
fn expect_on_track(stage: &Stage) {
    if stage.scene.time() > 0.26 {
        stage.expect(
            "the position",
            stage.at(stage.subject),
            stage.start + stage.velocity * (stage.scene.time() - 0.26),
        );
    }
}

fn is_carried_evenly(stage: &Stage) -> bool {
    !matches!(stage.carrier, Carrier::Turning | Carrier::Animated)
}

/// The velocity with which the carrier moves what rides it, if that is the same everywhere.
fn carried(stage: &Stage) -> Option<DVec3> {
    let velocity = stage
        .scene
        .velocity(stage.root)
        .filter(|_| stage.root != stage.subject);
    is_carried_evenly(stage).then(|| velocity.unwrap_or_default().linear())
}

/// A new car sets out from where the end of its first step finds it.
fn warms_up_from_rest(stage: &Stage) -> bool {
    !matches!(
        stage.carrier,
        Carrier::Moving | Carrier::Turning | Carrier::Animated
    )
}

/// A clip overrules what only adds to a pose.
fn is_free(stage: &Stage) -> bool {
    stage.carrier != Carrier::OwnClip
}

fn local_position(stage: &Stage) -> DVec3 {
    stage.scene.local(stage.subject).unwrap().position
}

/// Circles its target at a distance of 5 and looks at it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Orbit {
    centre: NodeId,
    angle: f64,
}

impl CustomDriver for Orbit {
    fn reads(&self) -> Vec<NodeId> {
        vec![self.centre]
    }

    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        self.angle += context.dt();
        if let Some(centre) = context.world_pose(self.centre) {
            context.set_world_position(node, centre.position + arm(self.angle));
            context.look_at(node, centre.position);
        }
    }
}

fn arm(angle: f64) -> DVec3 {
    dvec3(4.0, 3.0 * angle.cos(), 3.0 * angle.sin())
}

pub(crate) const DRIVERS: &[Driver] = &[
    Driver {
        name: "velocity",
        install: |stage| {
            stage
                .scene
                .set_velocity(stage.subject, Velocity::new(OFFSET, [0.2, 0.0, 0.5]))
        },
        holds: |stage| {
            if is_free(stage) {
                stage.expect(
                    "the local position",
                    local_position(stage),
                    stage.local_home + OFFSET * stage.scene.time(),
                );
            }
        },
        ..RUNNING
    },
    Driver {
        name: "tween",
        install: |stage| {
            stage
                .scene
                .tween(stage.subject, Tween::turn_to(DQuat::IDENTITY, 10.0))?;
            stage
                .scene
                .tween(stage.subject, Tween::move_to(OFFSET, 10.0))
        },
        holds: |stage| {
            if is_free(stage) {
                stage.expect(
                    "the local position",
                    local_position(stage),
                    stage.local_home.lerp(OFFSET, stage.scene.time() / 10.0),
                );
            }
        },
        ..RUNNING
    },
    Driver {
        name: "clip",
        install: |stage| {
            stage
                .scene
                .set_model(stage.subject, crate::stage::CRANE.clone())?;
            stage.scene.attach_to_socket(
                stage.muzzle,
                stage.subject,
                "arm",
                Keep::At(DVec3::ZERO),
            )?;
            stage.scene.play(stage.subject, Play::new(0))
        },
        holds: |stage| {
            let arm = dvec3(0.0, 1.0, 0.0) + dvec3(4.0, 0.0, 2.0) * (stage.scene.time() / 8.0);
            stage.expect(
                "the arm",
                stage.at(stage.muzzle),
                stage.scene.point_to_world(stage.subject, arm).unwrap(),
            );
        },
        ..RUNNING
    },
    Driver {
        name: "root motion",
        install: |stage| {
            stage.scene.set_axes(stage.axes);
            stage
                .scene
                .set_model(stage.subject, crate::stage::CRANE.clone())?;
            stage.scene.attach_to_socket(
                stage.muzzle,
                stage.subject,
                "arm",
                Keep::At(DVec3::ZERO),
            )?;
            stage
                .scene
                .set_root_motion(stage.subject, RootMotion::new("arm"))?;
            stage.scene.play(stage.subject, Play::new(0))
        },
        // The arm only rises, in the subject's frame.
        holds: |stage| {
            let rise =
                (dvec3(4.0, 0.0, 2.0) * (stage.scene.time() / 8.0)).project_onto(stage.axes.up());
            stage.expect(
                "the arm",
                stage.at(stage.muzzle),
                stage
                    .scene
                    .point_to_world(stage.subject, DVec3::Y + rise)
                    .unwrap(),
            );
            assert!(
                !is_free(stage) || local_position(stage) != stage.local_home,
                "{}: it stands still",
                stage.label
            );
        },
        is_exact: |stage| {
            let scale = stage.scene.local(stage.subject).unwrap().scale.abs();
            is_free(stage) && scale.min_element() == scale.max_element()
        },
        ..RUNNING
    },
    Driver {
        name: "snap",
        install: |stage| {
            follow(stage, |follow| {
                follow
                    .snap_position(true)
                    .snap_rotation(true)
                    .offset(OFFSET)
            })
        },
        holds: |stage| {
            stage.expect(
                "the position",
                stage.at(stage.subject),
                beside_target(stage),
            )
        },
        keeps_view: true,
        ..PLAIN
    },
    Driver {
        name: "inherited velocity",
        install: |stage| follow(stage, |follow| follow.inherit_velocity(true)),
        // A bone has no velocity of its own to pass on.
        holds: |stage| {
            stage
                .scene
                .velocity(stage.target)
                .into_iter()
                .for_each(|_| expect_carried_by_target(stage))
        },
        is_exact: |stage| is_carried_evenly(stage) && is_free(stage),
        ..PLAIN
    },
    Driver {
        name: "look-at",
        install: |stage| follow(stage, |follow| follow.look_at(true)),
        holds: expect_aim,
        keeps_view: true,
        ..PLAIN
    },
    Driver {
        name: "damped snap",
        install: |stage| {
            follow(stage, |follow| {
                follow
                    .snap_position(true)
                    .snap_rotation(true)
                    .offset(OFFSET)
                    .half_life(HALF_LIFE)
            })
        },
        // The gap g obeys g' = carried − velocity − kg, with k = ln 2 ÷ half-life.
        holds: |stage| {
            if let Some(carried) = carried(stage) {
                let (time, goal) = (stage.scene.time(), beside_target(stage));
                let (first_gap, kept) = (
                    stage.home - (goal - stage.velocity * time),
                    0.5f64.powf(time / HALF_LIFE),
                );
                let gap = first_gap * kept
                    + (carried - stage.velocity) * (HALF_LIFE / LN_2 * (1.0 - kept));
                stage.expect("the position", stage.at(stage.subject), goal + gap);
            }
        },
        is_exact: is_carried_evenly,
        answers: unless_of_target,
        keeps_view: true,
        minds_turns: true,
        ..PLAIN
    },
    Driver {
        name: "damped look-at",
        install: |stage| {
            follow(stage, |follow| {
                follow.look_at(true).half_life(HALF_LIFE / 4.0)
            })
        },
        holds: |stage| {
            stage.expect_level();
            // Half a turn at most is left to close, and the lag is under a radian a second × 0.15 s.
            let line = stage.at(stage.target) - stage.at(stage.subject);
            let most = 4.0 * 0.5f64.powf(stage.scene.time() / (HALF_LIFE / 4.0)) + 0.15;
            assert!(
                stage.barrel().angle_between(line) < most,
                "{}: it is off its target",
                stage.label
            );
        },
        is_exact: |_| false,
        keeps_view: true,
        ..PLAIN
    },
    Driver {
        name: "pet",
        install: |stage| {
            follow(stage, |follow| {
                follow
                    .snap_position(true)
                    .look_at(true)
                    .stop_distance(4.0)
                    .max_speed(90.0)
            })
        },
        holds: |stage| {
            expect_aim(stage);
            let gap = stage.at(stage.target).distance(stage.at(stage.subject));
            assert!(
                stage.scene.time() < 1.0 || gap < 4.0 + 1e-9,
                "{}: it is {gap} away",
                stage.label
            );
        },
        is_exact: |_| false,
        answers: unless_of_target,
        arrives: true,
        ..PLAIN
    },
    Driver {
        name: "path",
        install: |stage| {
            stage.scene.set_path(
                stage.subject,
                "go",
                Path::new(4.0).to(stage.target).face_forward(true),
            )?;
            stage.scene.activate_path(stage.subject, "go")
        },
        // It flies in a straight line to the target, so that is where it faces.
        holds: |stage| {
            stage.expect(
                "the barrel",
                stage.barrel(),
                (stage.at(stage.target) - stage.at(stage.subject)).normalize(),
            )
        },
        ..RUNNING
    },
    Driver {
        name: "car by time",
        install: |stage| {
            stage.scene.set_leader(stage.target, Trail::by_time(0.13))?;
            stage
                .scene
                .set_car(stage.subject, Car::new(stage.target, 1))
        },
        holds: expect_on_track,
        is_exact: warms_up_from_rest,
        trails: true,
        retargets: false,
        ..PLAIN
    },
    Driver {
        name: "car by distance",
        install: |stage| {
            stage.scene.set_leader(
                stage.target,
                Trail::by_distance(stage.velocity.length() * 0.26),
            )?;
            stage.scene.record_window(stage.target, 0.5)?;
            stage
                .scene
                .set_car(stage.subject, Car::new(stage.target, 0))
        },
        holds: expect_on_track,
        is_exact: warms_up_from_rest,
        trails: true,
        retargets: false,
        ..PLAIN
    },
    Driver {
        name: "helm",
        install: |stage| {
            stage.scene.set_gate(stage.target, Gate::new(0, 0.5))?;
            stage
                .scene
                .set_velocity(stage.subject, Velocity::default())?;
            stage.scene.set_helm(
                stage.subject,
                Helm::default().cruise_speed(2.0).turn_rate(4.0),
            )
        },
        holds: |stage| {
            let line = stage.at(stage.target) - stage.at(stage.subject);
            let is_on_course = stage.scene.time() < 1.8 || stage.barrel().angle_between(line) < 0.2;
            assert!(
                is_on_course || !is_free(stage),
                "{}: it does not head for its gate",
                stage.label
            );
            if is_carried_evenly(stage) && is_free(stage) {
                let linear = stage.scene.velocity(stage.subject).unwrap().linear();
                let frame = stage.scene.parent(stage.subject);
                let linear = frame.map_or(linear, |frame| {
                    stage.scene.direction_to_world(frame, linear).unwrap()
                });
                stage.expect("the world velocity", linear, stage.barrel() * 2.0);
            }
        },
        is_exact: |_| false,
        answers: |_, _| true,
        ..RUNNING
    },
    Driver {
        name: "custom",
        install: |stage| {
            stage.scene.set_driver(
                stage.subject,
                Orbit {
                    centre: stage.target,
                    angle: 0.0,
                },
            )
        },
        holds: |stage| {
            stage.expect(
                "the position",
                stage.at(stage.subject),
                stage.at(stage.target) + arm(stage.scene.time()),
            );
            expect_aim(stage);
        },
        retargets: false,
        ..PLAIN
    },
    Driver {
        name: "remote",
        install: |stage| {
            stage
                .scene
                .set_remote(stage.subject, Remote::new().delay(0.0))?;
            [(0.0, 1.0), (100.0, 11.0)]
                .into_iter()
                .try_for_each(|(time, scale)| {
                    let sample = Sample::new(time, OFFSET * scale).on(stage.target);
                    stage.scene.add_sample(stage.subject, &sample)
                })
        },
        holds: |stage| {
            let offset = OFFSET * (1.0 + stage.scene.time() / 10.0);
            let expected = stage.scene.point_to_world(stage.target, offset).unwrap();
            stage.expect("the position", stage.at(stage.subject), expected)
        },
        keeps_view: true,
        ..PLAIN
    },
    Driver {
        name: "ride",
        install: |stage| follow(stage, |follow| follow.ride(true)),
        holds: expect_carried_by_target,
        is_exact: |stage| is_carried_evenly(stage) && is_free(stage),
        minds_turns: true,
        ..PLAIN
    },
    Driver {
        name: "some channels",
        install: |stage| {
            stage
                .scene
                .set_inherit(stage.subject, Inherit::POSITION | Inherit::SCALE)?;
            follow(stage, |follow| follow.look_at(true))
        },
        holds: expect_aim,
        ..PLAIN
    },
    Driver {
        name: "constraint",
        install: |stage| {
            let half = Constraint::new(Target::node(stage.target).offset(OFFSET)).weight(0.5);
            stage.scene.set_constraints(stage.subject, [half])
        },
        holds: |stage| {
            let input = stage.scene.input_pose(stage.subject).unwrap().position;
            if is_free(stage) {
                stage.expect("the input", input, stage.local_home);
            }
            let parent = stage.scene.parent(stage.subject);
            let input = parent.map_or(input, |parent| {
                stage.scene.point_to_world(parent, input).unwrap()
            });
            stage.expect(
                "the position",
                stage.at(stage.subject),
                input.midpoint(beside_target(stage)),
            );
        },
        ..RIG
    },
    Driver {
        name: "aim",
        install: |stage| {
            stage
                .scene
                .set_aims(stage.subject, [Aim::new(stage.target)])
        },
        holds: |stage| stage.expect("the barrel", stage.barrel(), line_of_sight(stage)),
        ..RIG
    },
    Driver {
        name: "damped aim",
        install: |stage| {
            stage.scene.set_aims(
                stage.subject,
                [Aim::new(stage.target).half_life(HALF_LIFE / 4.0)],
            )
        },
        holds: |stage| {
            let most = 5.0 * 0.5f64.powf(stage.scene.time() / (HALF_LIFE / 4.0)) + 0.3;
            assert!(
                stage.barrel().angle_between(line_of_sight(stage)) < most,
                "{}: it is off its target",
                stage.label
            );
        },
        is_exact: |_| false,
        answers: unless_of_target,
        ..RIG
    },
    Driver {
        name: "reach",
        // The subject is the shoulder, and the muzzle the hand of an arm that is long enough.
        install: |stage| {
            let bone = Pose::new(stage.axes.forward() * 300.0, DQuat::IDENTITY, DVec3::ONE);
            let elbow = stage.scene.spawn_child(stage.subject, bone)?;
            stage
                .scene
                .attach_with(stage.muzzle, &Attach::to(elbow).pose(bone))?;
            stage
                .scene
                .set_reaches(stage.muzzle, [Reach::new(stage.target)])
        },
        holds: |stage| stage.expect("the hand", stage.at(stage.muzzle), stage.at(stage.target)),
        ..RIG
    },
];

/// Rigs that turn the subject for the sake of its muzzle.
pub(crate) const CHAINS: &[Driver] = &[
    Driver {
        name: "spread aim",
        // The subject is the neck, and the muzzle the head.
        install: |stage| {
            stage
                .scene
                .set_aims(stage.muzzle, [Aim::new(stage.target).bones(1)])
        },
        holds: |stage| {
            // Straight behind or overhead, the neck's share can take the head past the target.
            let mut movers = stage.scene.explain(stage.muzzle).unwrap().movers;
            let aim = movers.pop().unwrap().aim.unwrap();
            if aim.yaw.abs() > 2.8 || aim.pitch.abs() > 1.3 {
                return;
            }
            let nose = stage
                .scene
                .direction_to_world(stage.muzzle, stage.axes.forward());
            let sight = stage.at(stage.target) - stage.at(stage.muzzle);
            stage.expect("the nose", nose.unwrap().normalize(), sight.normalize());
        },
        ..RIG
    },
    Driver {
        name: "spring",
        // The subject swings, and the muzzle is its tail.
        install: |stage| {
            let spring = Spring::new().drag(0.2).center(stage.target);
            stage.scene.set_springs(stage.muzzle, [spring])
        },
        holds: |stage| {
            let [input, now] = [
                stage.scene.input_pose(stage.subject),
                stage.scene.local(stage.subject),
            ]
            .map(Option::unwrap);
            assert_eq!(
                (now.position, now.scale),
                (input.position, input.scale),
                "{}",
                stage.label
            );
        },
        // A bone that both slides and swings goes along no arc.
        is_exact: |stage| stage.carrier != Carrier::Animated,
        ..RUNNING
    },
];
