/* The smallest Ingot program: one component, a thousand entities, one query. */
#include <ingot/ingot.h>
#include <stdio.h>

static void fall(void *user, const ingot_view *view) {
    float *height = view->columns[0];
    for (uint32_t i = 0; i < view->count; i++) height[i] -= *(const float *)user;
}

int main(void) {
    ingot_world *world = NULL;
    ingot_component height;
    ingot_entity drops[1000];
    ingot_query *query;
    float start = 10, step = 0.5f;
    int failed = /* every call returns INGOT_OK, which is 0, or changes nothing */
        ingot_world_new(NULL, &world) ||
        ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = "Height", .size = sizeof(float)), &height) ||
        ingot_spawn_many(world, &(ingot_value){height, 0, &start}, 1, 1000, drops) ||
        ingot_query_new(world, INGOT_DESC(ingot_query_desc, .terms = &(ingot_term){height, INGOT_WRITE}, .term_count = 1), &query) ||
        ingot_each(query, fall, &step);
    if (!failed) printf("height %.1f\n", *(const float *)ingot_get(world, drops[0], height)); /* 9.5 */
    ingot_world_free(world);
    return failed;
}
