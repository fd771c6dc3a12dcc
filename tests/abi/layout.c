/* Where every field of every struct lies, with pointers of 32 and of 64 bits. It only has to compile.
 * No number here may change. A struct without a SIZE line may gain fields at its end. */
#include <ingot/ingot.h>

#define BYTES(on32, on64) (sizeof(void *) == 4 ? (on32) : (on64))
#define AT(type, field, on32, on64) _Static_assert(offsetof(type, field) == BYTES(on32, on64), #field " moved")
#define SIZE(type, on32, on64) _Static_assert(sizeof(type) == BYTES(on32, on64), #type " changed its size")
/* A later field could hide in padding at a descriptor's end, where struct_size cannot tell of it. */
#define ENDS_WITH(type, field) \
    _Static_assert(offsetof(type, field) + sizeof(((type *)0)->field) == sizeof(type), #type " ends in padding")

AT(ingot_allocator, struct_size, 0, 0);
AT(ingot_allocator, user, 4, 8);
AT(ingot_allocator, alloc, 8, 16);
AT(ingot_allocator, free, 12, 24);
ENDS_WITH(ingot_allocator, free);

AT(ingot_task, work, 0, 0);
AT(ingot_task, job, 4, 8);
AT(ingot_task, name, 8, 16);
AT(ingot_task, count, 12, 24);
AT(ingot_task, slot, 16, 28);

AT(ingot_executor, struct_size, 0, 0);
AT(ingot_executor, helpers, 4, 4);
AT(ingot_executor, user, 8, 8);
AT(ingot_executor, start, 12, 16);
AT(ingot_executor, wait, 16, 24);
ENDS_WITH(ingot_executor, wait);

AT(ingot_world_desc, struct_size, 0, 0);
AT(ingot_world_desc, chunk_capacity, 4, 4);
AT(ingot_world_desc, max_entities, 8, 8);
AT(ingot_world_desc, allocator, 12, 16);
AT(ingot_world_desc, executor, 16, 24);
AT(ingot_world_desc, on_error, 20, 32);
AT(ingot_world_desc, user, 24, 40);
ENDS_WITH(ingot_world_desc, user);

AT(ingot_hooks, struct_size, 0, 0);
AT(ingot_hooks, user, 4, 8);
AT(ingot_hooks, construct, 8, 16);
AT(ingot_hooks, copy, 12, 24);
AT(ingot_hooks, relocate, 16, 32);
AT(ingot_hooks, destroy, 20, 40);
AT(ingot_hooks, equals, 24, 48);
AT(ingot_hooks, hash, 28, 56);
ENDS_WITH(ingot_hooks, hash);

AT(ingot_field, name, 0, 0);
AT(ingot_field, kind, 4, 8);
AT(ingot_field, offset, 8, 12);
AT(ingot_field, size, 12, 16);
SIZE(ingot_field, 16, 24);

AT(ingot_component_desc, struct_size, 0, 0);
AT(ingot_component_desc, flags, 4, 4);
AT(ingot_component_desc, name, 8, 8);
AT(ingot_component_desc, size, 12, 16);
AT(ingot_component_desc, align, 16, 24);
AT(ingot_component_desc, default_value, 20, 32);
AT(ingot_component_desc, hooks, 24, 40);
AT(ingot_component_desc, fields, 28, 48);
AT(ingot_component_desc, field_count, 32, 56);
ENDS_WITH(ingot_component_desc, field_count);

AT(ingot_value, component, 0, 0);
AT(ingot_value, flags, 4, 4);
AT(ingot_value, data, 8, 8);
SIZE(ingot_value, 12, 16);

AT(ingot_term, component, 0, 0);
AT(ingot_term, flags, 4, 4);
SIZE(ingot_term, 8, 8);

AT(ingot_query_desc, struct_size, 0, 0);
AT(ingot_query_desc, flags, 4, 4);
AT(ingot_query_desc, terms, 8, 8);
AT(ingot_query_desc, term_count, 12, 16);
ENDS_WITH(ingot_query_desc, term_count);

AT(ingot_view, count, 0, 0);
AT(ingot_view, worker, 4, 4);
AT(ingot_view, entities, 8, 8);
AT(ingot_view, columns, 12, 16);
AT(ingot_view, mask, 16, 24);
AT(ingot_view, commands, 20, 32);
AT(ingot_view, index, 24, 40);
AT(ingot_view, dt, 28, 48);

AT(ingot_iter, opaque, 0, 0);
SIZE(ingot_iter, 1280, 1280);

AT(ingot_job_desc, struct_size, 0, 0);
AT(ingot_job_desc, flags, 4, 4);
AT(ingot_job_desc, name, 8, 8);
AT(ingot_job_desc, query, 12, 16);
AT(ingot_job_desc, fn, 16, 24);
AT(ingot_job_desc, user, 20, 32);
AT(ingot_job_desc, free_user, 24, 40);
AT(ingot_job_desc, commands, 28, 48);
AT(ingot_job_desc, grain, 32, 56);
ENDS_WITH(ingot_job_desc, grain);

AT(ingot_system_desc, struct_size, 0, 0);
AT(ingot_system_desc, flags, 4, 4);
AT(ingot_system_desc, name, 8, 8);
AT(ingot_system_desc, group, 12, 16);
AT(ingot_system_desc, query, 16, 24);
AT(ingot_system_desc, fn, 20, 32);
AT(ingot_system_desc, run, 24, 40);
AT(ingot_system_desc, user, 28, 48);
AT(ingot_system_desc, free_user, 32, 56);
AT(ingot_system_desc, after, 36, 64);
AT(ingot_system_desc, before, 40, 72);
AT(ingot_system_desc, grain, 44, 80);
ENDS_WITH(ingot_system_desc, grain);

AT(ingot_event, kind, 0, 0);
AT(ingot_event, component, 4, 4);
AT(ingot_event, count, 8, 8);
AT(ingot_event, entities, 12, 16);
AT(ingot_event, values, 16, 24);
AT(ingot_event, commands, 20, 32);

AT(ingot_listener_desc, struct_size, 0, 0);
AT(ingot_listener_desc, kind, 4, 4);
AT(ingot_listener_desc, component, 8, 8);
AT(ingot_listener_desc, fn, 12, 16);
AT(ingot_listener_desc, user, 16, 24);
AT(ingot_listener_desc, free_user, 20, 32);
ENDS_WITH(ingot_listener_desc, free_user);
