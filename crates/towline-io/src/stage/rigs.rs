//! What the components `Constraint`, `Aim` and `Reach` share.

use towline::{Scene, Target};

use super::Director;
use crate::components::{Change, Outcome, paths};
use crate::format::{Record, Value};

/// The most rigs of one kind on an entity, which is the library's limit.
const MOST_RIGS: usize = 255;

impl Director {
    pub(crate) fn rig_target(&self, rig: &Record, field: &str) -> Option<Target> {
        Some(paths::target(rig.get(field)?, &self.cast))
    }

    /// A complaint, if one of these targets of a rig names a socket that its model lacks.
    pub(crate) fn unknown_target_socket(
        &self,
        scene: &Scene,
        rig: &Record,
        fields: &[&str],
    ) -> Option<String> {
        let mut targets = fields.iter().flat_map(|field| rig.several(field));
        targets.find_map(|target| self.unknown_socket(scene, target, "entity"))
    }
}

/// Refuses a list that is too long, and a target that a `set` has left without its entity.
pub(crate) fn check_rigs(change: Change, component: &str, targets: &[&str]) -> Outcome {
    let count = change.merged.several(component).count();
    if count > MOST_RIGS {
        return Err(format!(
            "{component}: there are {count}, and the limit is {MOST_RIGS}"
        ));
    }
    for (rig, field) in change
        .merged
        .several(component)
        .flat_map(|rig| targets.iter().map(move |field| (rig, field)))
    {
        if let Some(missing) = rig
            .get(field)
            .and_then(Value::as_record)
            .and_then(Record::missing)
        {
            return Err(format!(
                "{component}.{field} is new, so it needs \"{missing}\""
            ));
        }
    }
    Ok(())
}
