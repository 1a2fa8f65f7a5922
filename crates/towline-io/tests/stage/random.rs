//! Seeded scenes with every kind of driver, command and handler, many of which get refused.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub(crate) const TICKS: u64 = 90;
const ENTITIES: usize = 24;
/// Names past the file's own entities, which only a `spawn` brings to life.
const NAMES: usize = ENTITIES + 3;

pub(crate) fn scene(seed: u64) -> String {
    let mut dice = Dice(Rng::with_seed(seed));
    let mut scene = Map::new();
    for index in 0..ENTITIES {
        scene.insert(name(index), dice.entity(index));
    }
    let mut timeline: Vec<_> = (0..60).map(|_| dice.command()).collect();
    timeline.extend((ENTITIES..NAMES).map(|index| dice.spawn(index)));
    for command in &mut timeline {
        command["tick"] = json!(dice.0.u64(..TICKS));
    }
    scene.insert("$timeline".to_owned(), json!(timeline));
    format!("{:#}", Value::Object(scene))
}

fn name(index: usize) -> String {
    format!("e{index:02}")
}

struct Dice(Rng);

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    /// Not `usize`, whose draws depend on the platform.
    fn below(&mut self, limit: usize) -> usize {
        self.0.u32(..limit as u32) as usize
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.below(words.len())]
    }

    fn point(&mut self, reach: f64) -> [f64; 3] {
        [(); 3].map(|()| self.between(-reach, reach))
    }

    fn anyone(&mut self) -> String {
        name(self.below(NAMES))
    }

    fn ease(&mut self) -> &'static str {
        towline::Ease::ALL[self.below(towline::Ease::ALL.len())].name()
    }

    fn transform(&mut self) -> Value {
        let ([x, y, z], [qx, qy, qz]) = (self.point(20.0), self.point(1.0));
        json!({"x": x, "y": y, "z": z, "qx": qx, "qy": qy, "qz": qz, "sx": self.between(0.8, 1.25)})
    }

    fn velocity(&mut self) -> Value {
        let ([vx, vy, vz], [wx, wy, wz]) = (self.point(5.0), self.point(2.0));
        json!({"vx": vx, "vy": vy, "vz": vz, "wx": wx, "wy": wy, "wz": wz})
    }

    fn follow(&mut self) -> Value {
        let mut follow = json!({"target": self.anyone(), "offset": self.point(2.0)});
        for switch in [
            "inheritVelocity",
            "ride",
            "snapPosition",
            "snapRotation",
            "lookAt",
        ] {
            follow[switch] = json!(self.0.bool());
        }
        for number in ["halfLife", "turnHalfLife", "stopDistance", "maxSpeed"] {
            follow[number] = json!(self.0.bool().then(|| self.between(0.1, 2.0)));
        }
        follow
    }

    fn target(&mut self) -> Value {
        match self.below(4) {
            0 => json!(self.point(10.0)),
            1 => json!({"entity": self.anyone(), "offset": self.point(1.0)}),
            2 => json!({"entity": name(0), "socket": "hand_l"}),
            _ => json!({"entity": self.anyone(), "surface": [self.0.f64(), self.0.f64(), 0.5]}),
        }
    }

    fn path(&mut self, is_active: bool) -> Value {
        json!({
            "speed": self.between(30.0, 120.0), "ease": self.ease(), "active": is_active,
            "hold": self.between(0.0, 0.2), "loop": self.below(4) == 0, "faceForward": self.0.bool(),
            "waypoints": [{"to": self.target()}, {"to": self.target(), "controls": [self.target()]}],
        })
    }

    /// Every entity has a path and a surface, so that any command may name them. The rest goes
    /// by its index, so that each scene has every kind.
    fn entity(&mut self, index: usize) -> Value {
        let shape = self.pick(&["plane", "box", "sphere", "cylinder"]);
        let mut components = json!({
            "Transform": self.transform(), "Surface": {"shape": shape, "radius": 2},
            "Paths": {"go": self.path(index % 12 >= 10)}, "Loot": {"gold": index},
        });
        let mut tags = Vec::new();
        match index % 12 {
            0 => {
                let clip = self.pick(&["swing", "walk", "march"]);
                components["Model"] = json!({
                    "src": "builtin:knight", "clip": clip, "speed": self.between(-2.0, 2.0),
                    "rootMotion": "hips", "markers": [{"clip": "march", "time": 0.25, "name": "step"}],
                });
                components["Velocity"] = self.velocity();
                components["Aim"] =
                    json!({"bone": "head", "target": self.target(), "halfLife": 0.1});
                components["Reach"] = json!([{"bone": "hand_r", "target": self.target(), "bones": 2 + self.below(3)}]);
            }
            1 => {
                tags.push("freighter-head");
                let spacing = if index == 1 {
                    "carSpacingSeconds"
                } else {
                    "carSpacingDistance"
                };
                components["FreighterHead"] =
                    json!({spacing: self.between(0.1, 0.5), "turnRate": 4});
                components["Velocity"] = json!({});
            }
            2 | 3 => {
                components["FreighterCar"] =
                    json!({"index": self.below(3), "headEntityId": name(index / 12 * 12 + 1)})
            }
            4 => {
                tags.push("waypoint");
                components["Waypoint"] = json!({"index": index, "radius": 12});
            }
            5 => {
                tags.push("asteroid");
                components["Collider"] = json!({"radius": 3});
                components["Rail"] = json!({"points": [self.point(9.0), self.point(9.0), self.point(9.0)], "closed": index > 12});
                components["Renderable"] = json!({"shape": "sphere", "radius": 3, "color": "teal"});
            }
            6 => {
                components["Parent"] =
                    json!({"entity": name(0), "socket": self.pick(&["hand_r", "head"])})
            }
            7 => components["Parent"] = json!({"entity": name(ENTITIES + index / 12)}),
            8 | 9 => {
                components["Follow"] = self.follow();
                components["Parent"] = json!({"entity": name(self.below(index))});
                components["Owner"] = json!({"entity": name(self.below(index))});
            }
            _ => {
                // Only on completion, which takes a step, so that handlers cannot loop.
                let handlers = [self.command(), self.command()]
                    .map(|command| json!({"event": "pathComplete", "do": command}));
                components["On"] = json!(handlers);
            }
        }
        json!({"tags": tags, "components": components})
    }

    fn spawn(&mut self, index: usize) -> Value {
        // Any kind without handlers, which would nest without end.
        let kind = self.below(10);
        let mut command = self.entity(kind);
        command["op"] = json!("spawn");
        command["node"] = json!(name(index));
        command
    }

    fn command(&mut self) -> Value {
        let (seconds, ease) = (self.between(0.1, 1.0), self.ease());
        let mut command = match self.below(37) {
            0 => {
                json!({"op": "attach", "to": self.anyone(), "keep": self.pick(&["world", "position", "local"])})
            }
            1 => {
                json!({"op": "attach", "to": self.anyone(), "socket": "head", "at": self.point(1.0)})
            }
            2 => json!({"op": "detach"}),
            3 => json!({"op": "own", "by": self.0.bool().then(|| self.anyone())}),
            4 => {
                let index = self.below(NAMES);
                return self.spawn(index);
            }
            5 => {
                json!({"op": "set", "components": {"Velocity": self.velocity(), "Loot": {"keys": 1}}})
            }
            6 => json!({"op": "set", "components": {"Follow": self.follow()}}),
            7 => {
                json!({"op": "set", "components": {"Model": {"src": "builtin:knight", "clip": self.below(2), "expand": self.0.bool()}}})
            }
            8 => json!({"op": "set", "components": {"Paths": {"go": self.path(true)}}}),
            9 => json!({"op": "teleport", "to": self.point(20.0)}),
            10 => json!({"op": "despawn"}),
            11 => json!({"op": "activatePath", "path": "go"}),
            12 => json!({"op": "deactivatePath"}),
            13 => {
                json!({"op": "spin", "axis": self.point(1.0), "turns": 2, "seconds": seconds, "ease": ease})
            }
            14 => json!({"op": "moveTo", "to": self.point(9.0), "seconds": seconds, "ease": ease}),
            15 => {
                json!({"op": "turnTo", "to": self.between(-3.0, 3.0), "seconds": seconds, "ease": ease})
            }
            16 => json!({"op": "scaleTo", "to": self.between(0.8, 1.25), "seconds": seconds}),
            17 => json!({"op": "detach", "keepVelocity": true}),
            18 => {
                json!({"op": "attach", "to": self.anyone(), "inherit": ["position"], "pose": self.transform(), "keepVelocity": self.0.bool()})
            }
            19 => {
                json!({"op": "set", "components": {"Constraint": {"sources": [{"entity": self.anyone()}], "weight": 0.5}}})
            }
            20 => json!({"op": "set", "components": {"Reach": {"target": self.point(9.0)}}}),
            22 if self.0.bool() => {
                let clips = json!([{"clip": 0, "at": 0, "sync": false}, {"clip": 1, "at": [1, 1]}, {"clip": 2, "at": 2, "phase": 0.25}]);
                return json!({"op": "play", "node": name(0), "clips": clips, "at": seconds, "fade": seconds});
            }
            23 if self.0.bool() => {
                return json!({"op": "setLayer", "node": name(0), "at": [seconds, 0.3]});
            }
            21 | 22 => {
                let mode = self.pick(&["blend", "override", "additive"]);
                return json!({"op": "play", "node": name(0), "clip": self.below(3), "layer": self.below(3), "mode": mode, "fade": seconds, "loop": self.0.bool()});
            }
            23 => json!({"op": "stopLayer", "layer": self.below(3), "fade": seconds}),
            24 => json!({"op": "blendTo", "to": self.anyone(), "seconds": seconds, "ease": ease}),
            25 => {
                json!({"op": "set", "components": {"Boom": {"target": self.target(), "length": 20, "halfLife": seconds}}})
            }
            26 => {
                json!({"op": "set", "components": {"Tow": {"target": self.target(), "length": 3}}})
            }
            27 | 28 => {
                let on = json!({"rail": self.pick(&["e05", "e17"]), "speed": 40, "ends": self.pick(&["loop", "bounce"])});
                json!({"op": "set", "components": {"OnRail": on}})
            }
            29 => json!({"op": "stopBlend"}),
            30 => {
                return json!({"op": "setLayer", "node": name(0), "layer": self.below(2), "weight": seconds, "speed": self.between(-2.0, 2.0)});
            }
            31 => {
                return json!({"op": "setBoneOffset", "node": name(0), "bone": "head", "offset": self.0.bool().then(|| self.transform())});
            }
            32 => return json!({"op": "pauseClips", "node": name(0), "paused": self.0.bool()}),
            33 => json!({"op": self.pick(&["pausePath", "pauseTweens"]), "paused": self.0.bool()}),
            34 => json!({"op": "recordWindow", "seconds": self.0.bool().then_some(seconds)}),
            35 => {
                let patch = json!({self.pick(&["Aim", "Reach"]): {"target": self.target(), "weight": seconds}});
                return json!({"op": "set", "node": name(0), "rig": self.below(2), "components": patch});
            }
            _ => json!({"op": "cancelTweens"}),
        };
        command["node"] = json!(self.anyone());
        command
    }
}
