//! The adapter can say all that a scene file can.

#[path = "../../../towline-host/tests/shared/vocabulary.rs"]
mod shared;

use towline::{NodeId, Scene};

use crate::*;

impl shared::Adapter for Game {
    type Entity = Entity;

    fn spawn(&mut self, [x, y, z]: [f64; 3]) -> Entity {
        self.spawn((LocalPose::at(x, y, z),))
    }

    fn say(&mut self, entity: Entity, component: &str, named: &dyn Fn(&str) -> Entity) {
        let ship = named("ship");
        match component {
            "Aim" => self.insert(entity, Aim::new(ship)),
            "Axes" => self.insert(entity, Axes::new(Axis::NegZ, Axis::PosY).unwrap()),
            "Boom" => self.insert(entity, Boom::new(named("tug")).yaw(-1.5)),
            "Collider" => self.insert(entity, Collider::sphere(3.0)),
            "Constraint" => self.insert(entity, Constraint::new(ship).weight(0.5)),
            "Follow" => self.insert(entity, Follow::new(ship).look_at(true)),
            "FreighterCar" => self.insert(entity, Car::new(named("tug"), 1)),
            "FreighterHead" => {
                self.insert(entity, Trail::by_time(0.25));
                self.insert(entity, Helm::default().cruise_speed(4.0));
            }
            "Model" => {
                let markers = Markers::new([("march", 0.25, "right")]);
                let clips = (
                    Play::new("march"),
                    markers,
                    RootMotion::new("hips"),
                    Blending::ViaRest,
                );
                self.world.insert(entity, clips).unwrap();
                self.insert(entity, towline_io::gltf::knight());
            }
            "On" => self.insert(entity, Handlers(shared::handlers(named))),
            "OnRail" => self.insert(entity, OnRail::new(named("line")).speed(1.0)),
            "Owner" => self.insert(entity, Owner(ship)),
            "Parent" => self.insert(entity, Parent(ship)),
            "Paths" => {
                let Game { world, towline } = self;
                let dock =
                    Path::new(2.0).to(towline.target(world, ship).spot(Spot::new(0.25, 0.5, 1.0)));
                towline.set_path(world, entity, "dock", dock).unwrap();
            }
            "Rail" => self.insert(
                entity,
                Rail::new([DVec3::ZERO, DVec3::Z * 64.0], RailCurve::Smooth).unwrap(),
            ),
            "Feet" => self.insert(
                entity,
                Feet::new(["foot_l", "foot_r"])
                    .max_step(8.0)
                    .max_tilt(0.5)
                    .half_life(0.125),
            ),
            "Spring" => self.insert(
                entity,
                Spring::new()
                    .bone("crest")
                    .drag(0.25)
                    .colliders([ship])
                    .center(ship),
            ),
            "Reach" => self.insert(entity, Reach::new(ship).bone("foot_l").weight(0.5)),
            "Remote" => self.insert(entity, Remote::new().delay(0.5)),
            // Looks are the game's own.
            "Renderable" => {}
            "Surface" => self.insert(entity, Surface::sphere(2.0)),
            "Tow" => self.insert(entity, Tow::new(named("tram"), 2.0)),
            "Velocity" => self.insert(entity, Velocity::new(DVec3::X, DVec3::Y * 0.25)),
            "Velocity6DOF" => self.insert(entity, Velocity::default()),
            "Waypoint" => self.insert(entity, Gate::new(0, 1.0)),
            _ => panic!("the adapter has nothing for {component}"),
        }
    }

    fn act(&mut self, entity: Entity, action: Action) {
        self.towline.act(&mut self.world, entity, action).unwrap();
    }

    fn target(entity: Entity) -> impl towline_host::AsTarget<Entity> {
        Goal::from(entity)
    }

    fn copy(&mut self, entity: Entity) -> Entity {
        self.towline.copy(&mut self.world, entity).unwrap()[&entity]
    }

    fn step(&mut self) -> Vec<EventKind> {
        self.run(1).into_iter().map(|event| event.0).collect()
    }

    fn send_to(&mut self, late: &mut Self) {
        late.join(self, &[towline_io::gltf::knight()]);
    }

    fn scene(&self) -> &Scene {
        self.towline.scene()
    }

    fn node(&self, entity: Entity) -> Option<NodeId> {
        self.towline.node(&self.world, entity)
    }

    fn shown(&self, entity: Entity) -> Option<DVec3> {
        Some(self.towline.drawn(&self.world, entity)?.position())
    }
}

#[test]
fn every_component_and_command_does_what_it_does_in_a_file() {
    shared::check(Game::default, 1e-9);
}
