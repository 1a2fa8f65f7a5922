//! The circumstances: a driver's node under some parent, with some scale and axes, and a target.

use std::sync::LazyLock;

use towline::model::{Bone, Channel, Clip, Interpolation, Track};

use crate::drivers::{CHAINS, DRIVERS, Driver, Orbit};
use crate::support::*;
use crate::tracks::TRACKS;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Carrier {
    None,
    Moving,
    Turning,
    Mirrored,
    Stretched,
    Animated,
    /// The node is itself a bone that a clip poses on every step.
    OwnClip,
}

pub(crate) struct Stage {
    pub(crate) scene: Scene,
    pub(crate) driver: &'static Driver,
    pub(crate) carrier: Carrier,
    pub(crate) axes: Axes,
    pub(crate) subject: NodeId,
    /// A child one unit along the subject's forward axis.
    pub(crate) muzzle: NodeId,
    /// It moves steadily from `start`.
    pub(crate) target: NodeId,
    pub(crate) start: DVec3,
    pub(crate) velocity: DVec3,
    /// The root above the subject, or the subject.
    pub(crate) root: NodeId,
    /// The subject's world and local positions at time zero.
    pub(crate) home: DVec3,
    pub(crate) local_home: DVec3,
    pub(crate) label: String,
}

/// An arm that slides and swings about a slanted axis.
pub(crate) static CRANE: LazyLock<Model> = LazyLock::new(|| {
    let swing = DQuat::from_scaled_axis(dvec3(0.3, 0.9, 0.4)).to_array();
    let keys = |channel, values| Track::new(0, channel, Interpolation::Linear, [0.0, 8.0], values);
    let tracks = vec![
        keys(Channel::Position, vec![0.0, 1.0, 0.0, 4.0, 1.0, 2.0]),
        keys(
            Channel::Rotation,
            [DQuat::IDENTITY.to_array(), swing].concat(),
        ),
    ];
    let bones = vec![Bone::new(ORIGIN).with_name("arm")];
    Model::new(bones, vec![Clip::new("swing", tracks)])
        .unwrap()
        .with_source("crane")
});

/// A leg, and a neck with springs, a collider and a constraint.
pub(crate) static STORK: LazyLock<Model> = LazyLock::new(|| {
    use towline::model::secondary::*;
    let mut bones = vec![Bone::new(Pose::at(0.0, 2.0, 0.0)).with_name("arm")];
    for (name, parent, y) in [
        ("hip", 0, -0.1),
        ("knee", 1, -1.0),
        ("foot", 2, -0.9),
        ("neck", 0, 0.2),
        ("head", 4, 1.0),
        ("wing", 0, 0.0),
    ] {
        bones.push(
            Bone::new(Pose::at(0.1, y, 0.2))
                .with_name(name)
                .with_parent(parent),
        );
    }
    let heavy = |joint| Joint {
        gravity: DVec3::NEG_Y,
        ..joint
    };
    let joints = [
        Joint::new(4, Tail::Bone(5)),
        Joint::new(5, Tail::Point(DVec3::Z)),
    ];
    let chain = Chain {
        joints: joints.map(heavy).into(),
        colliders: vec![0],
        center: None,
    };
    let body = Collider {
        bone: 0,
        offset: DVec3::ZERO,
        shape: Shape::Sphere {
            radius: 1.1,
            inside: false,
        },
    };
    let wing = Constraint {
        bone: 6,
        source: 2,
        kind: ConstraintKind::Aim(Axis::PosX),
        weight: 0.5,
    };
    let secondary = Secondary::new(vec![chain], vec![body], vec![wing]);
    let model = Model::new(bones, Vec::new()).unwrap().with_source("stork");
    model.with_secondary(secondary).unwrap()
});

pub(crate) fn model_named(source: &str) -> Result<Model, String> {
    Ok(Model::clone(if source == "stork" {
        &STORK
    } else {
        &CRANE
    }))
}

/// A bone that a clip holds still.
static MAST: LazyLock<Model> = LazyLock::new(|| {
    let still = Track::new(
        0,
        Channel::Position,
        Interpolation::Linear,
        [0.0, 1.0],
        vec![0.0; 6],
    );
    Model::new(
        vec![Bone::new(ORIGIN)],
        vec![Clip::new("still", vec![still])],
    )
    .unwrap()
});

/// What the target is, beside moving steadily.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Quarry {
    Plain,
    Turning,
    Bone,
    /// It turns about Z. It and all else start and move in the plane z = 0, but for what a clip moves.
    Flat,
}

/// Every driver in every circumstance. Each call of the function that it gives builds the same stage.
pub(crate) fn for_each_stage(test: impl FnMut(&dyn Fn() -> Stage, &mut Dice) -> Outcome) {
    for_each_stage_with(Quarry::Plain, test);
}

pub(crate) fn for_each_stage_with(
    quarry: Quarry,
    mut test: impl FnMut(&dyn Fn() -> Stage, &mut Dice) -> Outcome,
) {
    for_each_prepared_stage(quarry, |make, dice| test(&|| make(|_| Ok(())), dice));
}

/// What is done to a stage before its driver is installed.
pub(crate) type Prepare = fn(&mut Stage) -> Outcome;

pub(crate) fn for_each_prepared_stage(
    quarry: Quarry,
    mut test: impl FnMut(&dyn Fn(Prepare) -> Stage, &mut Dice) -> Outcome,
) {
    use Axis::*;
    use Carrier::*;
    let mut seed = 0;
    for driver in DRIVERS.iter().chain(TRACKS).chain(CHAINS) {
        for carrier in [
            None, Moving, Turning, Mirrored, Stretched, Animated, OwnClip,
        ] {
            for scale in [
                [1.0; 3],
                [-1.0, 1.0, -1.0],
                [2.0, -0.5, 3.0],
                [-1.0, 1.0, 1.0],
            ] {
                let all_axes: &[_] = match quarry {
                    Quarry::Flat => &[(PosX, PosZ), (PosY, PosZ)],
                    _ => &[(PosZ, PosY), (PosX, PosZ), (NegZ, PosY)],
                };
                for axes in all_axes {
                    seed += 1;
                    let axes = Axes::new(axes.0, axes.1).unwrap();
                    let stage = |prepare| {
                        Stage::new(driver, carrier, quarry, scale.into(), axes, seed, prepare)
                            .unwrap()
                    };
                    test(&stage, &mut Dice::new(seed)).unwrap();
                }
            }
        }
    }
}

impl Stage {
    fn new(
        driver: &'static Driver,
        carrier: Carrier,
        quarry: Quarry,
        scale: DVec3,
        axes: Axes,
        seed: u64,
        prepare: Prepare,
    ) -> Result<Self, Error> {
        let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
        scene.register_driver::<Orbit>("orbit")?;
        let is_flat = quarry == Quarry::Flat;
        let flat = |point: DVec3| if is_flat { point.with_z(0.0) } else { point };
        let mut nodes = [(); 3].map(|()| {
            let mut pose = dice.pose(4.0);
            if is_flat {
                pose = Pose::at_2d(pose.position.x, pose.position.y).with_angle(pose.angle());
            }
            scene.spawn(pose).unwrap()
        });
        dice.0.shuffle(&mut nodes);
        let [mut subject, mut target, mut root] = nodes;
        match carrier {
            Carrier::None => root = subject,
            Carrier::Moving => {
                scene.set_velocity(root, Velocity::new(flat(dice.point(2.0)), DVec3::ZERO))?
            }
            Carrier::Turning => {
                let (linear, spin) = (flat(dice.point(2.0)), dice.point(0.4));
                let spin = if is_flat { spin * DVec3::Z } else { spin };
                scene.set_velocity(root, Velocity::new(linear, spin))?
            }
            Carrier::Mirrored => scene.set_scale(root, [1.0, 1.0, -1.0])?,
            Carrier::Stretched => scene.set_scale(root, [-0.7, 2.0, 1.3])?,
            Carrier::Animated | Carrier::OwnClip => {
                scene.set_model(root, CRANE.clone().expanded(seed.is_multiple_of(2)))?;
                scene.play(root, Play::new(0))?;
            }
        }
        match carrier {
            Carrier::None => {}
            Carrier::OwnClip => subject = scene.expand_bone(root, 0)?,
            Carrier::Animated => scene.attach_to_socket(subject, root, "arm", Keep::Local)?,
            _ => scene.attach(subject, root, Keep::Local)?,
        }
        match carrier {
            Carrier::OwnClip => scene.set_bone_offset(root, "arm", ORIGIN.with_scale(scale))?,
            _ => scene.set_scale(subject, scale)?,
        }
        // Far off and near the horizon, so that no gaze passes overhead.
        let level = dice.point(1.0).reject_from(axes.up()).normalize();
        let (start, velocity) = (level * 40.0 + flat(dice.point(6.0)), flat(dice.point(3.0)));
        scene.set_position(target, start)?;
        let spin = match quarry {
            Quarry::Turning => dvec3(0.5, -0.7, 0.3),
            Quarry::Flat => DVec3::Z * 0.3,
            _ => DVec3::ZERO,
        };
        scene.set_velocity(target, Velocity::new(velocity, spin))?;
        if quarry == Quarry::Bone {
            scene.set_model(target, MAST.clone())?;
            scene.play(target, Play::new(0))?;
            target = scene.bones(target)[0];
        }
        let muzzle = scene.spawn_child(
            subject,
            Pose::new(axes.forward(), DQuat::IDENTITY, DVec3::ONE),
        )?;
        let mut stage = Self {
            home: position(&scene, subject),
            local_home: scene.local(subject).unwrap().position,
            label: format!(
                "{}, {carrier:?}, {quarry:?} target, scale {scale}, {axes:?}, seed {seed}",
                driver.name
            ),
            scene,
            driver,
            carrier,
            axes,
            subject,
            muzzle,
            target,
            start,
            velocity,
            root,
        };
        prepare(&mut stage)?;
        (driver.install)(&mut stage)?;
        // Last, so that nothing may have remembered the old ones.
        stage.scene.set_axes(axes);
        Ok(stage)
    }

    pub(crate) fn at(&self, node: NodeId) -> DVec3 {
        position(&self.scene, node)
    }

    /// The way from the subject to its muzzle.
    pub(crate) fn barrel(&self) -> DVec3 {
        (self.at(self.muzzle) - self.at(self.subject)).normalize()
    }

    #[track_caller]
    pub(crate) fn expect(&self, what: &str, actual: DVec3, expected: DVec3) {
        let (label, time) = (&self.label, self.scene.time());
        assert!(
            actual.distance(expected) < 1e-8,
            "{label}, at {time} s: {what} is {actual}, not {expected}"
        );
    }

    /// The subject's side axis is horizontal and its top is upward, as its world matrix has them.
    #[track_caller]
    pub(crate) fn expect_level(&self) {
        let (up, side) = (self.axes.up(), self.axes.up().cross(self.axes.forward()));
        let axis = |axis| self.scene.direction_to_world(self.subject, axis).unwrap();
        self.expect("the horizon's tilt", up * axis(side).dot(up), DVec3::ZERO);
        assert!(axis(up).dot(up) > 0.0, "{}: upside down", self.label);
    }
}
