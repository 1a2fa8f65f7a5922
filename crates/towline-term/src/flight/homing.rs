//! The way home. All leave at once along straight lines, so they share a clock and each needs only
//! its starting point, where a path for each would take several times the memory of its node.

use towline::glam::DVec3;
use towline::{Ease, Error, Scene};

use super::FPS;
use crate::TextPlane;

const SPEED: f64 = 1.0 * FPS;
const EASE: Ease = Ease::InOutCubic;
/// As with a path, a sum of steps that falls this short of the duration has reached it.
const ON_TIME: f64 = 1e-9;

#[derive(Clone, Default)]
pub(super) struct Homing {
    starts: Vec<DVec3>,
    elapsed: f64,
}

impl Homing {
    /// Sets out from where the characters are on the plane.
    pub(super) fn new(scene: &Scene, text: &TextPlane) -> Self {
        let locals = text.characters().iter().map(|c| scene.local(c.node()));
        let starts = locals.map(|local| local.map_or(DVec3::ZERO, |pose| pose.position));
        Self {
            starts: starts.collect(),
            elapsed: 0.0,
        }
    }

    /// Moves every character on by a frame, and says whether all are home.
    pub(super) fn advance(&mut self, scene: &mut Scene, text: &TextPlane) -> Result<bool, Error> {
        self.elapsed += 1.0 / FPS;
        let mut are_home = true;
        for (character, start) in text.characters().iter().zip(&self.starts) {
            let mut position = character.home();
            let duration = start.distance(position) / SPEED;
            if self.elapsed < duration - ON_TIME {
                position = start.lerp(position, EASE.apply(self.elapsed / duration));
                are_home = false;
            }
            scene.set_position(character.node(), position)?;
        }
        Ok(are_home)
    }
}

#[cfg(test)]
mod tests {
    use towline::Path;
    use towline::math::Rng;

    use super::*;
    use crate::{Layout, TextOptions};

    #[test]
    fn characters_come_home_as_they_would_on_a_path_each() -> Result<(), Error> {
        let (mut scene, mut rng) = (Scene::new(), Rng::new(1));
        let layout = Layout::new("all hands\non deck", TextOptions::default());
        let text = TextPlane::spawn(&mut scene, &layout)?;
        for (index, character) in text.characters().iter().enumerate() {
            // Whole distances end exactly on a frame.
            let away = DVec3::new(rng.next_f64() * (index % 2) as f64, 0.0, -3.0) * index as f64;
            scene.set_position(character.node(), character.home() + away)?;
        }
        let mut on_paths = scene.clone();
        for character in text.characters() {
            let path = Path::new(SPEED).ease(EASE).to(character.home());
            on_paths.set_path(character.node(), "home", path)?;
            on_paths.activate_path(character.node(), "home")?;
        }
        let mut homing = Homing::new(&scene, &text);
        while on_paths.is_animating() {
            on_paths.step(1.0 / FPS)?;
            assert_eq!(homing.advance(&mut scene, &text)?, !on_paths.is_animating());
            for character in text.characters() {
                let at = |scene: &Scene| scene.local(character.node()).unwrap().position;
                assert!(at(&scene).abs_diff_eq(at(&on_paths), 1e-12));
            }
        }
        Ok(())
    }
}
