//! The easings, against the formulas that easings.net gives for Robert Penner's curves.

use crate::support::*;

fn out_bounce(x: f64) -> f64 {
    let (n1, d1) = (7.5625, 2.75);
    if x < 1.0 / d1 {
        n1 * x * x
    } else if x < 2.0 / d1 {
        n1 * (x - 1.5 / d1).powi(2) + 0.75
    } else if x < 2.5 / d1 {
        n1 * (x - 2.25 / d1).powi(2) + 0.9375
    } else {
        n1 * (x - 2.625 / d1).powi(2) + 0.984375
    }
}

/// For `x` strictly between 0 and 1.
fn published(name: &str, x: f64) -> f64 {
    let (c1, c4, c5) = (1.70158, TAU / 3.0, TAU / 4.5);
    let (c2, c3) = (c1 * 1.525, c1 + 1.0);
    let halves = |first: f64, second: f64| if x < 0.5 { first } else { second };
    let (rise, fall) = ((20.0 * x - 10.0).exp2(), (10.0 - 20.0 * x).exp2());
    let rest = 2.0 - 2.0 * x;
    match name {
        "linear" => x,
        "inSine" => 1.0 - (x * PI / 2.0).cos(),
        "outSine" => (x * PI / 2.0).sin(),
        "inOutSine" => -((PI * x).cos() - 1.0) / 2.0,
        "inQuad" => x.powi(2),
        "outQuad" => 1.0 - (1.0 - x).powi(2),
        "inOutQuad" => halves(2.0 * x.powi(2), 1.0 - rest.powi(2) / 2.0),
        "inCubic" => x.powi(3),
        "outCubic" => 1.0 - (1.0 - x).powi(3),
        "inOutCubic" => halves(4.0 * x.powi(3), 1.0 - rest.powi(3) / 2.0),
        "inQuart" => x.powi(4),
        "outQuart" => 1.0 - (1.0 - x).powi(4),
        "inOutQuart" => halves(8.0 * x.powi(4), 1.0 - rest.powi(4) / 2.0),
        "inQuint" => x.powi(5),
        "outQuint" => 1.0 - (1.0 - x).powi(5),
        "inOutQuint" => halves(16.0 * x.powi(5), 1.0 - rest.powi(5) / 2.0),
        "inExpo" => (10.0 * x - 10.0).exp2(),
        "outExpo" => 1.0 - (-10.0 * x).exp2(),
        "inOutExpo" => halves(rise / 2.0, (2.0 - fall) / 2.0),
        "inCirc" => 1.0 - (1.0 - x * x).sqrt(),
        "outCirc" => (1.0 - (x - 1.0).powi(2)).sqrt(),
        "inOutCirc" => {
            halves(
                1.0 - (1.0 - 4.0 * x * x).sqrt(),
                (1.0 - rest * rest).sqrt() + 1.0,
            ) / 2.0
        }
        "inBack" => c3 * x.powi(3) - c1 * x * x,
        "outBack" => 1.0 + c3 * (x - 1.0).powi(3) + c1 * (x - 1.0).powi(2),
        "inOutBack" => {
            halves(
                4.0 * x * x * ((c2 + 1.0) * 2.0 * x - c2),
                rest * rest * (c2 - (c2 + 1.0) * rest) + 2.0,
            ) / 2.0
        }
        "inElastic" => -(10.0 * x - 10.0).exp2() * ((10.0 * x - 10.75) * c4).sin(),
        "outElastic" => (-10.0 * x).exp2() * ((10.0 * x - 0.75) * c4).sin() + 1.0,
        "inOutElastic" => {
            let wave = ((20.0 * x - 11.125) * c5).sin();
            halves(-rise * wave / 2.0, fall * wave / 2.0 + 1.0)
        }
        "inBounce" => 1.0 - out_bounce(1.0 - x),
        "outBounce" => out_bounce(x),
        "inOutBounce" => {
            halves(
                1.0 - out_bounce(1.0 - 2.0 * x),
                1.0 + out_bounce(2.0 * x - 1.0),
            ) / 2.0
        }
        other => panic!("{other} is not a usual easing"),
    }
}

#[test]
fn all_thirty_one_match_their_formulas_and_end_exactly() {
    let names = std::collections::BTreeSet::from_iter(Ease::ALL.iter().map(|ease| ease.name()));
    assert_eq!(names.len(), 31);
    for &ease in Ease::ALL {
        assert_eq!((ease.apply(0.0), ease.apply(1.0)), (0.0, 1.0), "{ease:?}");
        for x in (1..200).map(|step| f64::from(step) / 200.0) {
            assert!(
                (ease.apply(x) - published(ease.name(), x)).abs() < 1e-12,
                "{ease:?} at {x}"
            );
        }
    }
}

#[test]
fn names_parse_in_any_case_and_a_slip_is_offered_the_nearest() {
    for &ease in Ease::ALL {
        assert_eq!(ease.name().to_uppercase().parse(), Ok(ease));
    }
    assert_eq!("in_out_sine".parse(), Ok(Ease::InOutSine));
    let error = "outBounse".parse::<Ease>().unwrap_err();
    assert!(error.to_string().contains("outBounce"), "{error}");
}
