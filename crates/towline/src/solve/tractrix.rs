//! The exact track of an axle whose hitch moves in a straight line.

use glam::DVec3;

/// Where an axle ends that is `length` from a hitch which goes `from` one point `to` another.
/// `nose` is the way to the hitch, for an axle that lies right on it.
pub(crate) fn tow(
    axle: DVec3,
    [mut from, to]: [DVec3; 2],
    length: f64,
    is_slack: bool,
    nose: DVec3,
) -> DVec3 {
    let (along, mut left) = (to - from).normalize_and_length();
    let along = if left > 0.0 { along } else { DVec3::ZERO };
    let mut axle = axle;
    if is_slack {
        if from.distance(axle) > length {
            axle = from - (from - axle).normalize_or(nose) * length;
        }
        // The rope is tight from where the hitch leaves the ball round the axle.
        let ahead = (from - axle).dot(along);
        let aside = (from - axle - along * ahead).length_squared();
        let loose = ((length * length - aside).max(0.0).sqrt() - ahead).max(0.0);
        if loose >= left {
            return axle;
        }
        (from, left) = (from + along * loose, left - loose);
    }
    // The tangent of half the angle between the bar and the way of the hitch falls by e in each length.
    let (bar, kept) = ((from - axle).normalize_or(nose), libm::exp(-left / length));
    let (pulled, pushed) = (
        (bar + along).length_squared(),
        (bar - along).length_squared(),
    );
    let swung =
        along * (pulled - kept * kept * pushed) + (bar - along * bar.dot(along)) * (4.0 * kept);
    to - swung.normalize_or(bar) * length
}

/// `tow` for a bar on a hinge about the unit `up`. Pulled, it pitches after its hitch. Pushed, a pitch
/// would grow without end, so it swings about the hinge alone and settles on the hinge's plane.
pub(crate) fn tow_hinged(
    mut axle: DVec3,
    [mut from, to]: [DVec3; 2],
    length: f64,
    up: DVec3,
    nose: DVec3,
) -> DVec3 {
    let bar = (from - axle).normalize_or(nose);
    let [flat, travel] = [bar, to - from].map(|way| way.reject_from_normalized(up));
    if flat.dot(travel) < 0.0
        && let Some(flat) = flat.try_normalize()
        && let (along, distance @ f64::MIN_POSITIVE..) = travel.normalize_and_length()
    {
        // It is pushed until it has jack-knifed to a right angle.
        let until_square = length * libm::log((flat - along).length() / (flat + along).length());
        let pushed = until_square.clamp(0.0, distance);
        let way = [DVec3::ZERO, along * pushed];
        let swung = way[1] - tow(-flat * length, way, length, false, flat);
        // Pushing makes rounding grow too.
        let flat = swung.reject_from_normalized(up).normalize_or(flat);
        let rise = bar.dot(up) * libm::exp(-pushed / length);
        from = to - (to - from) * (1.0 - pushed / distance);
        axle = from - (flat * (1.0 - rise * rise).max(0.0).sqrt() + up * rise) * length;
        if pushed == distance {
            return axle;
        }
    }
    tow(axle, [from, to], length, false, nose)
}
