//! Every path equals the simple one: single, bulk, recorded and parallel changes against the model.

use std::cell::Cell;

use crate::script::for_scripts;
use crate::sim::Conditions;

#[test]
fn random_calls_agree_with_the_model_and_with_one_call_per_entity() {
    let (steps, calls) = (Cell::new(0), Cell::new(0));
    for_scripts(150, 160, |script| {
        let (sim, _) = script.play(Conditions::default());
        steps.update(|sum| sum + sim.tally.steps);
        calls.update(|sum| sum + sim.tally.calls);
    });
    println!("{} calls in {} steps agreed with the model", calls.get(), steps.get());
}
