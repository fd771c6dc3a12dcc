/* Listeners that never stop answering each other are cut off, in little memory. A long chain that ends is not. */
#include "support/fixture.h"

#define MOST_COMMANDS ((size_t)1 << 23)
#define ANSWER 128

static size_t answers;

/* Most of an answer is commands that cost next to nothing, so that the limit is reached soon under an emulator too. */
static void undo(void *dead, const ingot_event *event) {
    answers++;
    for (int i = 1; i < ANSWER; i++) CHECK_OK(ingot_cmd_destroy(event->commands, *(const ingot_entity *)dead));
    CHECK_OK(event->kind == INGOT_ON_ADD ? ingot_cmd_remove(event->commands, event->entities[0], event->component)
                                         : ingot_cmd_add(event->commands, event->entities[0], event->component, NULL));
}

static void a_cycle_is_dropped_and_named(void) {
    CROWD(100, {B, 0, NULL});
    ingot_entity dead = dead_entity();
    const size_t allowed = (MOST_COMMANDS + 16 * 100) / ANSWER;
    ingot_listener on_add = listen_to(INGOT_ON_ADD, TAG, undo, &dead);
    ingot_listener on_remove = listen_to(INGOT_ON_REMOVE, TAG, undo, &dead);
    heap.cap = heap.bytes + 2 * MIB;
    CHECK_OK(ingot_add(world, crowd[0], TAG, NULL));
    CHECK_HEARD(INGOT_LIMIT, "Marked");
    CHECK(answers == allowed + 1);

    /* Nothing of it is left to play, and the next call has its own allowance. */
    CHECK_OK(ingot_unlisten(world, on_remove));
    CHECK_OK(ingot_add(world, crowd[1], TAG, NULL));
    CHECK(answers == allowed + 2 && !ingot_has(world, crowd[1], TAG));
    CHECK_OK(ingot_unlisten(world, on_add));
}

/* Each link of the chain spawns the next, which it names by a placeholder, and destroys itself. */
static void pass_on(void *left, const ingot_event *event) {
    linked next = {0, 0};
    if ((*(size_t *)left)-- == 0) return;
    CHECK_OK(ingot_cmd_spawn(event->commands, VALUES({OWNED, 0, NULL}), &next.target));
    CHECK_OK(ingot_cmd_destroy(event->commands, event->entities[0]));
    CHECK_OK(ingot_cmd_add(event->commands, next.target, LINK, &next));
}

static void played_commands_give_their_memory_back(void) {
    size_t left = 50000;
    listen_to(INGOT_ON_ADD, LINK, pass_on, &left);
    heap.cap = heap.bytes + 2 * MIB;
    SPAWN({LINK, 0, NULL});
    CHECK(left == SIZE_MAX && visit(QUERY({LINK, 0})) == 1 && target_of(seen.at[0], LINK) == seen.at[0]);
}

int main(int argc, char **argv) {
    RUN(a_cycle_is_dropped_and_named);
    RUN(played_commands_give_their_memory_back);
    return 0;
}
