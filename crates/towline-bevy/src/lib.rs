//! towline as a Bevy plugin.
