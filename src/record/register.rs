//! Registering the types that a command names, on whatever thread records it.

use super::Lane;
use crate::component::{ComponentDesc, ComponentFlags, ComponentId, Registration};
use crate::diag::{Result, fault};
use crate::types::{TypeDesc, TypeId};

impl Lane {
    /// Registers at once, and records nothing.
    ///
    /// # Safety
    /// The description's pointers are good, and its hooks until the world is freed or they are replaced.
    pub unsafe fn register(&self, desc: &ComponentDesc<'_>) -> Result<ComponentId> {
        self.check_open()?;
        if desc.flags.contains(ComponentFlags::REPLACE_HOOKS) {
            return Err(fault!(
                InvalidArgument,
                "only the owner replaces hooks; call ingot_component_register"
            ));
        }
        // SAFETY: the caller's promise.
        let registered = self.in_hook(|| unsafe { self.registry.register(desc) });
        let Registration { component, compared, better } = self.fail_job_for_memory(registered)?;
        let Some(fields) = better else { return Ok(component.id) };
        if component.is_shared()
            && component.hooks().equals.is_none()
            && !fields.has_same_padding(&compared)
        {
            let text = fault!(
                Busy,
                "it is shared, and was registered without the padding that this description has, \
                 so its values must be compared anew; register this one on the owner first"
            );
            return Err(text.component(component.id));
        }
        let fields = self.fail_job_for_memory(self.registry.keep(fields))?;
        if self.registry.redescribe(&component, compared, fields, desc.flags) {
            return Ok(component.id);
        }
        // SAFETY: the caller's promise.
        unsafe { self.register(desc) }
    }

    /// Registers at once, and records nothing.
    ///
    /// # Safety
    /// The description's pointers are good, and its functions as long as a component's hooks are.
    pub unsafe fn register_type(&self, desc: &TypeDesc<'_>) -> Result<TypeId> {
        self.check_open()?;
        // SAFETY: the caller's promise.
        self.fail_job_for_memory(unsafe { self.registry.types.register(desc) })
    }
}
