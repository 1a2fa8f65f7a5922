use crate::NodeId;

/// A place in a convoy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Car {
    leader: NodeId,
    index: u32,
}

impl Car {
    /// Car `index` behind `leader`; 0 is the nearest. While that node is dead or no leader, the car stays where it is.
    pub fn new(leader: NodeId, index: u32) -> Self {
        Self { leader, index }
    }

    /// The node whose track it follows.
    #[inline]
    pub fn leader(&self) -> NodeId {
        self.leader
    }

    /// Its place, which does not change when other cars die.
    pub fn index(&self) -> u32 {
        self.index
    }
}

crate::saved::stored_as!(pub v1::Car for Car { leader, index });
