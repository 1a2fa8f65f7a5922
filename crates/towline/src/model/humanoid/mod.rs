//! Humanoid bones, and clips from other files.

mod find;
mod join;
mod keys;
mod matching;
mod names;
mod pairing;
mod rest;
mod retarget;
mod roles;

use std::sync::Arc;

pub use join::ClipsFrom;
pub use matching::BoneMatch;

use super::{Model, ModelError};
use rest::Rest;
use roles::{ROLES, Roles};

/// What a file says of its own humanoid bones.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Declared(Option<Arc<Roles>>);

impl Model {
    /// Says which bones are a humanoid's, as a VRM file does, so that they need not be found.
    ///
    /// Each is a name of VRM 1.0, such as `leftUpperArm`, and a bone's index. The rest pose is taken
    /// to be a T: between two such models, [`with_clips_from`](Self::with_clips_from) lines up no limbs.
    ///
    /// # Errors
    ///
    /// A name is not VRM's, an index names nothing or is given twice, or `hips` is missing.
    pub fn with_humanoid(mut self, bones: &[(&str, usize)]) -> Result<Self, ModelError> {
        let mut roles: Roles = [None; ROLES];
        for &(name, bone) in bones {
            let cause = match roles::named(name) {
                None => "is not a name of VRM 1.0",
                Some(_) if bone >= self.bones().len() => "is a node that does not exist",
                Some(_) if roles.contains(&Some(bone)) => "is a node that is given twice",
                Some(role) => {
                    roles[role] = Some(bone);
                    continue;
                }
            };
            return Err(ModelError::BadHumanoid(format!("{name:?} {cause}")));
        }
        if roles[roles::HIPS].is_none() {
            return Err(ModelError::BadHumanoid("\"hips\" is missing".to_owned()));
        }
        Arc::make_mut(&mut self.extras).humanoid = Declared(Some(Arc::new(roles)));
        Ok(self)
    }

    /// Whether VRM 1.0 has a humanoid bone of this name.
    pub fn is_humanoid_name(name: &str) -> bool {
        roles::named(name).is_some()
    }

    /// The humanoid bones that the model declares, or else those that its names and its tree show,
    /// each with its name in VRM 1.0. Empty if it is no humanoid.
    ///
    /// Each call looks for them anew.
    pub fn humanoid_bones(&self) -> Vec<(String, usize)> {
        let rest = Rest::of(self);
        let roles = find::roles(&rest, &[None; ROLES]);
        if find::check(&rest, &roles).is_err() {
            return Vec::new();
        }
        let named = |role| Some((roles::name(role), roles[role]?));
        (0..ROLES).filter_map(named).collect()
    }
}
