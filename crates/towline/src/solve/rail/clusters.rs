//! Points that are meant as one, such as the two ends of a ring that was worked out in f32.

use glam::DVec3;

/// A run of points is one if its length is under this share of the stretch on either side.
const CLOSE: f64 = 2e-3;

/// Keeps one point of each run of close points: an end of the rail, or else the first.
pub(super) fn merge(points: &mut Vec<DVec3>, is_closed: bool) {
    let count = points.len();
    let chord = |index: usize| points[index % count].distance(points[(index + 1) % count]);
    // `lengths[k]` leads to the point `first + k`. A ring is opened at its longest stretch.
    let (first, lengths): (usize, Vec<f64>) = if is_closed {
        let longest = (0..count).max_by(|&a, &b| chord(a).total_cmp(&chord(b)));
        let longest = longest.unwrap_or_default();
        (
            longest + 1,
            (longest..=longest + count).map(chord).collect(),
        )
    } else {
        let beyond = [f64::INFINITY];
        let chords = (0..count - 1).map(chord);
        (0, beyond.into_iter().chain(chords).chain(beyond).collect())
    };
    let (mut is_kept, mut start) = (vec![true; count], 0);
    while start < count {
        let (mut end, mut total) = (start, 0.0);
        for next in start + 1..count {
            total += lengths[next];
            if total >= CLOSE * lengths[start] {
                break;
            }
            let shorter = lengths[start].min(lengths[next + 1]);
            if total < CLOSE * shorter && shorter.is_finite() {
                end = next;
            }
        }
        let run = (first + start..=first + end).map(|index| index % count);
        let is_end = |&index: &usize| index == 0 || !is_closed && index == count - 1;
        let kept = run.clone().find(is_end).unwrap_or((first + start) % count);
        run.for_each(|index| is_kept[index] = index == kept);
        start = end + 1;
    }
    let mut is_kept = is_kept.into_iter();
    points.retain(|_| is_kept.next() == Some(true));
}
