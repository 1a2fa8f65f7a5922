use super::table::*;

towline::boom_fields!(component! {
    Boom => set_boom, "Holds a camera behind a pivot, and in front of every Collider."
});
