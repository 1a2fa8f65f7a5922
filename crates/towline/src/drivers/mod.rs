//! Every driver, each in a folder with its options, state, step, stored form and calls.

pub(crate) mod blend;
pub(crate) mod boom;
pub(crate) mod clips;
pub(crate) mod correction;
pub(crate) mod custom;
pub(crate) mod follow;
pub(crate) mod helm;
pub(crate) mod history;
pub(crate) mod inheritance;
mod list;
pub(crate) mod motion;
pub(crate) mod path;
pub(crate) mod rail;
pub(crate) mod remote;
pub(crate) mod ride;
pub(crate) mod rigs;
pub(crate) mod sockets;
pub(crate) mod springs;
pub(crate) mod tow;
pub(crate) mod trail;
pub(crate) mod tween;
pub(crate) mod velocity;

pub(crate) use list::Listed;

crate::store::tables! {
    /// The drivers, and what the runner keeps for them.
    pub(crate) struct Driving {
        pub(crate) drivers: Drivers,
        pub(crate) journal: crate::runner::Journal,
        pub(crate) targets: crate::runner::Targets,
    }
}

// This is the order of each stage, and so the rank of the drivers that write one node.
list::list! {
    history: history::Histories,
    helm: helm::Helms,
    velocity: velocity::Velocities,
    tween: tween::Tweening,
    clips: clips::Clips,
    path: path::Paths,
    rail: rail::Rails,
    tow: tow::Tows,
    boom: boom::Booms,
    ride: ride::Rides,
    follow: follow::Follows,
    trail: trail::Trails,
    remote: remote::Remotes,
    custom: custom::Customs,
    blend: blend::Blends,
    constraints: rigs::Rigging<rigs::Constraint>,
    feet: rigs::Walkers,
    reaches: rigs::Rigging<rigs::Reach>,
    aims: rigs::Rigging<rigs::Aim>,
    springs: rigs::Rigging<rigs::Spring>,
    model_springs: springs::ModelSprings,
    rigged: clips::RiggedBones,
    motion: motion::Motions,
    correction: correction::Corrections,
    inheritance: inheritance::Inheritance,
    sockets: sockets::Sockets,
}
