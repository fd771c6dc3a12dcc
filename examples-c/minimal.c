/* The smallest Ingot program: one component, a thousand entities, one query. */
#include <ingot/ingot.h>
#include <stdio.h>

static void fall(void *step, const ingot_view *view) {
    float *height = view->columns[0];
    for (uint32_t i = 0; i < view->count; i++) height[i] -= *(const float *)step;
}

int main(void) {
    ingot_world *world;
    ingot_component height;
    ingot_query *query;
    ingot_entity drops[1000];
    float start = 10, step = 0.5f;
    if (ingot_world_new(NULL, &world)) return 1; /* INGOT_OK is 0 */
    ingot_component_desc type = {sizeof type, .name = "Height", .size = sizeof(float)};
    if (ingot_component_register(world, &type, &height)) return 1;
    if (ingot_spawn_many(world, &(ingot_value){height, 0, &start}, 1, 1000, drops)) return 1;
    ingot_query_desc all = {sizeof all, .terms = &(ingot_term){height, INGOT_WRITE}, .term_count = 1};
    if (ingot_query_new(world, &all, &query) || ingot_each(query, fall, &step)) return 1;
    printf("height %.1f\n", *(const float *)ingot_get(world, drops[0], height)); /* 9.5 */
    ingot_world_free(world);
}
