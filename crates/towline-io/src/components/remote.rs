use super::table::*;

towline::remote_fields!(component! {
    Remote => set_remote, with_targets("Plays a server's samples, which the command addSample gives.")
});
