/* Records a trace, and writes it and the report to files. */
#include "profile.h"

#include <errno.h>
#include <stdio.h>

/* Enough for the advice, and few enough for a trace that opens quickly. */
enum { TRACED_FRAMES = 20 };

static void cannot_write(const char *path) {
    char message[1024];
    snprintf(message, sizeof message, "cannot write \"%s\": %s", path, strerror(errno));
    fail(message);
}

typedef struct {
    const char *path;
    FILE *file;
} Target;

/* Returning false would stop the output too, but the battle's on_error could not name the file. */
static bool write_or_fail(void *user, const void *bytes, size_t size) {
    const Target *target = user;
    if (fwrite(bytes, 1, size, target->file) != size) cannot_write(target->path);
    return true;
}

static void save(const char *path, const ingot_world *world,
                 ingot_status (*produce)(const ingot_world *, ingot_write_fn, void *), const char *reader) {
    if (!path) return;
    Target target = {path, fopen(path, "wb")};
    if (!target.file || produce(world, write_or_fail, &target) != INGOT_OK || fclose(target.file) != 0) cannot_write(path);
    printf("Wrote %s; open it in %s.\n", path, reader);
}

Outcome profile_battle(const Options *options, const ingot_executor *executor, uint64_t (*clock)(void *user)) {
    const Battle battle = battle_on_ingot(options, true, executor);
    const uint32_t first_traced = options->frames > TRACED_FRAMES ? options->frames - TRACED_FRAMES : 0;
    for (uint32_t frame = 0; frame < options->frames; frame++) {
        if (frame == first_traced) ingot_trace_start(battle.world, INGOT_DESC(ingot_trace_desc, .clock = clock));
        battle.step(battle.state);
    }
    ingot_trace_stop(battle.world);
    save(options->trace, battle.world, ingot_trace_write, "ui.perfetto.dev");
    save(options->report, battle.world, ingot_report_html, "a browser");
    return battle.finish(battle.state);
}
