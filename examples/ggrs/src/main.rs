//! Two players drive convoys and fire homing missiles, under ggrs's `SyncTestSession`. On every
//! frame it goes back seven, plays them again, and fails if a checksum differs.

use std::error::Error;

use ggrs::{GgrsError, GgrsRequest, SessionBuilder};
use hecs::{Entity, World};
use towline_hecs::glam::DVec3;
use towline_hecs::towline::math::{Rng, sin_cos};
use towline_hecs::*;

const DT: f64 = 1.0 / 60.0;
const FRAMES: u32 = 300;
const ROLLED_BACK: u32 = 7;

// The bits of a player's input, which is all that peers exchange.
const LEFT: u8 = 1;
const FIRE: u8 = 2;

struct Config;

impl ggrs::Config for Config {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = (Snapshot, Rules);
    type Address = ();
}

/// The game's own state, which it rolls back beside towline's.
#[derive(Clone, Copy, Default)]
struct Rules {
    headings: [f64; 2],
    hits: u32,
}

struct Game {
    world: World,
    towline: Towline,
    trucks: [Entity; 2],
    rules: Rules,
}

impl Game {
    fn new() -> Self {
        let mut world = World::new();
        let trucks = [-8.0, 8.0].map(|x| {
            let truck = world.spawn((LocalPose::at(x, 0.0, 0.0), Trail::by_distance(2.0)));
            for index in 0..4 {
                world.spawn((LocalPose::default(), Car::new(truck, index)));
            }
            world.spawn((LocalPose::default(), Boom::new(truck).half_life(0.2)));
            truck
        });
        for (own, other) in [(trucks[0], trucks[1]), (trucks[1], trucks[0])] {
            let turret = Aim::new(other).half_life(0.1);
            world.spawn((LocalPose::at(0.0, 1.0, 0.0), Parent(own), turret));
        }
        Self {
            world,
            towline: Towline::new(),
            trucks,
            rules: Rules::default(),
        }
    }

    fn advance(&mut self, inputs: impl IntoIterator<Item = u8>) -> Result<(), Box<dyn Error>> {
        let Self { world, towline, .. } = self;
        for (player, input) in inputs.into_iter().enumerate() {
            let (truck, heading) = (self.trucks[player], &mut self.rules.headings[player]);
            *heading += if input & LEFT != 0 { 2.0 * DT } else { 0.0 };
            // The platform's own sine would differ between peers.
            let (sin, cos) = sin_cos(*heading);
            let velocity = Velocity::new(DVec3::new(sin, 0.0, cos) * 6.0, DVec3::ZERO);
            world.insert_one(truck, velocity)?;
            if input & FIRE != 0 {
                let start = LocalPose::clone(&*world.get::<&LocalPose>(truck)?);
                let burst = Handler::new(EventKind::PathComplete, Action::despawn());
                let missile = world.spawn((start, Handlers(vec![burst])));
                let flight = Path::new(30.0).to(towline.target(world, self.trucks[1 - player]));
                towline.start_path(world, missile, "strike", flight)?;
            }
        }
        towline.step(world, DT)?;
        let events = towline.take_events();
        self.rules.hits += events
            .filter(|own| own.kind == EventKind::PathComplete)
            .count() as u32;
        Ok(())
    }

    fn checksum(&self) -> u128 {
        u128::from(self.towline.scene().state_digest()) << 32 | u128::from(self.rules.hits)
    }

    fn fulfil(&mut self, request: GgrsRequest<Config>) -> Result<(), Box<dyn Error>> {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                let state = (self.towline.snapshot(&mut self.world), self.rules);
                cell.save(frame, Some(state), Some(self.checksum()));
            }
            GgrsRequest::LoadGameState { cell, .. } => {
                let (snapshot, rules) = cell.load().ok_or("the frame was never saved")?;
                // Missiles that have burst since come back, and those fired since go.
                self.towline.restore(&mut self.world, &snapshot)?;
                self.rules = rules;
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                self.advance(inputs.into_iter().map(|(input, _)| input))?;
            }
        }
        Ok(())
    }
}

fn inputs(frame: u32) -> [u8; 2] {
    let mut rng = Rng::new(frame.into());
    [0.7, 0.3].map(|turning| {
        let mut press = |bit, chance| if rng.next_f64() < chance { bit } else { 0 };
        press(LEFT, turning) | press(FIRE, 0.1)
    })
}

/// Plays the match. `meddle` runs once a frame, outside the session.
fn play(mut meddle: impl FnMut(&mut Game)) -> Result<Game, Box<dyn Error>> {
    let mut session = SessionBuilder::<Config>::new()
        .with_check_distance(ROLLED_BACK as usize)
        .start_synctest_session()?;
    let mut game = Game::new();
    for frame in 0..FRAMES {
        for (player, input) in inputs(frame).into_iter().enumerate() {
            session.add_local_input(player, input)?;
        }
        for request in session.advance_frame()? {
            game.fulfil(request)?;
        }
        meddle(&mut game);
    }
    Ok(game)
}

fn main() -> Result<(), Box<dyn Error>> {
    let game = play(|_| {})?;

    // It ends where a game does that never went back.
    let mut straight = Game::new();
    (0..FRAMES).try_for_each(|frame| straight.advance(inputs(frame)))?;
    assert_eq!(game.checksum(), straight.checksum());
    assert!(game.rules.hits > 20);

    // The session does notice a write that is no part of a frame, however small.
    let cheat = play(|game| {
        if let Ok(mut pose) = game.world.get::<&mut LocalPose>(game.trucks[0]) {
            pose.position.y += 1e-12;
        }
    });
    let error = cheat.err().ok_or("the desync went unnoticed")?;
    assert!(matches!(
        error.downcast_ref(),
        Some(GgrsError::MismatchedChecksum { .. })
    ));

    let hits = game.rules.hits;
    println!("{FRAMES} frames with a rollback of {ROLLED_BACK} on each: {hits} hits, no desync");
    Ok(())
}
