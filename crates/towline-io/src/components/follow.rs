use super::table::*;

towline::follow_fields!(component! {
    Follow => set_follow, new("Tracks a target without being its child.")
});
