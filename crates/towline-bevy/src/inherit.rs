//! Links that pass on only some channels.

use crate::fields::*;

/// The channels that the entity takes from whatever it is [`AttachedTo`](crate::AttachedTo), now or
/// later. Changing it keeps the [`LocalTransform`](crate::LocalTransform). `ChildOf` ignores it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[component(on_remove = setting_changed::<Self>)]
pub struct Inherit {
    /// Whether it moves with the parent.
    pub position: bool,
    /// Whether it turns with the parent.
    pub rotation: bool,
    /// Whether it and its offset are scaled by the parent.
    pub scale: bool,
}

impl Inherit {
    /// The position alone, as for a health bar.
    pub const POSITION: Self = Self {
        position: true,
        rotation: false,
        scale: false,
    };
    /// Position and rotation, as for a sword in the hand of a scaled model.
    pub const UNSCALED: Self = Self {
        rotation: true,
        ..Self::POSITION
    };

    pub(crate) fn of(channels: towline::Inherit) -> Self {
        Self {
            position: channels.contains(towline::Inherit::POSITION),
            rotation: channels.contains(towline::Inherit::ROTATION),
            scale: channels.contains(towline::Inherit::SCALE),
        }
    }

    pub(crate) fn channels(own: Option<&Self>) -> towline::Inherit {
        let own = own.copied().unwrap_or_default();
        towline::Inherit::new(own.position, own.rotation, own.scale)
    }
}

impl Default for Inherit {
    fn default() -> Self {
        Self {
            scale: true,
            ..Self::UNSCALED
        }
    }
}

impl Setting for Inherit {
    const RESTS: bool = false;

    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let channels = Self::channels(value);
        if at.shown()?.attached && at.towline.scene.inherit(at.node) != Some(channels) {
            at.towline.note_jump(at.entity);
            at.towline.scene.set_inherit(at.node, channels)?;
        }
        Ok(())
    }
}
