//! What an attach costs when other nodes record history.

use bench_harness::{Options, Result, in_turns, time};
use towline::{Keep, NodeId, Pose, Scene};

const PROPS: usize = 1000;

/// Two hands, and props that go from one to the other.
struct Juggler {
    scene: Scene,
    hands: [NodeId; 2],
    props: Vec<NodeId>,
}

impl Juggler {
    fn new(has_history: bool) -> Result<Self> {
        let mut scene = Scene::new();
        let hands = [-1.0, 1.0].map(|x| scene.spawn(Pose::at(x, 0.0, 0.0).with_angle(x)));
        let hands = [hands[0].clone()?, hands[1].clone()?];
        let props = (0..PROPS).map(|_| scene.spawn_child(hands[0], Pose::at(0.0, 0.1, 0.0)));
        let props = props.collect::<std::result::Result<_, _>>()?;
        let other = scene.spawn(Pose::IDENTITY)?;
        scene.record_history(other, has_history.then_some(1.0))?;
        Ok(Self {
            scene,
            hands,
            props,
        })
    }

    /// The milliseconds of the attaches, and of the step that has to forget them.
    fn juggle(&mut self) -> f64 {
        self.hands.reverse();
        let ms = time(|| {
            for &prop in &self.props {
                let attached = self.scene.attach(prop, self.hands[0], Keep::Local);
                attached.expect("a prop can be attached");
            }
            self.scene.step(1.0 / 60.0).expect("the scene can step");
        });
        self.scene.take_events().for_each(drop);
        ms
    }
}

/// The time with a history elsewhere in the scene, over the time without one.
pub(crate) fn cost_of_a_history(options: &Options) -> Result<f64> {
    let (mut with, mut without) = (Juggler::new(true)?, Juggler::new(false)?);
    let [with, without] = in_turns(
        options.rounds_or(200),
        [&mut || with.juggle(), &mut || without.juggle()],
    );
    Ok(with / without)
}
