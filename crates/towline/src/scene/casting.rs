use std::cell::RefCell;

use super::Scene;
use crate::{Error, Event, Probe};

/// A scene whose booms and feet meet a host's world: see [`Scene::casting`].
#[derive(Debug)]
pub struct Casting<'a, F> {
    scene: &'a mut Scene,
    cast: RefCell<F>,
}

impl Scene {
    /// Lends the scene a cast, which its booms and feet use in place of its colliders for the calls of the result.
    ///
    /// `cast` gives the distance at which the ball first touches something, if it does. It may be
    /// asked more than once for a boom in a step. Nothing stores it.
    ///
    /// ```
    /// # use towline::{Boom, Pose, Scene};
    /// let mut scene = Scene::new();
    /// let camera = scene.spawn(Pose::IDENTITY)?;
    /// scene.set_boom(camera, Boom::new([0.0, 1.0, 0.0]))?;
    /// scene.casting(|probe| Some(probe.length / 2.0)).step(1.0 / 60.0)?;
    /// assert_eq!(scene.world_position(camera), Some([0.0, 1.0, -2.5].into()));
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn casting<F: FnMut(Probe) -> Option<f64>>(&mut self, cast: F) -> Casting<'_, F> {
        Casting {
            scene: self,
            cast: RefCell::new(cast),
        }
    }
}

/// Each is the [`Scene`] call of the same name.
#[allow(missing_docs)]
impl<F: FnMut(Probe) -> Option<f64>> Casting<'_, F> {
    pub fn step(&mut self, dt: f64) -> Result<(), Error> {
        self.scene.begin_step(dt)?;
        self.finish_step()
    }

    pub fn place_followers(&mut self) {
        self.scene
            .place(Some(&|probe| self.cast.borrow_mut()(probe)));
    }

    pub fn finish_step(&mut self) -> Result<(), Error> {
        self.scene
            .finish(None, Some(&|probe| self.cast.borrow_mut()(probe)))
    }

    pub fn finish_step_with(
        &mut self,
        mut callback: impl FnMut(&mut Scene, &Event),
    ) -> Result<(), Error> {
        let cast = |probe| self.cast.borrow_mut()(probe);
        self.scene.finish(Some(&mut callback), Some(&cast))
    }
}
