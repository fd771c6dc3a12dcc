/* One scene ends alike on one thread and on several. It prints its digest, which .ci/platforms
 * compares between platforms. */
#include <ingot/executors/threads.h>

#include <inttypes.h>

#include "check.h"
#include "scene/battle.h"

/* Also catches the calls inside jobs, whose statuses the battle cannot return. */
static void on_error(void *user, ingot_status status, const char *message) {
    (void)user, (void)status;
    check_fail(__FILE__, __LINE__, message);
}

int main(void) {
    ingot_world_desc desc = {.struct_size = sizeof desc, .on_error = on_error};
    battle_outcome alone, pooled;
    CHECK_OK(battle_run(&desc, &alone));
    CHECK(alone.deaths > 1000);

    ingot_threads *pool;
    CHECK_OK(ingot_threads_new(4, &pool));
    desc.executor = ingot_threads_executor(pool);
    CHECK_OK(battle_run(&desc, &pooled));
    ingot_threads_free(pool);
    CHECK(pooled.digest == alone.digest && pooled.deaths == alone.deaths);

    printf("%016" PRIx64 "\n", alone.digest);
    return 0;
}
