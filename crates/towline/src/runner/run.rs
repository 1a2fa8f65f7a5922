//! The loop through which every job goes.

use super::{Context, Driver, Entry, Job, Pass};

/// Has `place` do each job, which also gets its index, and keeps the journal for it.
#[inline(always)]
pub(crate) fn run<D: Driver>(
    driver: &mut D,
    entries: &[Entry],
    cx: &mut Context<'_>,
    mut place: impl FnMut(&mut D, usize, Job, &mut Context<'_>),
) {
    let may_repeat = cx.dt > 0.0 && cx.pass != Pass::Final;
    for (index, &Entry { job, .. }) in entries.iter().enumerate() {
        driver.fetch(&entries[index..], &cx.space);
        if D::NEEDS_POSE && !cx.space.has_pose(job.slot) {
            continue;
        }
        let first_write = (may_repeat && driver.checkpoint(job, &cx.space)).then(|| {
            let (first, own) = (cx.journal.write_count(), cx.space.id(job.slot));
            let mut begin = |node| cx.journal.begin_write(job, node, D::SCALES, &cx.space);
            begin(own);
            driver.writes(job, &mut begin);
            first
        });
        place(driver, index, job, cx);
        if let Some(first) = first_write {
            cx.journal.end_writes(first, &cx.space);
        }
    }
}
