/* Where every field of every struct lies, with pointers of 32 and of 64 bits. It only has to compile.
 * No number here may change. A struct without a SIZE line may gain fields at its end. The 32-bit
 * numbers are those of Arm, Windows and WebAssembly, which align uint64_t to 8 bytes. */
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
AT(ingot_executor, relax, 20, 32);
ENDS_WITH(ingot_executor, relax);

AT(ingot_world_desc, struct_size, 0, 0);
AT(ingot_world_desc, chunk_capacity, 4, 4);
AT(ingot_world_desc, max_entities, 8, 8);
AT(ingot_world_desc, allocator, 12, 16);
AT(ingot_world_desc, executor, 16, 24);
AT(ingot_world_desc, on_error, 20, 32);
AT(ingot_world_desc, user, 24, 40);
AT(ingot_world_desc, on_message, 28, 48);
AT(ingot_world_desc, message_user, 32, 56);
ENDS_WITH(ingot_world_desc, message_user);

AT(ingot_hooks, struct_size, 0, 0);
AT(ingot_hooks, user, 4, 8);
AT(ingot_hooks, construct, 8, 16);
AT(ingot_hooks, copy, 12, 24);
AT(ingot_hooks, relocate, 16, 32);
AT(ingot_hooks, destroy, 20, 40);
AT(ingot_hooks, equals, 24, 48);
AT(ingot_hooks, hash, 28, 56);
AT(ingot_hooks, assign, 32, 64);
ENDS_WITH(ingot_hooks, assign);

AT(ingot_field, name, 0, 0);
AT(ingot_field, kind, 4, 8);
AT(ingot_field, offset, 8, 12);
AT(ingot_field, size, 12, 16);
SIZE(ingot_field, 16, 24);

AT(ingot_constant, name, 0, 0);
AT(ingot_constant, value, 8, 8);
SIZE(ingot_constant, 16, 16);

AT(ingot_container, struct_size, 0, 0);
AT(ingot_container, user, 4, 8);
AT(ingot_container, read, 8, 16);
AT(ingot_container, update, 12, 24);
AT(ingot_container, rebuild, 16, 32);
ENDS_WITH(ingot_container, rebuild);

AT(ingot_type_desc, struct_size, 0, 0);
AT(ingot_type_desc, element, 4, 4);
AT(ingot_type_desc, name, 8, 8);
AT(ingot_type_desc, size, 12, 16);
AT(ingot_type_desc, fields, 16, 24);
AT(ingot_type_desc, field_count, 20, 32);
AT(ingot_type_desc, constants, 24, 40);
AT(ingot_type_desc, constant_count, 28, 48);
AT(ingot_type_desc, container, 32, 56);
ENDS_WITH(ingot_type_desc, container);

AT(ingot_component_desc, struct_size, 0, 0);
AT(ingot_component_desc, flags, 4, 4);
AT(ingot_component_desc, name, 8, 8);
AT(ingot_component_desc, size, 12, 16);
AT(ingot_component_desc, align, 16, 24);
AT(ingot_component_desc, default_value, 20, 32);
AT(ingot_component_desc, hooks, 24, 40);
AT(ingot_component_desc, fields, 28, 48);
AT(ingot_component_desc, field_count, 32, 56);
AT(ingot_component_desc, storage, 36, 64);
ENDS_WITH(ingot_component_desc, storage);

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

AT(ingot_table, blocks, 0, 0);
AT(ingot_table, slot_count, 4, 8);
AT(ingot_table, columns, 8, 16);
AT(ingot_table, chunk_count, 12, 24);
AT(ingot_table, stride, 16, 32);
AT(ingot_table, view, 20, 40);
AT(ingot_table, term, 24, 48);
SIZE(ingot_table, 28, 56);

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
AT(ingot_system_desc, condition, 48, 88);
ENDS_WITH(ingot_system_desc, condition);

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

AT(ingot_trace_desc, struct_size, 0, 0);
AT(ingot_trace_desc, user, 4, 8);
AT(ingot_trace_desc, clock, 8, 16);
AT(ingot_trace_desc, max_bytes, 12, 24);
AT(ingot_trace_desc, begin, 16, 32);
AT(ingot_trace_desc, end, 20, 40);
ENDS_WITH(ingot_trace_desc, end);

AT(ingot_span, opaque, 0, 0);
SIZE(ingot_span, 192, 192);

AT(ingot_world_stats, struct_size, 0, 0);
AT(ingot_world_stats, workers, 4, 4);
AT(ingot_world_stats, frames, 8, 8);
AT(ingot_world_stats, sync_points, 16, 16);
AT(ingot_world_stats, entities, 24, 24);
AT(ingot_world_stats, chunks, 32, 32);
AT(ingot_world_stats, busy_ns, 40, 40);
AT(ingot_world_stats, available_ns, 48, 48);
AT(ingot_world_stats, trace_events, 56, 56);
AT(ingot_world_stats, trace_dropped, 64, 64);
AT(ingot_world_stats, bytes, 72, 72);
AT(ingot_world_stats, column_bytes, 80, 80);
AT(ingot_world_stats, index_bytes, 88, 88);
AT(ingot_world_stats, structure_bytes, 96, 96);
AT(ingot_world_stats, query_bytes, 104, 104);
AT(ingot_world_stats, command_bytes, 112, 112);
AT(ingot_world_stats, schedule_bytes, 120, 120);
AT(ingot_world_stats, snapshot_bytes, 128, 128);
AT(ingot_world_stats, trace_bytes, 136, 136);
AT(ingot_world_stats, other_bytes, 144, 144);
ENDS_WITH(ingot_world_stats, other_bytes);

AT(ingot_column_stats, component, 0, 0);
AT(ingot_column_stats, flags, 4, 4);
AT(ingot_column_stats, name, 8, 8);
AT(ingot_column_stats, size, 12, 16);
SIZE(ingot_column_stats, 16, 24);

AT(ingot_archetype_stats, columns, 0, 0);
AT(ingot_archetype_stats, column_count, 4, 8);
AT(ingot_archetype_stats, entities, 8, 16);
AT(ingot_archetype_stats, chunks, 12, 24);
AT(ingot_archetype_stats, partitions, 16, 32);
AT(ingot_archetype_stats, capacity, 20, 40);
AT(ingot_archetype_stats, bytes, 24, 48);
AT(ingot_archetype_stats, unused_bytes, 28, 56);

AT(ingot_value_stats, value, 0, 0);
AT(ingot_value_stats, entities, 4, 8);
SIZE(ingot_value_stats, 8, 16);

AT(ingot_component_stats, component, 0, 0);
AT(ingot_component_stats, flags, 4, 4);
AT(ingot_component_stats, added, 8, 8);
AT(ingot_component_stats, removed, 16, 16);
AT(ingot_component_stats, name, 24, 24);
AT(ingot_component_stats, size, 28, 32);
AT(ingot_component_stats, entities, 32, 40);
AT(ingot_component_stats, values, 36, 48);
AT(ingot_component_stats, value_count, 40, 56);

AT(ingot_system_stats, system, 0, 0);
AT(ingot_system_stats, group, 4, 4);
AT(ingot_system_stats, depth, 8, 8);
AT(ingot_system_stats, kind, 12, 12);
AT(ingot_system_stats, stage, 16, 16);
AT(ingot_system_stats, stage_end, 20, 20);
AT(ingot_system_stats, serial, 24, 24);
AT(ingot_system_stats, in_frame, 28, 28);
AT(ingot_system_stats, sync_follows, 29, 29);
AT(ingot_system_stats, runs, 32, 32);
AT(ingot_system_stats, time_ns, 40, 40);
AT(ingot_system_stats, entities, 48, 48);
AT(ingot_system_stats, rows, 56, 56);
AT(ingot_system_stats, pieces, 64, 64);
AT(ingot_system_stats, changes, 72, 72);
AT(ingot_system_stats, name, 80, 80);
AT(ingot_system_stats, skipped, 88, 88);

AT(ingot_list, items, 0, 0);
AT(ingot_list, count, 4, 8);
SIZE(ingot_list, 8, 16);

AT(ingot_change, kind, 0, 0);
AT(ingot_change, component, 4, 4);
AT(ingot_change, entity, 8, 8);
AT(ingot_change, before, 16, 16);
AT(ingot_change, after, 20, 24);
AT(ingot_change, enabled, 24, 32);
SIZE(ingot_change, 32, 40);

AT(ingot_selection, struct_size, 0, 0);
AT(ingot_selection, query, 4, 8);
AT(ingot_selection, entities, 8, 16);
AT(ingot_selection, entity_count, 12, 24);
ENDS_WITH(ingot_selection, entity_count);

AT(ingot_save_desc, struct_size, 0, 0);
AT(ingot_save_desc, format, 4, 4);
AT(ingot_save_desc, selection, 8, 8);
AT(ingot_save_desc, omit, 12, 16);
AT(ingot_save_desc, omit_count, 16, 24);
AT(ingot_save_desc, write, 20, 32);
AT(ingot_save_desc, user, 24, 40);
AT(ingot_save_desc, version, 32, 48);
ENDS_WITH(ingot_save_desc, version);

AT(ingot_rename, component, 0, 0);
AT(ingot_rename, field, 4, 8);
AT(ingot_rename, to, 8, 16);
SIZE(ingot_rename, 12, 24);

AT(ingot_arrival, struct_size, 0, 0);
AT(ingot_arrival, values, 4, 8);
AT(ingot_arrival, value_count, 8, 16);
AT(ingot_arrival, user, 12, 24);
AT(ingot_arrival, outside, 16, 32);
AT(ingot_arrival, on_entity, 20, 40);
ENDS_WITH(ingot_arrival, on_entity);

AT(ingot_load_desc, struct_size, 0, 0);
AT(ingot_load_desc, bytes, 4, 8);
AT(ingot_load_desc, size, 8, 16);
AT(ingot_load_desc, renames, 12, 24);
AT(ingot_load_desc, rename_count, 16, 32);
AT(ingot_load_desc, arrival, 20, 40);
AT(ingot_load_desc, on_unknown, 24, 48);
AT(ingot_load_desc, user, 28, 56);
ENDS_WITH(ingot_load_desc, user);
