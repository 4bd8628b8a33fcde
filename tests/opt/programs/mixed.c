// Prints digests of integer, float, vector and pointer work on boundary and pseudo-random values.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint32_t lanes __attribute__((vector_size(16)));
struct record { unsigned kind : 3, size : 13; int delta : 9; int16_t parts[4]; double weight; };

static uint64_t digest = 1;
static void note(uint64_t value) { digest = (digest ^ value) * 0x100000001b3u + (digest >> 29); }

static void note_float(double value) {
    uint64_t bits = 1;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    note(bits);
}

static void logic(uint32_t x, uint32_t y, uint32_t z) {
    note((x & y) ^ (~x & z));
    note((x & y) ^ (x & z) ^ (y & z));
    note((x & 0xff00) + (y & 0xff));
    note((x << 7 | x >> 25) ^ ~(~y | ~z));
    note((x + 5 - y + y - 7) * 8 / 4 % 16);
    note((x >> 3 << 3) + (y << 2 << 9 >> 11));
    note(x - (x & y) + (x | y) - (x ^ y));
}

static void compares(int32_t a, int32_t b, uint8_t c, int8_t d) {
    note(a < b ? a : b);
    note((uint32_t)a >= (uint32_t)b ? a : b);
    note(!(a <= 10) + !!(c & 4) * 2 + (c > 255) + (d == 200) + (d < 0 ? -d : d));
    note(c >= '0' && c <= '9');
    note(a / 4 + b % 8 + (int64_t)d * c / 3);
    if (a > 0 && a < 1000) note((a + 7) / 8 + (a >> 2) + (int64_t)a % 4);
    else note(a >> 31);
    int32_t sum;
    note(__builtin_add_overflow(a, b, &sum) ? 0 : sum);
    note((unsigned __int128)(uint32_t)a * digest >> 64);
}

static void floats(double x, float y) {
    note_float(x * 1.0 - 0.0);
    note_float(x + 0.0);
    note_float(-(-x) / 2.0);
    note_float(y < 0 ? -y : y);
    note_float(fabs(-x) * -y);
    note_float((float)((double)y) - -y);
    note(!(x < y) + (x != x) * 2);
}

static void vectors(uint32_t x, uint32_t y) {
    lanes a = {x, y, x ^ y, 7}, b = a * 4 - 1;
    lanes r = ((a & b) | (~a & y)) + (b >> 3 >> 2);
    note(r[0] + r[1] * 3 + r[2] * 5 + r[3] * 7);
}

static void memory(struct record *all, uint32_t x) {
    struct record *one = &all[(x & 3) | 4];
    one->kind = x, one->size = x >> 3, one->delta = (int8_t)x;
    one->parts[(x & 1) ^ 2] = one[-1].size;
    note(one->kind + one->size + one->delta + (one->parts + 1)[2] + (one != NULL));
}

static int interpret(const uint8_t *code, int value) {
    static const void *const handlers[] = {&&twice, &&negate, &&stop};
    goto *handlers[*code++];
twice:
    value = value * 2 + 0;
    goto *handlers[*code++];
negate:
    value = 0 - value;
    goto *handlers[*code++];
stop:
    return value;
}

int main(void) {
    const uint32_t edges[] = {0, 1, 2, 9, 48, 127, 128, 255, 999, 0x7fffffff, 0x80000000, -8, -1};
    const double reals[] = {0.0, -0.0, 1.5, -2.25, 1e-310, 1e30, INFINITY, -INFINITY, NAN};
    struct record *records = calloc(8, sizeof *records);
    for (unsigned i = 0; i < 4000; i++) {
        uint32_t x = i & 256 ? digest : edges[i % 13], y = i & 512 ? digest >> 20 : edges[i / 13 % 13];
        logic(x, y, digest >> 32);
        compares(x, y, x, y);
        floats(reals[i % 9], reals[i / 9 % 9]);
        vectors(x, y);
        memory(records, x);
        note(interpret((const uint8_t[]){i & 1, i >> 1 & 1, 2}, (int16_t)x));
        if (i % 500 == 499) printf("%016llx\n", (unsigned long long)digest);
    }
    free(records);
}
