use super::{Feet, Walker, Walkers};
use crate::{Error, Idle, Mover, NodeId, Scene};

/// # Feet
impl Scene {
    /// Sets the node's feet on the ground from the next step on, or with `None` gives its legs their
    /// inputs back. With the same names they ease on, so a game may set the weight on every frame.
    ///
    /// # Errors
    ///
    /// Also [`Error::ChainTooShort`], for a leg with fewer than `bones` between its ankle and the
    /// pelvis. A name that is not there yet is waited for.
    pub fn set_feet(&mut self, node: NodeId, feet: impl Into<Option<Feet>>) -> Result<(), Error> {
        let feet = feet.into();
        let slot = self.check(node, feet.as_ref(), Feet::validate)?;
        let both = self.feet(node).zip(feet.as_ref());
        let is_same = both.is_some_and(|(old, new)| {
            (&old.ankles, &old.pelvis, old.bones) == (&new.ankles, &new.pelvis, new.bones)
        });
        let mut found = Vec::new();
        if let Some(feet) = feet.as_ref().filter(|_| !is_same) {
            self.check_feet(node, feet)?;
            let expand = |name| self.expand_socket(node, name).unwrap_or(NodeId::DANGLING);
            found.extend(feet.names().map(expand));
        }
        self.edit(
            |own: &mut Walkers, cx| match (own.walkers.get_mut(slot), feet) {
                (Some(walker), Some(feet)) if is_same => {
                    walker.feet = feet;
                    if let Some(pelvis) = walker.body.first().and_then(|&node| cx.space.slot(node))
                    {
                        cx.outbox.redo(pelvis);
                    }
                }
                (_, feet) => {
                    own.unlist(slot, cx);
                    let walker = feet.map(|feet| Walker {
                        feet,
                        found,
                        body: Vec::new(),
                        last: Vec::new(),
                        next: Vec::new(),
                        is_lent: false,
                    });
                    own.walkers.set(node, walker);
                    own.relist(node, cx);
                }
            },
        );
        if !is_same {
            self.bind_names::<Walkers>(node);
        }
        Ok(())
    }

    /// Whether the legs of some feet are long enough. With it an adapter can refuse them before it changes anything.
    #[doc(hidden)]
    pub fn check_feet(&self, node: NodeId, feet: &Feet) -> Result<(), Error> {
        feet.validate()?;
        let find = |name| {
            self.foresee_socket(node, name)
                .unwrap_or((NodeId::DANGLING, None))
        };
        let (found, bones) = (Vec::from_iter(feet.names().map(find)), feet.bones);
        let upward = |start @ (node, _)| {
            self.contains(node)
                .then(|| self.foreseen_ancestors(start).collect())
        };
        match feet.body((node, None), &found, &upward) {
            Err(Some(((node, _), found))) => Err(Error::ChainTooShort { node, bones, found }),
            _ => Ok(()),
        }
    }

    /// The node's feet.
    pub fn feet(&self, node: NodeId) -> Option<&Feet> {
        Some(&self.state_of::<Walkers>().walkers.of(node)?.feet)
    }

    /// The feet that the node holds, or that move it.
    pub(crate) fn explain_feet(&self, node: NodeId, movers: &mut Vec<Mover>) {
        for (model, walker) in self.state_of::<Walkers>().walkers.sorted() {
            if model != node && !walker.body.contains(&node) {
                continue;
            }
            let missing = walker
                .feet
                .names()
                .find(|name| self.find_socket(model, name).is_none());
            let lacks = |what, holds: bool| holds.then_some(Idle::Lacks(model, what));
            let is_over_nothing =
                !walker.last.is_empty() && walker.last.iter().all(|hold| !hold.is_ground);
            let idle = (self.unusable(model))
                .or(missing.map(|name| Idle::NoSocket {
                    model,
                    name: name.to_owned(),
                }))
                .or(lacks("enough bones in each leg", walker.body.is_empty()))
                .or((walker.feet.weight == 0.0).then_some(Idle::NoWeight))
                .or(lacks(
                    "ground under its feet",
                    is_over_nothing || self.is_planar(),
                ));
            let mut mover = Mover::new("feet", idle);
            mover.holder = (model != node).then_some(model);
            movers.push(mover);
        }
    }
}
