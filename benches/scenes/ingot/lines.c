/* Whether workers write to the same cache line, judged from the addresses in their views. */
#include "stage.h"

enum { LINE = 64, WORKERS = 2, COLUMNS = 3 };
static const size_t SIZES[COLUMNS] = {sizeof(Position), sizeof(Transform), 1};

/* Only the first and the last line of a view's column can hold another view's rows. */
typedef struct edge {
    uintptr_t line;
    uint32_t worker;
} edge;

typedef struct worker_log {
    edge *edges;
    size_t edge_count, lines, rows;
} worker_log;

static void log_view(void *logs, const ingot_view *view) {
    worker_log *log = (worker_log *)logs + view->worker;
    for (int k = 0; k < COLUMNS; k++) {
        uintptr_t start = (uintptr_t)view->columns[k];
        uintptr_t first = start / LINE, last = (start + view->count * SIZES[k] - 1) / LINE;
        log->edges[log->edge_count++] = (edge){first, view->worker};
        if (last != first) log->edges[log->edge_count++] = (edge){last, view->worker};
        log->lines += last - first + 1;
    }
    log->rows += view->count;
    /* Long enough for the helper to arrive and take its share. */
    kernel_heavy(view->columns[0], view->columns[COLUMNS], view->count, BENCH_DT);
}

static int by_line(const void *a, const void *b) {
    uintptr_t x = ((const edge *)a)->line, y = ((const edge *)b)->line;
    return (x > y) - (x < y);
}

static void report_shared_lines(edge *edges, size_t count, size_t lines) {
    size_t by_views = 0, by_workers = 0;
    qsort(edges, count, sizeof *edges, by_line);
    for (size_t first = 0, end; first < count; first = end) {
        bool crosses = false;
        for (end = first + 1; end < count && edges[end].line == edges[first].line; end++) {
            crosses |= edges[end].worker != edges[first].worker;
            lines--;
        }
        by_views += end - first > 1;
        by_workers += crosses;
    }
    bench_report("lines", (double)lines);
    bench_report("by_views", (double)by_views);
    bench_report("by_workers", (double)by_workers);
}

BENCH_SCENE(lines) {
    stage s = stage_new();
    BENCH_REQUIRE(bench_option("threads", 1) == WORKERS);
    ingot_component flag = stage_component(&s, "Flag", 0, 1, 0);
    stage_fill_archetypes(&s, WITH_VELOCITY | WITH_TRANSFORM);
    ingot_bulk_add(stage_movers(&s), flag, NULL);

    worker_log logs[WORKERS];
    size_t room = 2 * COLUMNS * s.count;
    edge *edges = bench_array(WORKERS * room, sizeof *edges);
    ingot_job_desc job = {.struct_size = sizeof job, .name = "log", .fn = log_view, .user = logs};
    job.query = QUERY(&s, 0, {s.position, INGOT_WRITE}, {s.transform, INGOT_WRITE}, {flag, INGOT_WRITE},
                      {s.velocity, INGOT_READ});
    job.grain = bench_option("grain", 0);
    while (bench_round()) {
        for (size_t k = 0; k < WORKERS; k++) logs[k] = (worker_log){.edges = edges + k * room};
        ingot_each_parallel(&job);
        BENCH_REQUIRE(logs[0].rows + logs[1].rows == s.count);
        bench_report("helped", (double)logs[1].rows);
        memmove(edges + logs[0].edge_count, logs[1].edges, logs[1].edge_count * sizeof *edges);
        report_shared_lines(edges, logs[0].edge_count + logs[1].edge_count, logs[0].lines + logs[1].lines);
    }
    free(edges);
    stage_free(&s);
}
