//! The plugin can say all that a scene file can.

#[path = "../../../towline-host/tests/shared/vocabulary.rs"]
mod shared;

use bevy_math::DVec3;
use towline::{NodeId, Scene};

use crate::*;

impl shared::Adapter for Game {
    type Entity = Entity;

    fn spawn(&mut self, position: [f64; 3]) -> Entity {
        self.spawn((
            Transform::from_translation(DVec3::from(position).as_vec3()),
            Tracked,
        ))
    }

    fn say(&mut self, entity: Entity, component: &str, named: &dyn Fn(&str) -> Entity) {
        let (mut entity, ship) = (self.entity(entity), named("ship"));
        match component {
            "Aim" => entity.insert(Aim::new(ship)),
            "Axes" => entity.insert(Nose::bevy()),
            "Boom" => entity.insert(Boom::new(named("tug")).yaw(-1.5)),
            "Collider" => entity.insert(BoomCollider::sphere(3.0)),
            "Constraint" => entity.insert(Constraint::new(ship).weight(0.5)),
            "Follow" => entity.insert(Follow::new(ship).look_at(true)),
            "FreighterCar" => entity.insert(Car::new(named("tug"), 1)),
            "FreighterHead" => {
                entity.insert((Leader::by_time(0.25), Helm::default().cruise_speed(4.0)))
            }
            "Model" => entity.insert((
                Model::from(towline_io::gltf::knight()),
                Play::new("march"),
                Markers::new([("march", 0.25, "right")]),
                RootMotion::new("hips"),
                ClipBlending::VIA_REST,
            )),
            "On" => entity.insert(Handlers(shared::handlers(named))),
            "OnRail" => entity.insert(OnRail::new(named("line")).speed(1.0)),
            "Owner" => entity.insert(OwnedBy(ship)),
            "Parent" => entity.insert(AttachedTo(ship)),
            "Paths" => {
                let dock = Path::new(2.0).to(Target::spot(ship, Spot::new(0.25, 0.5, 1.0)));
                entity.insert(Paths(vec![dock.named("dock")]))
            }
            "Rail" => {
                entity.insert(Rail::new([Vec3::ZERO, Vec3::Z * 64.0], RailCurve::Smooth).unwrap())
            }
            "Feet" => entity.insert(
                Feet::new(["foot_l", "foot_r"])
                    .max_step(8.0)
                    .max_tilt(0.5)
                    .half_life(0.125),
            ),
            "Spring" => entity.insert(
                Spring::new()
                    .bone("crest")
                    .drag(0.25)
                    .colliders([ship])
                    .center(ship),
            ),
            "Reach" => entity.insert(Reach::new(ship).bone("foot_l").weight(0.5)),
            "Remote" => entity.insert(Remote::default().delay(0.5)),
            // Looks are Bevy's own.
            "Renderable" => &mut entity,
            "Surface" => entity.insert(Surface::sphere(2.0)),
            "Tow" => entity.insert(Tow::new(named("tram"), 2.0)),
            "Velocity" => entity.insert(Velocity::new(Vec3::X, Vec3::Y * 0.25)),
            "Velocity6DOF" => entity.insert(Velocity::default()),
            "Waypoint" => entity.insert(Gate::new(0, 1.0)),
            _ => panic!("the plugin has nothing for {component}"),
        };
    }

    fn act(&mut self, entity: Entity, action: Action) {
        self.entity(entity).act(action);
    }

    fn target(entity: Entity) -> impl towline_host::AsTarget<Entity> {
        Target::from(entity)
    }

    fn copy(&mut self, entity: Entity) -> Entity {
        self.linked_clone(entity)
    }

    fn step(&mut self) -> Vec<EventKind> {
        self.run(1).into_iter().map(|event| event.0).collect()
    }

    fn send_to(&mut self, late: &mut Self) {
        late.join(self, &[towline_io::gltf::knight()]);
    }

    fn scene(&self) -> &Scene {
        self.towline().scene()
    }

    fn node(&self, entity: Entity) -> Option<NodeId> {
        self.towline().node(entity)
    }

    fn shown(&self, entity: Entity) -> Option<DVec3> {
        Some(
            self.get::<GlobalTransform>(entity)?
                .translation()
                .as_dvec3(),
        )
    }
}

#[test]
fn every_component_and_command_does_what_it_does_in_a_file() {
    shared::check(Game::new, 1e-4);
    shared::check(
        || Game::stepping(TowlinePlugin::fixed().interpolate(false), 1.0),
        1e-4,
    );
}
