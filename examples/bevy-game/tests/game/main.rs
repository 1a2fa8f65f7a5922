//! The plugin inside the whole of Bevy, with no window.

mod clips;
mod models;
mod names;
mod physics;
mod play;
mod player;
mod readme;
mod rigs;
mod scenes;
mod worlds;

use std::path::Path as FilePath;
use std::time::Duration;

use bevy::app::Plugins;
use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use towline_bevy::game_prelude::*;

use player::Plays;

const KNIGHT: &str = include_str!("../../assets/knight.gltf");

struct Game {
    app: App,
    /// Stands for the assets folder.
    files: Dir,
}

impl Game {
    /// Runs at 100 frames a second, so that some frames have no fixed step.
    fn new<M>(plugins: impl Plugins<M>) -> Self {
        let files = Dir::default();
        files.insert_asset_text(FilePath::new("knight.gltf"), KNIGHT);
        files.insert_asset(
            FilePath::new("knight.bin"),
            include_bytes!("../../assets/knight.bin"),
        );
        let root = files.clone();
        let source =
            AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
        let mut app = App::new();
        app.register_asset_source(AssetSourceId::Default, source)
            .add_plugins(DefaultPlugins.build().disable::<LogPlugin>())
            .add_plugins(plugins)
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
                10,
            )));
        app.finish();
        app.cleanup();
        app.update();
        Self { app, files }
    }

    fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    fn write(&self, file: &str, bytes: impl Into<Vec<u8>>) {
        self.files.insert_asset(FilePath::new(file), bytes.into());
    }

    fn model(&self, file: &str, clip: usize) -> (WorldAssetRoot, Plays) {
        Plays::load(self.app.world().resource(), file, clip)
    }

    /// The file's scene, and its model for towline to play.
    fn animated(&self, file: &'static str) -> (WorldAssetRoot, Model) {
        (self.model(file, 0).0, Model::load(file))
    }

    fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.app.world().get(entity)
    }

    fn is_loaded(&self, model: Entity) -> bool {
        self.app.world().resource::<Towline>().is_loaded(model)
    }

    fn the<T: Component>(&mut self) -> Entity {
        let mut all = self.world().query_filtered::<Entity, With<T>>();
        all.single(self.app.world()).unwrap()
    }

    fn named(&mut self, name: &str) -> Entity {
        let mut all = self.world().query::<(Entity, &Name)>();
        let mut all = all.iter(self.app.world());
        all.find(|row| row.1.as_str() == name).expect(name).0
    }

    /// The model's descendant of this name, by Bevy's links alone.
    fn bone(&self, model: Entity, name: &str) -> Option<Entity> {
        self.get::<Children>(model)?.iter().find_map(|child| {
            let is_it = self
                .get::<Name>(child)
                .is_some_and(|own| own.as_str() == name);
            is_it.then_some(child).or_else(|| self.bone(child, name))
        })
    }

    /// What Bevy would draw.
    fn drawn(&self, entity: Entity) -> GlobalTransform {
        *self.get(entity).unwrap()
    }

    /// Runs frames, and returns their events.
    fn run(&mut self, frames: u32) -> Vec<TowlineEvent> {
        let mut events = Vec::new();
        for _ in 0..frames {
            self.app.update();
            events.extend(
                self.world()
                    .resource_mut::<Messages<TowlineEvent>>()
                    .drain(),
            );
        }
        events
    }

    /// Runs frames until something has loaded, and returns their events.
    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&mut Self) -> bool) -> Vec<TowlineEvent> {
        let mut events = Vec::new();
        for _ in 0..20_000 {
            events.extend(self.run(1));
            if is_done(self) {
                return events;
            }
            std::thread::yield_now();
        }
        panic!("it never happened");
    }

    /// Checks that `rider` is drawn at `local` on `parent`, in this very frame.
    #[track_caller]
    fn assert_rides(&self, rider: Entity, parent: Entity, local: Transform) {
        let (actual, expected) = (
            self.drawn(rider).affine(),
            (self.drawn(parent) * local).affine(),
        );
        let slack = 1e-4 * expected.translation.length().max(1.0);
        assert!(
            actual.abs_diff_eq(expected, slack),
            "{actual} is not {expected}"
        );
    }

    /// `assert_rides` over many frames, in which the parent must really move.
    #[track_caller]
    fn assert_keeps_riding(&mut self, rider: Entity, parent: Entity, local: Transform) {
        let (start, mut farthest) = (self.drawn(parent).translation(), 0.0_f32);
        for _ in 0..60 {
            self.assert_rides(rider, parent, local);
            farthest = farthest.max(self.drawn(parent).translation().distance(start));
            self.run(1);
        }
        assert!(farthest > 0.1, "it moved by only {farthest}");
    }
}

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

/// Every way to schedule the plugin.
fn plugins() -> [TowlinePlugin; 3] {
    [
        TowlinePlugin::default(),
        TowlinePlugin::fixed().interpolate(false),
        TowlinePlugin::fixed(),
    ]
}

fn real_model(file: &str) -> Vec<u8> {
    std::fs::read(FilePath::new(&std::env::var("MODELS").unwrap()).join(file)).unwrap()
}
