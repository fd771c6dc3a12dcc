//! Registering components, and asking about them.

use super::World;
use crate::component::{Component, ComponentDesc, ComponentFlags, ComponentId};
use crate::diag::{Result, fault};
use crate::memory::Ref;
use core::ffi::CStr;

impl World {
    /// # Safety
    /// The description's pointers are good, and its hooks until the world is freed or they are replaced.
    pub unsafe fn register(&self, desc: &ComponentDesc<'_>) -> Result<ComponentId> {
        self.access.owner()?;
        if !desc.flags.contains(ComponentFlags::REPLACE_HOOKS) {
            // SAFETY: the caller's promise.
            return unsafe { self.registry.register(desc) }.map(|component| component.id);
        }
        // SAFETY: the caller's promise; registering compared the kinds of hook, and nothing else runs.
        self.structural(|| unsafe {
            let component = self.registry.register(desc)?;
            match self.storage.store(component.id) {
                Some(store) => store.rehash(|| component.replace_hooks(desc))?,
                None => component.replace_hooks(desc),
            }
            Ok(component.id)
        })
    }

    pub fn find_component(&self, name: &CStr) -> Result<Option<ComponentId>> {
        self.access.owner()?;
        Ok(self.registry.find(name).map(|component| component.id))
    }

    pub fn component(&self, id: ComponentId) -> Result<Ref<Component>> {
        self.access.owner()?;
        self.registry.get(id)
    }

    /// The values of a shared component that some entity has, in the order in which they came into use.
    pub fn shared_values(
        &self,
        id: ComponentId,
    ) -> Result<impl Iterator<Item = *const u8> + use<>> {
        if !self.component(id)?.is_shared() {
            return Err(fault!(InvalidArgument, "it is not shared; register it with INGOT_SHARED")
                .component(id));
        }
        let values = self
            .storage
            .store(id)
            .into_iter()
            .flat_map(|store| store.used.iter(|value| &value.links));
        Ok(values.map(|value| value.data.cast_const()))
    }
}
