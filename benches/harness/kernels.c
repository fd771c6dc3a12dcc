/* The loops of kernels.h. */
#include "kernels.h"

/* On a cache line, so that a loop lies alike in every program. */
#define KERNEL __attribute__((noinline, aligned(64))) void

static inline void move_one(Position *restrict p, const Velocity *restrict v, float dt) {
    p->x += v->x * dt;
    p->y += v->y * dt;
    p->z += v->z * dt;
}

KERNEL kernel_move(Position *restrict p, const Velocity *restrict v, size_t count, float dt) {
    for (size_t i = 0; i < count; i++) move_one(&p[i], &v[i], dt);
}

KERNEL kernel_heavy(Position *restrict p, const Velocity *restrict v, size_t count, float dt) {
    for (size_t i = 0; i < count; i++) {
        float x = p[i].x, speed = v[i].x;
        for (int step = 0; step < 32; step++) {
            speed += (v[i].z - x) * dt;
            x += speed * dt;
        }
        p[i].x = x;
    }
}

KERNEL kernel_move_masked(Position *restrict p, const Velocity *restrict v, const uint64_t *mask,
                          size_t count, float dt) {
    for (size_t first = 0; first < count; first += 64) {
        for (uint64_t bits = mask[first / 64]; bits; bits &= bits - 1) {
            size_t i = first + (size_t)__builtin_ctzll(bits);
            move_one(&p[i], &v[i], dt);
        }
    }
}

KERNEL kernel_accelerate(Velocity *restrict v, size_t count, float dt) {
    for (size_t i = 0; i < count; i++) {
        v[i].x += 0.5f * dt;
        v[i].y -= 9.75f * dt;
        v[i].z += 0.25f * dt;
    }
}

static inline float bounced(float speed, float at) {
    return speed * __builtin_copysignf(1, 4096 - at * speed);
}

KERNEL kernel_bounce(Velocity *restrict v, const Position *restrict p, size_t count) {
    for (size_t i = 0; i < count; i++) {
        v[i].x = bounced(v[i].x, p[i].x);
        v[i].y = bounced(v[i].y, p[i].y);
        v[i].z = bounced(v[i].z, p[i].z);
    }
}

KERNEL kernel_damage(Health *restrict h, const Position *restrict p, size_t count, float dt) {
    for (size_t i = 0; i < count; i++) h[i].now -= p[i].z * dt;
}

KERNEL kernel_regenerate(Health *restrict h, size_t count, float dt) {
    for (size_t i = 0; i < count; i++) h[i].now += (h[i].max - h[i].now) * dt;
}

KERNEL kernel_place(Transform *restrict t, const Position *restrict p, size_t count) {
    for (size_t i = 0; i < count; i++) {
        t[i].m[12] = p[i].x;
        t[i].m[13] = p[i].y;
        t[i].m[14] = p[i].z;
    }
}
