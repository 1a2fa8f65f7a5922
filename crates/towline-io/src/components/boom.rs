use super::table::*;

towline::boom_fields!(component! {
    Boom => set_boom, with_targets("Holds a camera behind a pivot, and in front of every Collider.")
});
