//! The step that makes a wrong call. The fault comes last in its arguments, behind parts that are
//! right, so that a call which acts before it has checked all is found out.

use std::ptr;

use ingot_ffi::*;

use super::Sim;
use super::calls::Arguments;
use super::change::{Given, Passing};
use super::dice::Dice;
use super::kinds::Kind;

impl Sim {
    pub fn refused_call(&mut self, dice: &mut Dice) {
        let (entity, fault, function) = (self.pick_entity(dice), dice.below(5), dice.below(6));
        let buffer = self.buffers[0].raw;
        let mut spawn = self.chooser(dice).spawn(None, 1, 0);
        let mut values = spawn.values_mut().to_vec();
        values.retain(|given| given.kind != Kind::Quad && given.passing != Passing::Moved);
        values.push(Given::new(Kind::Quad, Some(Kind::Quad.default_val())));
        self.note(format_args!("wrong call {function} with fault {fault}: {entity:x}, {values:?}"));
        let outcome = self.call(|client| {
            let mut arguments = Arguments::new(client, &values);
            let (first, last) = (arguments.values[0], values.len() - 1);
            match fault {
                0 => arguments.values.push(first),
                1 => arguments.values[last].component = 0,
                2 => arguments.values[last].component = u32::MAX,
                3 => arguments.values[last].flags |= INGOT_READ,
                _ => arguments.values[last].flags |= 1 << 31,
            }
            let (world, (values, n), mut out) = (client.world(), arguments.list(), [0; 70]);
            let outcome = match function {
                0 => named!(ingot_spawn(world, values, n, out.as_mut_ptr())),
                1 => named!(ingot_spawn_many(world, values, n, 70, out.as_mut_ptr())),
                2 => named!(ingot_instantiate(world, entity, values, n, 70, out.as_mut_ptr())),
                3 => named!(ingot_edit(world, entity, values, n, ptr::null(), 0)),
                4 => named!(ingot_reserve(world, values, n, 70)),
                _ => named!(ingot_cmd_spawn(buffer, values, n, out.as_mut_ptr())),
            };
            assert_eq!(out, [0; 70], "output written");
            outcome
        });
        // Where a call has a second fault, such as a dead entity, either may be named.
        assert_ne!(outcome.1, INGOT_OK, "{} took a wrong value", outcome.0);
        self.expect(outcome, outcome.1);
    }
}
