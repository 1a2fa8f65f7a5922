use super::table::*;

towline::tow_fields!(component! {
    Tow => set_tow, with_targets("Makes the node an axle that a hitch pulls and pushes.")
});
