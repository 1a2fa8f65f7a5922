//! The rows of rails, towing, booms and blends.

use crate::drivers::{Driver, PLAIN, RUNNING};
use crate::stage::{Carrier, Stage};
use crate::support::*;

const ALONG: DVec3 = dvec3(0.36, 0.48, 0.8);

/// A straight rail through the target's origin, 200 units long.
fn lay_rail(stage: &mut Stage, holder: NodeId) -> Outcome {
    stage.scene.set_rail(
        holder,
        Rail::new([ALONG * -100.0, ALONG * 100.0], RailCurve::Smooth)?,
    )
}

fn view(stage: &Stage) -> DVec3 {
    let (forward, up) = (stage.axes.forward(), stage.axes.up());
    DQuat::from_axis_angle(up, 1.0) * forward * 0.3f64.cos() - up * 0.3f64.sin()
}

pub(crate) const TRACKS: &[Driver] = &[
    Driver {
        name: "rail",
        install: |stage| {
            lay_rail(stage, stage.target)?;
            stage.scene.set_on_rail(
                stage.subject,
                OnRail::new(stage.target)
                    .distance(100.0)
                    .speed(-3.0)
                    .wheelbase(2.0),
            )
        },
        holds: |stage| {
            let on_rail = stage
                .scene
                .point_to_world(stage.target, ALONG * -3.0 * stage.scene.time());
            stage.expect("the position", stage.at(stage.subject), on_rail.unwrap());
            stage.expect(
                "the barrel",
                stage.barrel(),
                stage.scene.direction_to_world(stage.target, ALONG).unwrap(),
            );
            stage.expect_level();
        },
        retargets: false,
        ..PLAIN
    },
    Driver {
        name: "dolly",
        install: |stage| {
            let track = stage.scene.spawn(ORIGIN)?;
            lay_rail(stage, track)?;
            stage.scene.set_on_rail(
                stage.subject,
                OnRail::new(track).nearest(stage.target).upright(false),
            )
        },
        holds: |stage| {
            stage.expect(
                "the position",
                stage.at(stage.subject),
                stage.at(stage.target).project_onto(ALONG),
            );
            stage.expect("the barrel", stage.barrel(), ALONG);
        },
        ..PLAIN
    },
    Driver {
        name: "hinged tow",
        install: |stage| {
            stage
                .scene
                .set_tow(stage.subject, Tow::new(stage.target, 70.0))
        },
        // The bar leads to the point under the hitch at the height at which the axle began.
        holds: |stage| {
            let top = stage
                .scene
                .direction_to_world(stage.target, stage.axes.up())
                .unwrap();
            let drop = (stage.start - stage.home).dot(top);
            stage.expect(
                "the bar",
                stage.at(stage.subject) + stage.barrel() * (70.0 * 70.0 - drop * drop).sqrt(),
                stage.at(stage.target) - top * drop,
            );
        },
        is_exact: |stage| !matches!(stage.carrier, Carrier::Turning | Carrier::Animated),
        minds_turns: true,
        retargets: false,
        ..PLAIN
    },
    Driver {
        name: "free tow",
        install: |stage| {
            stage
                .scene
                .set_tow(stage.subject, Tow::new(stage.target, 30.0).free(true))
        },
        holds: |stage| {
            stage.expect(
                "the bar",
                stage.at(stage.subject) + stage.barrel() * 30.0,
                stage.at(stage.target),
            );
            stage.expect_level();
        },
        is_exact: |stage| !matches!(stage.carrier, Carrier::Turning | Carrier::Animated),
        ..PLAIN
    },
    Driver {
        name: "boom",
        install: |stage| {
            let wall = stage.scene.spawn(ORIGIN)?;
            let ahead = Follow::new(stage.target)
                .snap_position(true)
                .world_offset(view(stage) * -4.0);
            stage.scene.set_follow(wall, ahead)?;
            stage.scene.set_owner(wall, stage.target)?;
            stage.scene.set_collider(wall, Collider::sphere(1.0))?;
            stage
                .scene
                .set_boom(stage.subject, Boom::new(stage.target).yaw(1.0).pitch(-0.3))
        },
        holds: |stage| {
            stage.expect(
                "the position",
                stage.at(stage.subject),
                stage.at(stage.target) - view(stage) * 2.8,
            );
            stage.expect("the barrel", stage.barrel(), view(stage));
            stage.expect_level();
        },
        ..PLAIN
    },
    Driver {
        name: "damped boom",
        install: |stage| {
            stage.scene.set_boom(
                stage.subject,
                Boom::new(stage.target)
                    .yaw(1.0)
                    .pitch(-0.3)
                    .half_life(0.4)
                    .look_ahead(0.5),
            )
        },
        // The lead is 0.5 s, and the lag goes from that to 0.4 s ÷ ln 2.
        holds: |stage| {
            let lead = (0.5 - 0.4 / std::f64::consts::LN_2)
                * (1.0 - 0.5f64.powf(stage.scene.time() / 0.4));
            stage.expect(
                "the position",
                stage.at(stage.subject),
                stage.at(stage.target) + stage.velocity * lead - view(stage) * 5.0,
            );
        },
        ..PLAIN
    },
    Driver {
        name: "blend",
        install: |stage| {
            stage
                .scene
                .blend_to(stage.subject, stage.target, 4.0, Ease::Linear)
        },
        holds: |stage| {
            let parent = stage.scene.parent(stage.subject);
            let mut own = stage.local_home;
            if stage.carrier == Carrier::OwnClip {
                own += dvec3(4.0, 0.0, 2.0) * (stage.scene.time() / 8.0);
            }
            let own = parent.map_or(own, |parent| {
                stage.scene.point_to_world(parent, own).unwrap()
            });
            stage.expect(
                "the position",
                stage.at(stage.subject),
                own.lerp(stage.at(stage.target), stage.scene.time() / 4.0),
            );
        },
        ..RUNNING
    },
];
