use glam::DAffine3;

use super::{Clips, Playback};
use crate::math::Matrix;
use crate::model::Blend;
use crate::{NodeId, Scene};

/// # Socket queries
///
/// These give the world matrix of a named bone of the model on `node`. They change nothing and
/// evaluate only that bone's ancestors. No model, a node without a pose and an unknown name are
/// all `None`. [`Model::socket`](crate::Model::socket) asks in the model's own frame, with no scene.
impl Scene {
    /// Where the socket is now: the same bits as its node holds.
    pub fn socket(&self, node: NodeId, name: &str) -> Option<DAffine3> {
        self.local(node)?;
        self.world_matrix(self.bones(node)[self.model(node)?.bone_index(name)?])
    }

    /// Where the socket was at a [`time`](Self::time) within the history that `node`
    /// [records](Self::record_history), with the clips, weights and offsets of that moment.
    ///
    /// For the time of a step it is, to the bit, what the bone held when that step ended. Between
    /// steps the root is interpolated. Writes to the bones' own nodes are not recorded.
    pub fn socket_at(&self, node: NodeId, name: &str, time: f64) -> Option<DAffine3> {
        let (history, bone) = (
            self.history_for(node, time)?,
            self.model(node)?.bone_index(name)?,
        );
        match self.state_of::<Clips>().records.of(node) {
            Some(record) => {
                let (root, playback, time) = record.at(history, time)?;
                self.evaluate_socket(node, bone, root, playback, time)
            }
            // The record starts with the next step, from the pose that the model has now.
            None => self.socket(node, name).filter(|_| time == self.time()),
        }
    }

    /// Where the socket will be in `seconds`, if the clips and fades carry on and the root stays
    /// where it is. `None` also if `seconds` is negative or not finite.
    pub fn socket_ahead(&self, node: NodeId, name: &str, seconds: f64) -> Option<DAffine3> {
        let instance = self.state_of::<Clips>().models.of(node)?;
        let bone = instance.model.bone_index(name)?;
        let root = Matrix::from_affine(&self.world_matrix(node)?);
        let time = self.time_after(seconds);
        if !(seconds >= 0.0 && time.is_finite() && self.contains(instance.bones[bone])) {
            return None;
        }
        self.evaluate_socket(node, bone, root, &instance.playback, time)
    }

    fn evaluate_socket(
        &self,
        node: NodeId,
        bone: usize,
        root: Matrix,
        playback: &Playback,
        time: f64,
    ) -> Option<DAffine3> {
        let model = self.model(node)?;
        let matrix = playback.with_samples(model, time, |samples| {
            let mut blend = Blend::new(model, samples);
            model.compose_down(root, bone, |link| blend.local(link, playback.offset(link)))
        });
        matrix.is_finite().then_some(matrix)
    }
}
