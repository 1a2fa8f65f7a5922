use glam::DAffine3;

use super::playback::Playback;
use super::record::Moment;
use super::{Clips, Instance, UNEXPANDED};
use crate::math::{Matrix, Mirror};
use crate::model::{BoneKey, Local};
use crate::{Model, NodeId, Pose, Scene};

/// # Socket queries
///
/// These give the world matrix of a named bone of the model on `node`, or of a named node on one
/// of its bones, such as a hit box. They change nothing and evaluate only that socket's ancestors.
/// No model, a node without a pose and an unknown name are all `None`.
/// [`Model::socket`](crate::Model::socket) asks in the model's own frame, with no scene.
impl Scene {
    /// Where the socket is now: the same bits as its node holds.
    pub fn socket(&self, node: NodeId, name: &str) -> Option<DAffine3> {
        self.bone_now(node, name)
    }

    /// [`socket`](Self::socket), for a name or a bone's index.
    pub fn bone_now<'a>(&self, node: NodeId, bone: impl Into<BoneKey<'a>>) -> Option<DAffine3> {
        self.socket_now(node, self.seek(node, bone.into())?)
    }

    fn socket_now(&self, node: NodeId, socket: Socket) -> Option<DAffine3> {
        self.local(node)?;
        let Some(bone) = socket.bone.filter(|_| socket.node == UNEXPANDED) else {
            return self.world_matrix(socket.node);
        };
        self.pose_bone(node, bone, 0.0, &mut |node| self.world_matrix(node))
    }

    /// [`bone_now`](Self::bone_now) as it is drawn while [corrections](Self::correct) ease over.
    pub fn drawn_bone(&self, node: NodeId, bone: usize) -> Option<DAffine3> {
        self.local(node)?;
        self.pose_bone(node, bone, 0.0, &mut |node| self.drawn_matrix(node))
    }

    /// Goes on from the `world` matrix of the nearest node, by the clips as they were `ago` seconds back.
    pub(crate) fn pose_bone(
        &self,
        node: NodeId,
        bone: usize,
        ago: f64,
        world: &mut dyn FnMut(NodeId) -> Option<DAffine3>,
    ) -> Option<DAffine3> {
        let Instance {
            model,
            playback,
            bones,
            ..
        } = self.instance(node)?;
        if *bones.get(bone)? != UNEXPANDED {
            return world(bones[bone]);
        }
        let (above, levels) = self.nearest_node(node, bone)?;
        let frame = Matrix::from_affine(&world(above)?);
        Some(
            playback.with_earlier_blend(model, [self.time(), ago], |blend| {
                model.compose_below(frame, levels, bone, |link| {
                    blend.local(link, playback.offset(link))
                })
            }),
        )
    }

    /// The node of the bone or of its nearest ancestor that has one, or else the model's, and how many levels of bones that stands for.
    fn nearest_node(&self, node: NodeId, bone: usize) -> Option<(NodeId, usize)> {
        let Instance { model, bones, .. } = self.instance(node)?;
        let mut upward = std::iter::successors(Some(bone), |&link| model.bones()[link].parent());
        let found = upward.find(|&link| bones[link] != UNEXPANDED);
        Some(found.map_or((node, 0), |link| (bones[link], model.depth(link) + 1)))
    }

    /// Where the socket was at a [`time`](Self::time) within the history that `node`
    /// [records](Self::record_history), with the clips, weights, offsets and rigs of that moment.
    ///
    /// For the time of a step it is, to the bit, what the bone held when that step ended. Between
    /// steps the root and the rigs are interpolated. Writes to the bones' own nodes are not
    /// recorded, and a hit box is where it is on its bone now.
    pub fn socket_at(&self, node: NodeId, name: &str, time: f64) -> Option<DAffine3> {
        self.bone_at(node, name, time)
    }

    /// [`socket_at`](Self::socket_at), for a name or a bone's index.
    pub fn bone_at<'a>(
        &self,
        node: NodeId,
        bone: impl Into<BoneKey<'a>>,
        time: f64,
    ) -> Option<DAffine3> {
        let (history, socket) = (self.history_for(node, time)?, self.seek(node, bone.into())?);
        match self.state_of::<Clips>().records.of(node) {
            Some(record) => {
                let (root, moment) = record.at(history, time)?;
                self.evaluate_socket(node, socket, root, &moment)
            }
            // The record starts with the next step, from the pose that the model has now.
            None => self
                .socket_now(node, socket)
                .filter(|_| time == self.time()),
        }
    }

    /// Where the socket will be in `seconds`, if the clips and fades carry on and the root stays
    /// where it is. It leaves rigs out. `None` also if `seconds` is negative or not finite.
    pub fn socket_ahead(&self, node: NodeId, name: &str, seconds: f64) -> Option<DAffine3> {
        self.bone_ahead(node, name, seconds)
    }

    /// [`socket_ahead`](Self::socket_ahead), for a name or a bone's index.
    pub fn bone_ahead<'a>(
        &self,
        node: NodeId,
        bone: impl Into<BoneKey<'a>>,
        seconds: f64,
    ) -> Option<DAffine3> {
        let (instance, socket) = (self.instance(node)?, self.seek(node, bone.into())?);
        let root = Matrix::from_affine(&self.world_matrix(node)?);
        let time = self.time_after(seconds);
        let nearest = socket.bone.and_then(|bone| self.nearest_node(node, bone));
        if !(seconds >= 0.0
            && time.is_finite()
            && self.contains(nearest.map_or(node, |found| found.0)))
        {
            return None;
        }
        let moment = Moment::new(&instance.playback, time, None);
        self.evaluate_socket(node, socket, root, &moment)
    }

    /// For a bone of a model that records: the model's node, the length of the last step, and the
    /// bone in the model's frame before and after it.
    pub(crate) fn last_step_of_bone(&self, node: NodeId) -> Option<(NodeId, f64, [Matrix; 2])> {
        let clips = self.state_of::<Clips>();
        let (root, bone) = self.model_of_bone(node)?;
        let (socket, history) = (Socket::on_bone(node, bone), self.history(root)?);
        let [before, after] = history.last_step()?;
        // A change of clip is no motion, so both ends are posed by what played during the step.
        let playback = clips.records.of(root)?.at(history, after)?.1.playback;
        let at = |time| {
            let moment = Moment::new(playback, time, Some([time; 2]));
            let matrix = self.evaluate_socket(root, socket, Matrix::IDENTITY, &moment)?;
            Some(Matrix::from_affine(&matrix))
        };
        Some((root, after - before, [at(before)?, at(after)?]))
    }

    /// The local poses that a bone's clips gave it `span` seconds ago and now, if they differ.
    pub(crate) fn clip_step_of_bone(&self, node: NodeId, span: f64) -> Option<[Pose; 2]> {
        let (root, bone) = self.model_of_bone(node)?;
        let instance = self.instance(root)?;
        let poses = [self.time() - span, self.time()]
            .map(|time| clip_pose(&instance.model, &instance.playback, bone, time));
        (poses[0] != poses[1]).then_some(poses)
    }

    /// The node with the model of which this one is a bone, and the bone's index.
    pub(crate) fn model_of_bone(&self, node: NodeId) -> Option<(NodeId, usize)> {
        let mut owners = self.ownership().ancestors(node);
        let root = owners.find(|&root| self.model(root).is_some())?;
        let bone = self.bones(root).iter().position(|&bone| bone == node)?;
        Some((root, bone))
    }

    fn seek(&self, root: NodeId, key: BoneKey<'_>) -> Option<Socket> {
        let bones = self.bones(root);
        let on_bone = |bone: usize| Some(Socket::on_bone(*bones.get(bone)?, bone));
        let name = match &key {
            BoneKey::Index(bone) => return on_bone(*bone),
            BoneKey::Name(name) => name,
        };
        if let Some(bone) = self.model(root)?.bone_index(name) {
            return on_bone(bone);
        }
        let node = self
            .find_socket(root, name)
            .filter(|&node| self.is_waiting(node) == self.is_waiting(root))?;
        self.local(node)?;
        let mut upward = self.spatial().ancestors(node).zip(1..);
        upward.find_map(|(above, depth)| {
            let bone = bones.iter().position(|&bone| bone == above);
            (bone.is_some() || above == root).then_some(Socket { node, bone, depth })
        })
    }

    fn evaluate_socket(
        &self,
        root: NodeId,
        socket: Socket,
        mut frame: Matrix,
        moment: &Moment<'_>,
    ) -> Option<DAffine3> {
        let (model, playback) = (self.model(root)?, moment.playback);
        if let Some(bone) = socket.bone {
            let matrix = playback.with_blend(model, moment.time, |blend| {
                model.compose_down(frame, bone, |link| {
                    let input = |time| clip_pose(model, playback, link, time);
                    let rigged = self.rigged_pose_at(self.bones(root)[link], moment, input);
                    rigged.map_or_else(|| blend.local(link, playback.offset(link)), Local::Pose)
                })
            });
            frame = Matrix::from_affine(&matrix);
        }
        let matrix = self.hang_from(frame, socket, moment)?.to_affine();
        matrix.is_finite().then_some(matrix)
    }

    /// Composes the nodes between a bone, whose world matrix is `frame`, and a socket below it.
    fn hang_from(&self, mut frame: Matrix, socket: Socket, moment: &Moment<'_>) -> Option<Matrix> {
        let (mut short, mut long) = ([socket.node; 32], Vec::new());
        let chain = short.get_mut(..socket.depth).unwrap_or_else(|| {
            long.resize(socket.depth, socket.node);
            &mut long
        });
        let upward = self.spatial().ancestors(socket.node);
        for (link, above) in chain.iter_mut().skip(1).zip(upward) {
            *link = above;
        }
        for &link in chain.iter().rev() {
            let input = self.input_pose(link)?;
            let local = match self.rigged_pose_at(link, moment, |_| input) {
                None if self.local(link) == Some(input) => {
                    Matrix::from_affine(&self.local_matrix(link)?)
                }
                rigged => Matrix::from_pose(&rigged.unwrap_or(input)),
            };
            let mirror = Mirror::of(self.world_pose(self.parent(link)?)?.scale);
            frame = self.inherit(link)?.frame(&frame, mirror).then(&local);
        }
        Some(frame)
    }
}

#[derive(Clone, Copy)]
struct Socket {
    node: NodeId,
    /// The bone that the socket is or hangs from, unless it hangs from the model's own node.
    bone: Option<usize>,
    /// How many links the socket is below that bone or node.
    depth: usize,
}

impl Socket {
    fn on_bone(node: NodeId, bone: usize) -> Self {
        let (bone, depth) = (Some(bone), 0);
        Self { node, bone, depth }
    }
}

fn clip_pose(model: &Model, playback: &Playback, bone: usize, time: f64) -> Pose {
    let offset = playback.offset(bone);
    match playback.with_blend(model, time, |blend| blend.local(bone, offset)) {
        Local::Pose(pose) => pose,
        Local::Matrix(_) => model.bones()[bone].rest(),
    }
}
