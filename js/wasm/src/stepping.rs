//! The stages of a step, and the cast that JavaScript lends to booms.

use towline::{Interpolator, Probe, Scene};
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::handle::to_number;
use crate::stage::Stage;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "{ cast(probe: Float64Array): number | undefined }")]
    pub type Caster;

    /// It never throws.
    #[wasm_bindgen(method)]
    fn cast(this: &Caster, probe: &[f64]) -> Option<f64>;
}

fn lent(caster: &Caster) -> impl FnMut(Probe) -> Option<f64> {
    move |probe| {
        let ([x, y, z], [dx, dy, dz]) = (probe.origin.to_array(), probe.direction.to_array());
        let (camera, target) = (to_number(probe.camera), probe.target.map_or(0.0, to_number));
        caster.cast(&[
            camera,
            target,
            x,
            y,
            z,
            dx,
            dy,
            dz,
            probe.length,
            probe.radius,
        ])
    }
}

pub fn first_record(scene: &Scene) -> Interpolator {
    let mut steps = Interpolator::default();
    steps.record(scene);
    steps
}

#[wasm_bindgen]
impl Stage {
    /// A step that was left unfinished gets the cast too.
    pub fn begin_step(&mut self, dt: f64, caster: Option<Caster>, finishes: bool) -> Result {
        if self.is_stepping() && dt >= 0.0 && dt.is_finite() {
            self.finish(caster.as_ref())?;
        }
        self.stage.begin_step(dt)?;
        if finishes {
            self.finish(caster.as_ref())
        } else {
            Ok(())
        }
    }

    pub fn place_followers(&mut self, caster: Option<Caster>) {
        let scene = self.stage.scene_mut();
        match caster {
            Some(caster) => scene.casting(lent(&caster)).place_followers(),
            None => scene.place_followers(),
        }
    }

    pub fn finish_step(&mut self, caster: Option<Caster>) -> Result {
        if self.is_stepping() {
            self.finish(caster.as_ref())
        } else {
            Ok(())
        }
    }

    pub fn is_stepping(&self) -> bool {
        self.stage.scene().is_stepping()
    }

    pub fn is_animating(&self) -> bool {
        self.stage.scene().is_animating()
    }

    pub fn tick(&self) -> f64 {
        self.stage.tick() as f64
    }

    pub fn time(&self) -> f64 {
        self.stage.time()
    }

    pub fn dt(&self) -> Option<f64> {
        self.stage.dt()
    }
}

impl Stage {
    fn finish(&mut self, caster: Option<&Caster>) -> Result {
        let mut cast = caster.map(lent);
        let cast = cast.as_mut().map(|cast| cast as _);
        let outcome = self.stage.finish_step_casting(cast);
        if let Some(steps) = self.steps.as_mut().filter(|_| self.stage.dt() > Some(0.0)) {
            steps.record(self.stage.scene());
        }
        self.gather();
        if self.events.end_step() {
            let (name, warning) = (self.stage.name(), towline::Warning::EventsDropped);
            self.warnings.push(format!("{name}: {warning}"));
        }
        Ok(outcome?)
    }
}
