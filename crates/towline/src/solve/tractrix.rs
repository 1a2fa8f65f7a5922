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
