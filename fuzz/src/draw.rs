//! Turns the fuzzer's bytes into arguments: mostly ordinary ones, now and then hostile ones.

use towline::glam::{DAffine3, DQuat, DVec3};
use towline::{
    Axes, Axis, Command, Ease, EventKind, Follow, Handler, Helm, Keep, NodeId, Obstacle, Path,
    Pose, Remote, RigKind, Sample, Spot, Surface, Target, Trail, Tween, Velocity, math,
};

const EDGE_NUMBERS: [f64; 16] = [
    -0.0,
    5e-324,
    1e-300,
    1e-160,
    1e-17,
    1e-9,
    1e-4,
    std::f64::consts::PI,
    1e4,
    1e17,
    1e160,
    f64::MAX,
    f64::MIN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

/// The rest of the input, and every handle seen so far, living or not. Past its end it gives zeros.
pub(crate) struct Draw<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) handles: Vec<NodeId>,
}

impl Draw<'_> {
    pub(crate) fn byte(&mut self) -> u8 {
        self.bytes.split_off_first().copied().unwrap_or(0)
    }

    pub(crate) fn flag(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    pub(crate) fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()]
    }

    /// `None` one time in four.
    pub(crate) fn maybe<T>(&mut self, draw: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.byte() % 4 != 3).then(|| draw(self))
    }

    pub(crate) fn several<T>(&mut self, mut draw: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.byte() % 4).map(|_| draw(self)).collect()
    }

    pub(crate) fn number(&mut self) -> f64 {
        match self.byte() {
            byte @ 0..160 => f64::from(byte) / 16.0,
            byte @ 160..240 => f64::from(byte - 159) / -8.0,
            byte => EDGE_NUMBERS[usize::from(byte - 240)],
        }
    }

    pub(crate) fn index(&mut self) -> u32 {
        self.one_of(&[0, 1, 2, 3, 4, 7, 100, 70_000, u32::MAX])
    }

    pub(crate) fn name(&mut self) -> &'static str {
        self.one_of(&["a", "b", "hand_r", ""])
    }

    pub(crate) fn node(&mut self) -> NodeId {
        let index = usize::from(self.byte()) % self.handles.len();
        self.handles[index]
    }

    pub(crate) fn vector(&mut self) -> DVec3 {
        DVec3::new(self.number(), self.number(), self.number())
    }

    pub(crate) fn rotation(&mut self) -> DQuat {
        match self.byte() % 4 {
            0 => DQuat::IDENTITY,
            1 => DQuat::from_vec4(self.vector().extend(self.number())),
            _ => math::from_rotation_vector(self.vector()),
        }
    }

    pub(crate) fn pose(&mut self) -> Pose {
        Pose {
            position: self.vector(),
            rotation: self.rotation(),
            scale: if self.flag() {
                self.vector()
            } else {
                DVec3::ONE
            },
        }
    }

    pub(crate) fn matrix(&mut self) -> DAffine3 {
        DAffine3::from_cols(self.vector(), self.vector(), self.vector(), self.vector())
    }

    pub(crate) fn keep(&mut self) -> Keep {
        match self.byte() % 4 {
            0 => Keep::Local,
            1 => Keep::World,
            2 => Keep::Position,
            _ => Keep::At(self.vector()),
        }
    }

    pub(crate) fn axes(&mut self) -> Axes {
        use Axis::{NegX, NegY, NegZ, PosX, PosY, PosZ};
        let all = [PosX, NegX, PosY, NegY, PosZ, NegZ];
        Axes::new(self.one_of(&all), self.one_of(&all)).unwrap_or_default()
    }

    pub(crate) fn velocity(&mut self) -> Velocity {
        Velocity::new(self.vector(), self.vector()).external(self.flag())
    }

    pub(crate) fn follow(&mut self) -> Follow {
        let mut follow = Follow::new(self.node()).snap_position(self.flag());
        for _ in 0..self.byte() % 6 {
            follow = match self.byte() % 12 {
                0 => follow.inherit_velocity(true),
                1 => follow.snap_rotation(true),
                2 => follow.look_at(true),
                3 => follow.offset(self.vector()),
                4 => follow.world_offset(self.vector()),
                5 => follow.look_offset(self.vector()),
                6 => follow.half_life(self.number()),
                7 => follow.turn_half_life(self.number()),
                8 => follow.stop_distance(self.number()),
                9 => follow.max_speed(self.number()),
                10 => follow.ride(true),
                _ => follow.socket(self.name()),
            };
        }
        follow
    }

    pub(crate) fn trail(&mut self) -> Trail {
        let trail = if self.flag() {
            Trail::by_distance(self.number())
        } else {
            Trail::by_time(self.number())
        };
        match self.byte() % 3 {
            0 => trail,
            1 => trail.capacity(self.index() as _),
            _ => trail.reserve_cars(self.index() as _),
        }
    }

    pub(crate) fn helm(&mut self) -> Helm {
        let helm = Helm::default().gate(self.index()).clock(self.number());
        helm.cruise_speed(self.number()).turn_rate(self.number())
    }

    pub(crate) fn obstacle(&mut self) -> Obstacle {
        if self.flag() {
            Obstacle::cuboid(self.vector())
        } else {
            Obstacle::sphere(self.number())
        }
    }

    pub(crate) fn surface(&mut self) -> Surface {
        match self.byte() % 4 {
            0 => Surface::plane(self.number(), self.number()),
            1 => Surface::cuboid(self.vector()),
            2 => Surface::sphere(self.number()),
            _ => Surface::cylinder(self.number(), self.number()),
        }
    }

    pub(crate) fn target(&mut self) -> Target {
        match self.byte() % 5 {
            0 => Target::point(self.vector()),
            1 => Target::node(self.node()),
            2 => Target::node(self.node()).offset(self.vector()),
            3 => Target::socket(self.node(), self.name()),
            _ => {
                let spot = Spot::new(self.number() / 8.0, self.number() / 8.0, self.number());
                Target::node(self.node()).spot(spot)
            }
        }
    }

    pub(crate) fn path(&mut self) -> Path {
        let mut path = Path::new(self.number()).ease(self.one_of(Ease::ALL));
        for _ in 0..self.byte() % 4 {
            path = path.curve_to(self.target(), self.several(Self::target));
        }
        let path = path.hold(self.number()).looped(self.flag());
        path.face_forward(self.flag())
    }

    pub(crate) fn tween(&mut self) -> Tween {
        match self.byte() % 4 {
            0 => Tween::spin(self.vector(), self.number(), self.number()).local(self.flag()),
            1 => Tween::move_to(self.vector(), self.number()),
            2 => Tween::turn_to(self.rotation(), self.number()),
            _ => Tween::scale_to(self.vector(), self.number()),
        }
        .ease(self.one_of(Ease::ALL))
    }

    pub(crate) fn remote(&mut self) -> Remote {
        let remote = Remote::new()
            .delay(self.number())
            .clock_offset(self.number());
        remote.extrapolation(self.number())
    }

    pub(crate) fn command(&mut self) -> Command {
        let node = self.node();
        match self.byte() % 27 {
            0 => Command::Attach {
                node,
                to: self.node(),
                socket: self.flag().then(|| self.name().into()),
                keep: self.keep(),
            },
            1 => Command::Detach {
                node,
                keep: self.keep(),
            },
            2 => Command::Own {
                node,
                by: self.maybe(Self::node),
            },
            3 => Command::SetPosition {
                node,
                to: self.vector(),
            },
            4 => Command::Teleport {
                node,
                to: self.vector(),
            },
            5 => Command::Despawn { node },
            6 => Command::ActivatePath {
                node,
                path: self.name().into(),
            },
            7 => Command::DeactivatePath { node },
            8 => Command::Tween {
                node,
                tween: self.tween(),
            },
            9 => Command::CancelTweens { node },
            10 => Command::StopBlend { node },
            11 => Command::AttachWith {
                node,
                how: Box::new(self.attach()),
            },
            12 => Command::TeleportTurned {
                node,
                to: self.vector(),
                rotation: self.rotation(),
            },
            13 => Command::Play {
                node,
                play: Box::new(self.play()),
            },
            14 => Command::StopLayer {
                node,
                layer: self.index(),
                fade: self.number(),
            },
            15 => Command::SetLayer {
                node,
                layer: self.index(),
                weight: self.maybe(Self::number),
                speed: self.maybe(Self::number),
                at: self.maybe(Self::blend_point),
            },
            16 => Command::SetBoneOffset {
                node,
                bone: self.name().into(),
                offset: self.maybe(Self::pose).map(Box::new),
            },
            17 => Command::SetRig {
                node,
                kind: self.one_of(&[
                    RigKind::Constraint,
                    RigKind::Reach,
                    RigKind::Aim,
                    RigKind::Spring,
                    RigKind::Feet,
                ]),
                index: self.index() as usize,
                weight: self.maybe(Self::share),
                target: self.maybe(Self::target),
            },
            18 => Command::PauseClips {
                node,
                paused: self.flag(),
            },
            19 => Command::PausePath {
                node,
                paused: self.flag(),
            },
            20 => Command::PauseTweens {
                node,
                paused: self.flag(),
            },
            21 => Command::SetRailSpeed {
                node,
                speed: self.number(),
            },
            22 => Command::RecordWindow {
                node,
                seconds: self.maybe(Self::number),
            },
            23 => Command::BlendTo {
                node,
                to: self.node(),
                seconds: self.number(),
                ease: self.one_of(Ease::ALL),
            },
            24 => Command::Correct {
                node,
                to: self.vector(),
                rotation: self.maybe(Self::rotation).map(Box::new),
                half_life: self.number(),
            },
            25 => {
                let mut sample = Sample::new(self.number(), self.vector())
                    .rotation(self.rotation())
                    .on(self.maybe(Self::node))
                    .jumps(self.byte().into());
                sample.socket = self.maybe(Self::name).map(Into::into);
                let sample = Box::new(sample);
                Command::AddSample { node, sample }
            }
            _ => Command::Callback {
                node,
                tag: self.byte().into(),
            },
        }
    }

    pub(crate) fn handler(&mut self) -> Handler {
        use EventKind::{Attached, Despawned, Detached, PathActivated, PathComplete, Refused};
        let kinds = [
            Attached,
            Detached,
            PathActivated,
            PathComplete,
            Despawned,
            Refused,
            EventKind::Marker,
            EventKind::ClipFinished,
        ];
        let handler = Handler::new(self.one_of(&kinds), self.command());
        match self.byte() % 4 {
            0 => handler.for_path(self.name()),
            1 => handler.for_other(self.node()),
            _ => handler,
        }
    }
}
