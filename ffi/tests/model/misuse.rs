//! No input makes the library crash, leak, or do half of a call.

use crate::script::for_scripts;
use crate::wild::Wild;

#[test]
fn wrong_calls_in_any_order_leave_the_world_valid() {
    for_scripts(250, 400, |script| {
        let wild = Wild::new(&script.setup);
        script.steps.iter().for_each(|step| wild.step(step));
    });
}
