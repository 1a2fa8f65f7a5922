//! What [`Scene::explain`](crate::Scene::explain) tells.

use std::fmt::{self, Write};

use crate::NodeId;

/// What moves a node, in the order in which a step does it: see [`Scene::explain`](crate::Scene::explain).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The node that was asked about.
    pub node: NodeId,
    /// Its parent, its drivers, and last the rigs that it holds on its bones.
    pub movers: Vec<Mover>,
}

/// One thing that moves a node, or would.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Mover {
    /// `parent`, `helm`, `velocity`, `tween`, `clips`, `path`, `rail`, `tow`, `boom`, `ride`, `follow`,
    /// `car`, `remote`, `custom`, `blend`, `constraint`, `feet`, `reach`, `aim`, `spring`,
    /// `model spring` or `model constraint`.
    pub driver: &'static str,
    /// Which one it is: the name of a path, a clip or a rig's bone, or a kind of tween.
    pub name: Option<String>,
    /// The node that it was set on, if that is another: the holder of a rig, or the model of a bone.
    pub holder: Option<NodeId>,
    /// The nodes that it goes by. A fixed point has none.
    pub targets: Vec<NodeId>,
    /// Why it does nothing now.
    pub idle: Option<Idle>,
    /// How an aim stands.
    pub aim: Option<AimState>,
    /// How far the tip of a reach is from its target, in world units.
    pub shortfall: Option<f64>,
}

/// How an aim stands after the last step.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct AimState {
    /// Its turn from the input pose, in radians.
    pub yaw: f64,
    /// Its tilt from the input pose, in radians.
    pub pitch: f64,
    /// Whether the target lies outside its limits.
    pub is_limited: bool,
    /// The angle that is left between its nose and the target.
    pub error: f64,
}

impl AimState {
    /// Whether less than a thousandth of a radian is left.
    pub fn is_on_target(&self) -> bool {
        self.error < 1e-3
    }
}

/// Why a [`Mover`] does nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Idle {
    /// It waits until this node has a pose. That may be its own.
    NoPose(NodeId),
    /// It waits for a bone or a socket.
    NoSocket {
        /// The node below which that is sought.
        model: NodeId,
        /// Its name.
        name: String,
    },
    /// What it goes by has died.
    TargetDead(NodeId),
    /// A node lacks something that it needs, such as `"a trail"`.
    Lacks(NodeId, &'static str),
    /// A later driver, which is named, decides all that it would.
    Overruled(&'static str),
    /// It has been paused.
    Paused,
    /// Its weight is zero.
    NoWeight,
    /// Moving the node is left to the host.
    External,
}

impl Mover {
    pub(crate) fn new(driver: &'static str, idle: Option<Idle>) -> Self {
        Self {
            driver,
            name: None,
            holder: None,
            targets: Vec::new(),
            idle,
            aim: None,
            shortfall: None,
        }
    }

    /// One line, with `name` for each node.
    pub fn describe(&self, name: &dyn Fn(NodeId) -> String) -> String {
        let mut line = self.driver.to_owned();
        let mut add = |words: fmt::Arguments| _ = line.write_fmt(words);
        self.name
            .iter()
            .for_each(|own| add(format_args!(" {own:?}")));
        self.holder
            .iter()
            .for_each(|&holder| add(format_args!(" of {}", name(holder))));
        for (place, &target) in self.targets.iter().enumerate() {
            add(format_args!(
                "{}{}",
                if place == 0 { " → " } else { ", " },
                name(target)
            ));
        }
        if let Some(idle) = &self.idle {
            add(format_args!(": {}", idle.describe(name)));
        }
        if let Some(
            aim @ AimState {
                yaw, pitch, error, ..
            },
        ) = self.aim
        {
            // Adding zero keeps a minus off it.
            let [yaw, pitch] =
                [yaw, pitch].map(|angle| (angle.to_degrees() * 10.0).round() / 10.0 + 0.0);
            add(format_args!(": yaw {yaw:.1}°, pitch {pitch:.1}°, "));
            match aim.is_on_target() {
                true => add(format_args!("on target")),
                false => add(format_args!("{:.1}° off target", error.to_degrees())),
            }
            aim.is_limited
                .then(|| add(format_args!(", which is past a limit")));
        }
        match self.shortfall {
            Some(..5e-4) => add(format_args!(": on target")),
            Some(distance) => add(format_args!(": {distance:.3} short")),
            None => {}
        }
        line
    }
}

impl Idle {
    fn describe(&self, label: &dyn Fn(NodeId) -> String) -> String {
        match self {
            Self::NoPose(node) => format!("waits until {} has a pose", label(*node)),
            Self::NoSocket { model, name } => format!("waits for {name:?} below {}", label(*model)),
            Self::TargetDead(NodeId::DANGLING) => "idle, as its target does not exist".to_owned(),
            Self::TargetDead(node) => format!("idle, as {} is dead", label(*node)),
            Self::Lacks(node, what) => format!("idle, as {} lacks {what}", label(*node)),
            Self::Overruled(driver) => format!("overruled by the {driver}"),
            Self::Paused => "paused".to_owned(),
            Self::NoWeight => "idle, as its weight is 0".to_owned(),
            Self::External => "left to the host".to_owned(),
        }
    }
}

impl Explanation {
    /// A line for the node and one for each mover, with `name` for each node.
    pub fn describe(&self, name: impl Fn(NodeId) -> String) -> String {
        let mut text = match self.movers.is_empty() {
            true => format!("nothing moves {}", name(self.node)),
            false => format!("{} is moved, in this order, by", name(self.node)),
        };
        for (number, mover) in (1..).zip(&self.movers) {
            _ = write!(text, "\n{number:3}. {}", mover.describe(&name));
        }
        text
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(|node| format!("node {node}")))
    }
}
