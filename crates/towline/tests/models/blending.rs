use towline::glam::{DAffine3, DVec3};
use towline::math::Rng;
use towline::{ClipSample, ModelError};

use crate::rigs::*;

fn hand_for(samples: &[ClipSample]) -> DVec3 {
    crane().socket("hand", samples).unwrap().translation
}

fn at(clip: usize, time: f64, weight: f64) -> ClipSample {
    ClipSample::new(clip, time).with_weight(weight)
}

#[test]
fn weights_over_one_are_shares_and_the_rest_pose_fills_up_those_under() {
    // The base is ¼ (10, 0, 0) + ¾ (0, 4, 0). Only `lift` has a track for the arm.
    assert_near(
        hand_for(&[at(SLIDE, 1.0, 1.0), at(LIFT, 1.0, 3.0)]),
        [2.5, 3.0 + 1.0, 1.0],
    );
    assert_near(
        hand_for(&[at(SLIDE, 1.0, 0.25), at(LIFT, 1.0, 0.75)]),
        [2.5, 3.0 + 0.75, 1.0],
    );
    assert_near(hand_for(&[at(SLIDE, 1.0, 0.0)]), [0.0, 0.0, 1.0]);
}

#[test]
fn rotations_blend_by_angle() {
    let thirty_degrees = [0.5, 0.0, 0.75_f64.sqrt()];
    assert_near(
        hand_for(&[at(TURN, 0.0, 2.0), at(TURN, 2.0, 1.0)]),
        thirty_degrees,
    );
    assert_near(hand_for(&[at(TURN, 2.0, 1.0 / 3.0)]), thirty_degrees);
}

#[test]
fn a_mask_keeps_a_clip_to_its_bones() {
    let arm = crane().mask_from("arm").unwrap();
    assert_eq!(
        [0, 1, 2].map(|bone| arm.contains(bone)),
        [false, true, true]
    );
    let legs = at(SLIDE, 1.0, 1.0).with_mask(arm.inverted());
    assert_near(
        hand_for(&[legs, at(LIFT, 1.0, 1.0).with_mask(arm)]),
        [10.0, 1.0, 1.0],
    );
}

#[test]
fn any_number_of_samples_blend() {
    let samples: Vec<_> = (0..=20)
        .map(|tenth| at(SLIDE, f64::from(tenth) / 10.0, 1.0))
        .collect();
    assert_near(hand_for(&samples), [10.0, 0.0, 1.0]);
}

#[test]
fn samples_that_do_not_suit_the_model_are_refused() {
    let foreign = random_model(&mut Rng::new(1)).mask(|_| true);
    let bad = [
        at(3, 0.0, 1.0),
        at(0, f64::NAN, 1.0),
        at(0, 0.0, -1.0),
        at(0, 0.0, 1.0).with_mask(foreign),
    ];
    for sample in bad.chunks(1) {
        assert!(crane().pose(sample, &mut [DAffine3::IDENTITY; 3]).is_err());
        assert_eq!(crane().socket("hand", sample), None);
    }
    let short = crane().pose(&[], &mut [DAffine3::IDENTITY; 2]);
    assert!(matches!(
        short,
        Err(ModelError::WrongLength {
            length: 2,
            bones: 3,
            ..
        })
    ));
}

#[test]
fn a_socket_has_the_same_bits_as_the_whole_pose() {
    let mut rng = Rng::new(2);
    for round in 0..60 {
        let model = random_model(&mut rng);
        let sample = |_| {
            let mask = model.mask(|_| pick(&mut rng, 4) > 0);
            at(pick(&mut rng, 3), rng.next_f64() * 1.3, rng.next_f64()).with_mask(mask)
        };
        let samples: Vec<_> = (0..round % 7).map(sample).collect();
        let mut matrices = [DAffine3::IDENTITY; BONES];
        model.pose(&samples, &mut matrices).unwrap();
        for (bone, matrix) in matrices.into_iter().enumerate() {
            assert_eq!(
                bits(model.socket(&format!("b{bone}"), &samples)),
                bits(Some(matrix))
            );
        }
    }
}
