/* The code in docs/shared-components.md. */
#include "manual.h"

enum { MATERIALS = 100 };

typedef struct {
    int texture;
} Material;

static void draw_batch(void *drawn, const ingot_view *view) {
    ((uint32_t *)drawn)[((const Material *)view->columns[0])->texture] += view->count;
}

int main(void) {
    ingot_world *world = new_world();
#include "shared-components-1.inc"
    for (int i = 0; i < 3 * MATERIALS; i++) spawn_with(world, material, &(Material){i % MATERIALS});
    ingot_query *drawable = new_query(world, material, INGOT_READ);
    uint32_t renderer[MATERIALS] = {0};
#include "shared-components-2.inc"
    for (int i = 0; i < MATERIALS; i++) CHECK(renderer[i] == 3);
    ingot_world_free(world);
}
