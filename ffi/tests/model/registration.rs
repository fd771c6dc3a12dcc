//! Each allocation of a registration fails in turn: through a buffer, and for a name that is known.

use std::ffi::{CStr, CString, c_void};
use std::ptr::{null, null_mut};

use ingot_ffi::*;

use crate::memory::{for_each_failure, persist};
use crate::support::{Failure, Host, PoolKind, desc, field};

const VALUES: u8 = 100;

fn component(name: &CStr, flags: u32, fields: &[ingot_field]) -> ingot_component_desc {
    let (name, field_count, fields) = (name.as_ptr(), fields.len(), fields.as_ptr());
    ingot_component_desc { name, flags, size: 2, fields, field_count, ..desc() }
}

#[test]
fn a_failed_registration_through_a_buffer_uses_up_no_name() {
    for_each_failure(|failure| {
        let (host, mut buffer) = (Host::new(64, PoolKind::Absent), null_mut());
        ok!(ingot_commands_new(host.world, &mut buffer));
        host.allocator.fail(failure);
        let mut struck = false;
        // Enough for the tables to grow.
        for i in 0..20 {
            let name = CString::new(format!("Late {i}")).expect("no NUL");
            let constants = [(c"Off", 0), (c"On", 1)];
            let constants =
                constants.map(|(name, value)| ingot_constant { name: name.as_ptr(), value });
            let mode = ingot_type_desc {
                name: name.as_ptr(),
                size: 1,
                element: INGOT_FIELD_U8,
                constants: constants.as_ptr(),
                constant_count: constants.len(),
                ..desc()
            };
            let (mut kind, mut id) = (0, 0);
            struck |=
                persist(&host, || c!(ingot_cmd_type_register(buffer, &mode, &mut kind)), || {});
            let fields = [field(c"modes", kind, 0..2)];
            let late = component(&name, INGOT_SHARED * (i % 2), &fields);
            let unknown = || assert_eq!(c!(ingot_component_find(host.world, name.as_ptr())), 0);
            let register = || c!(ingot_cmd_component_register(buffer, &late, &mut id));
            struck |= persist(&host, register, unknown);
            struck |=
                persist(&host, || c!(ingot_add(host.world, INGOT_GLOBALS, id, null())), || {});
        }
        host.validate();
        struck || host.allocator.refusals() > 0
    });
}

#[test]
fn a_typed_description_that_cannot_be_kept_leaves_shared_values_as_they_were() {
    let fields = [field(c"number", INGOT_FIELD_U8, 0..1), field(c"", INGOT_FIELD_PADDING, 1..2)];
    let [untyped, typed] =
        [&[], &fields[..]].map(|fields| component(c"Tint", INGOT_SHARED, fields));
    for_each_failure(|failure| {
        let (host, mut id) = (Host::new(64, PoolKind::Absent), 0);
        ok!(ingot_component_register(host.world, &untyped, &mut id));
        // Spawns an entity for each number, and returns how many values there are then.
        let spawn_all = |padding: u8| {
            for bytes in (0..VALUES).map(|number| [number, padding]) {
                let value = ingot_value { component: id, flags: 0, data: bytes.as_ptr().cast() };
                ok!(ingot_spawn(host.world, &value, 1, null_mut()));
            }
            let mut total = 0;
            ok!(ingot_shared_values(host.world, id, null_mut(), 0, &mut total));
            total
        };
        spawn_all(1);
        let before = host.checksum();
        let unchanged = || assert_eq!((host.checksum(), spawn_all(1)), (before, VALUES.into()));
        host.allocator.fail(failure);
        let struck =
            persist(&host, || c!(ingot_component_register(host.world, &typed, &mut 0)), unchanged);
        let struck = host.allocator.fail(Failure::Never) > 0 || struck;
        assert_eq!(spawn_all(2), VALUES.into());
        host.validate();
        struck
    });
}

unsafe extern "C" fn idle(_: *mut c_void, _: *const ingot_view) {}

unsafe extern "C" fn always(_: *mut c_void, _: *const ingot_world) -> bool {
    true
}

#[test]
fn a_system_that_runs_once_can_be_added_again_after_a_failure() {
    for_each_failure(|failure| {
        let host = Host::new(64, PoolKind::InWait);
        let (name, flags) = (c"once".as_ptr(), INGOT_ONCE);
        let once =
            ingot_system_desc { name, flags, r#fn: Some(idle), condition: Some(always), ..desc() };
        host.allocator.fail(failure);
        let mut struck =
            persist(&host, || c!(ingot_system_add(host.world, &once, null_mut())), || {});
        struck |= persist(&host, || c!(ingot_update(host.world, 1.0)), || {});
        host.validate();
        struck || host.allocator.refusals() > 0
    });
}
