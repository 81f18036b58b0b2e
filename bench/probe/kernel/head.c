/* The pair head of ../head.py, forward and backward, for one RNA on one thread.
 *
 * It computes the same function with less work:
 * - Row i of the stem is linear in h_j, so it is one 16 x 32 product instead of 48 x 32.
 * - The 3x3 layers use Winograd's F(4, 3) down the columns (Lavin and Gray 2016): six mixed rows
 *   and six 1x3 convolutions give four output rows, half the multiplications.
 * - A bias that only shifts a channel of the residual stream is removed by every norm that reads
 *   it. Such biases (stem, 3x3 and widening layers) are left out; their gradient is exactly zero.
 */
#include <math.h>

#include "rows.h"

enum { FEATURES = 32, WIDE = 32, NARROW = 16, BLOCKS = 4, MARGIN = 8, MIN_SPAN = 4 };
enum { TILE_IN = 6, TILE_OUT = 4, SQUARE = NARROW * NARROW };

/* Matrices are [input][output]. ../native.py packs the parameters in this order. */
typedef struct { float gain[WIDE], shift[WIDE]; } Norm;
typedef struct {
    Norm norm;
    float narrow[WIDE * NARROW], narrow_bias[NARROW], spatial[3][3 * SQUARE], widen[NARROW * WIDE];
} Block;
typedef struct {
    float project[FEATURES * NARROW], project_bias[NARROW];
    float left[NARROW * WIDE], right[NARROW * WIDE], product[NARROW * WIDE];
    Block blocks[BLOCKS];
    Norm norm;
    float output[WIDE], output_bias;
} Weights;

static const float MIX_INPUT[TILE_IN * TILE_IN] = {
    4, 0, -5, 0, 1, 0,   0, -4, -4, 1, 1, 0,   0, 4, -4, -1, 1, 0,
    0, -2, -1, 2, 1, 0,  0, 2, -1, -2, 1, 0,   0, 4, 0, -5, 0, 1};
static const float MIX_FILTER[TILE_IN * 3] = {
    1 / 4.f, 0, 0,                -1 / 6.f, -1 / 6.f, -1 / 6.f,  -1 / 6.f, 1 / 6.f, -1 / 6.f,
    1 / 24.f, 1 / 12.f, 1 / 6.f,  1 / 24.f, -1 / 12.f, 1 / 6.f,  0, 0, 1};
static const float MIX_OUTPUT[TILE_OUT * TILE_IN] = {
    1, 1, 1, 1, 1, 0,  0, 1, -1, 2, -2, 0,  0, 1, 1, 4, 4, 0,  0, 1, -1, 8, -8, 1};

#include "norm.h"

/* Views into the caller's memory. */
typedef struct {
    int n;
    float *h, *d_h, *scores;
    float *stream[BLOCKS + 1], *narrowed[BLOCKS], *convolved[BLOCKS], *d_stream, *d_narrowed;
    float *mixed[TILE_IN], *products[TILE_IN], *d_convolved[TILE_OUT], *zeros, *discard, *rows[3];
    Moments moments[BLOCKS + 1];
} Work;

/* Returns the number of floats used. Everything that must start at zero comes first. */
static size_t lay_out(Work *w, float *memory, int n) {
    const size_t cells = (size_t)n * n, row = (size_t)n * NARROW, margin = MARGIN * NARROW;
    size_t used = 0;
#define TAKE(floats) (used += (floats), memory ? memory + used - (floats) : NULL)
    w->n = n;
    w->zeros = TAKE(row), w->discard = TAKE(row), w->d_h = TAKE(row), (void)TAKE(margin);
    for (int k = 0; k < TILE_IN; k++) w->mixed[k] = TAKE(row + margin), w->products[k] = TAKE(row + margin);
    if (memory) memset(memory, 0, used * sizeof(float));
    for (int k = 0; k < TILE_OUT; k++) w->d_convolved[k] = TAKE(row);
    for (int k = 0; k < 3; k++) w->rows[k] = TAKE(2 * row);
    for (int b = 0; b <= BLOCKS; b++) w->stream[b] = TAKE(cells * WIDE);
    for (int b = 0; b < BLOCKS; b++) w->narrowed[b] = TAKE(cells * NARROW), w->convolved[b] = TAKE(cells * NARROW);
    w->d_stream = TAKE(cells * WIDE), w->d_narrowed = TAKE(cells * NARROW);
    w->h = TAKE(row), w->scores = TAKE(cells);
    return used;
}

#define ROW(map, i, channels) ((map) + (size_t)(i) * n * (channels))

/* A tile is four output rows, `step` apart, from row `top`. Together the tiles cover each row once. */
#define EACH_TILE(top, step) for (int top = 0; top < n; top = next_top(top, step))

static void expect_rows(const float *map, int channels, int count, int first, int step, int n) {
    for (int k = 0, i = first; k < count && i < n; k++, i += step)
        if (i >= 0) expect(ROW(map, i, channels), channels, n);
}

static int next_top(int top, int step) { return (top + 1) % step ? top + 1 : top + 1 + (TILE_OUT - 1) * step; }

static void pick_rows(float **rows, int count, float *map, int first, int step, int n, float *outside) {
    for (int k = 0, i = first; k < count; k++, i += step) rows[k] = i >= 0 && i < n ? ROW(map, i, NARROW) : outside;
}

static void mix_filter(float filter[TILE_IN][3 * SQUARE], const Block *block) {
    float *out[TILE_IN], *in[3];
    for (int k = 0; k < TILE_IN; k++) out[k] = filter[k], in[k % 3] = (float *)block->spatial[k % 3];
    mix_rows(out, TILE_IN, in, 3, MIX_FILTER, 0, 0, 3 * SQUARE);
}

static void stem_matrix(float *matrix, const Weights *p, const float *h_i) {
    for (int c = 0; c < NARROW; c++) EACH_VECTOR(o, WIDE)
        AT(matrix + c * WIDE + o) = AT(p->right + c * WIDE + o) + h_i[c] * AT(p->product + c * WIDE + o);
}

static void stem_forward(Work *w, const Weights *p, const float *features) {
    const int n = w->n;
    float matrix[NARROW * WIDE], *left = w->rows[0];
    multiply(w->h, NARROW, features, FEATURES, p->project, (Addend){p->project_bias, 0}, n);
    multiply(left, WIDE, w->h, NARROW, p->left, NOTHING, n);
    for (int i = 0; i < n; i++) {
        expect_rows(w->stream[0], WIDE, 1, i + 1, 1, n);
        stem_matrix(matrix, p, w->h + i * NARROW);
        multiply(ROW(w->stream[0], i, WIDE), WIDE, w->h, NARROW, matrix, (Addend){left + i * WIDE, 0}, n);
        measure_row(&w->moments[0], ROW(w->stream[0], i, WIDE), i, n);
    }
}

static void stem_backward(Work *w, const Weights *p, Weights *d, const float *features) {
    const int n = w->n;
    float matrix[NARROW * WIDE], back[WIDE * NARROW];
    for (int i = 0; i < n; i++) {
        float *gradient = ROW(w->d_stream, i, WIDE), d_matrix[NARROW * WIDE] = {0}, d_left[WIDE] = {0};
        const float *h_i = w->h + i * NARROW;
        expect_rows(w->d_stream, WIDE, 1, i + 1, 1, n), expect_rows(w->stream[0], WIDE, 1, i + 1, 1, n);
        finish_gradient(gradient, ROW(w->stream[0], i, WIDE), &w->moments[0], n);
        stem_matrix(matrix, p, h_i);
        transpose(back, matrix, NARROW, WIDE);
        multiply(w->d_h, NARROW, gradient, WIDE, back, (Addend){w->d_h, NARROW}, n);
        add_outer(d_matrix, w->h, NARROW, gradient, WIDE, n);
        add_cells(d_left, gradient, WIDE, n);
        for (int c = 0; c < NARROW; c++) {
            vec d_h = {0};
            EACH_VECTOR(o, WIDE) {
                const int at = c * WIDE + o;
                AT(d->left + at) += h_i[c] * AT(d_left + o);
                AT(d->right + at) += AT(d_matrix + at);
                AT(d->product + at) += h_i[c] * AT(d_matrix + at);
                d_h += AT(d_matrix + at) * AT(p->product + at) + AT(d_left + o) * AT(p->left + at);
            }
            w->d_h[i * NARROW + c] += sum_lanes(d_h);
        }
    }
    add_outer(d->project, features, FEATURES, w->d_h, NARROW, n);
    add_cells(d->project_bias, w->d_h, NARROW, n);
}

static void block_forward(Work *w, const Block *p, int b) {
    const int n = w->n, step = 1 << b;
    float filter[TILE_IN][3 * SQUARE], *in[TILE_IN], *out[TILE_OUT];
    settle_moments(&w->moments[b], &p->norm, n);
    for (int i = 0; i < n; i++) {
        expect_rows(w->stream[b], WIDE, 1, i + 1, 1, n);
        activate(w->rows[0], NULL, ROW(w->stream[b], i, WIDE), &w->moments[b], n);
        multiply(ROW(w->narrowed[b], i, NARROW), NARROW, w->rows[0], WIDE, p->narrow, (Addend){p->narrow_bias, 0}, n);
    }
    mix_filter(filter, p);
    EACH_TILE(top, step) {
        expect_rows(w->convolved[b], NARROW, TILE_OUT, top, step, n);
        expect_rows(w->stream[b], WIDE, TILE_OUT, top, step, n);
        expect_rows(w->stream[b + 1], WIDE, TILE_OUT, top, step, n);
        expect_rows(w->narrowed[b], NARROW, TILE_IN, next_top(top, step) - step, step, n);
        pick_rows(in, TILE_IN, w->narrowed[b], top - step, step, n, w->zeros);
        pick_rows(out, TILE_OUT, w->convolved[b], top, step, n, w->discard);
        mix_rows(w->mixed, TILE_IN, in, TILE_IN, MIX_INPUT, 0, 0, n * NARROW);
        for (int k = 0; k < TILE_IN; k++)
            convolve(w->products[k], NARROW, w->mixed[k], NARROW, filter[k], 3, step, NOTHING, n);
        mix_rows(out, TILE_OUT, w->products, TILE_IN, MIX_OUTPUT, 0, 0, n * NARROW);
        for (int k = 0, i = top; k < TILE_OUT && i < n; k++, i += step) {
            float *next = ROW(w->stream[b + 1], i, WIDE);
            multiply(next, WIDE, out[k], NARROW, p->widen, (Addend){ROW(w->stream[b], i, WIDE), WIDE}, n);
            measure_row(&w->moments[b + 1], next, i, n);
        }
    }
}

/* From the gradient of the block's output, through the widening and 3x3 layers, to d_narrowed. */
static void spatial_backward(Work *w, const Block *p, Block *d, int b) {
    const int n = w->n, step = 1 << b;
    float filter[TILE_IN][3 * SQUARE], flipped[TILE_IN][3 * SQUARE], d_filter[TILE_IN][3 * SQUARE] = {{0}};
    float back[WIDE * NARROW], *in[TILE_IN], *out[TILE_OUT];
    transpose(back, p->widen, NARROW, WIDE);
    mix_filter(filter, p);
    for (int k = 0; k < TILE_IN; k++)
        for (int tap = 0; tap < 3; tap++)
            transpose(flipped[k] + (2 - tap) * SQUARE, filter[k] + tap * SQUARE, NARROW, NARROW);
    memset(w->d_narrowed, 0, sizeof(float) * n * n * NARROW);
    EACH_TILE(top, step) {
        expect_rows(w->narrowed[b], NARROW, TILE_IN, top - step, step, n);
        expect_rows(w->d_narrowed, NARROW, TILE_IN, top - step, step, n);
        expect_rows(w->d_stream, WIDE, TILE_OUT, next_top(top, step), step, n);
        expect_rows(w->stream[b + 1], WIDE, TILE_OUT, next_top(top, step), step, n);
        expect_rows(w->convolved[b], NARROW, TILE_OUT, next_top(top, step), step, n);
        for (int k = 0, i = top; k < TILE_OUT; k++, i += step) {
            out[k] = i < n ? w->d_convolved[k] : w->zeros;
            if (i >= n) continue;
            float *gradient = ROW(w->d_stream, i, WIDE);
            finish_gradient(gradient, ROW(w->stream[b + 1], i, WIDE), &w->moments[b + 1], n);
            add_outer(d->widen, ROW(w->convolved[b], i, NARROW), NARROW, gradient, WIDE, n);
            multiply(out[k], NARROW, gradient, WIDE, back, NOTHING, n);
        }
        mix_rows(w->products, TILE_IN, out, TILE_OUT, MIX_OUTPUT, 1, 0, n * NARROW);
        pick_rows(in, TILE_IN, w->narrowed[b], top - step, step, n, w->zeros);
        mix_rows(w->mixed, TILE_IN, in, TILE_IN, MIX_INPUT, 0, 0, n * NARROW);
        for (int k = 0; k < TILE_IN; k++) {
            for (int tap = 0; tap < 3; tap++)
                add_outer(d_filter[k] + tap * SQUARE, w->mixed[k] + (tap - 1) * step * NARROW, NARROW, w->products[k], NARROW, n);
            convolve(w->mixed[k], NARROW, w->products[k], NARROW, flipped[k], 3, step, NOTHING, n);
        }
        pick_rows(in, TILE_IN, w->d_narrowed, top - step, step, n, w->discard);
        mix_rows(in, TILE_IN, w->mixed, TILE_IN, MIX_INPUT, 1, 1, n * NARROW);
    }
    for (int k = 0; k < TILE_IN; k++) in[k] = d_filter[k], out[k % 3] = d->spatial[k % 3];
    mix_rows(out, 3, in, TILE_IN, MIX_FILTER, 1, 0, 3 * SQUARE);
}

/* From d_narrowed, through the narrowing layer, ELU and norm, into the gradient of the stream. */
static void narrow_backward(Work *w, const Block *p, Block *d, int b) {
    const int n = w->n;
    float back[NARROW * WIDE], *active = w->rows[0], *slope = w->rows[1], *d_active = w->rows[2];
    transpose(back, p->narrow, WIDE, NARROW);
    for (int i = 0; i < n; i++) {
        const float *x = ROW(w->stream[b], i, WIDE), *gradient = ROW(w->d_narrowed, i, NARROW);
        expect_rows(w->d_stream, WIDE, 1, i, 1, n), expect_rows(w->stream[b], WIDE, 1, i + 1, 1, n);
        activate(active, slope, x, &w->moments[b], n);
        add_outer(d->narrow, active, WIDE, gradient, NARROW, n);
        add_cells(d->narrow_bias, gradient, NARROW, n);
        multiply(d_active, WIDE, gradient, NARROW, back, NOTHING, n);
        start_gradient(ROW(w->d_stream, i, WIDE), 1, d_active, slope, x, &w->moments[b], n);
    }
    settle_gradient(&w->moments[b], &d->norm, n);
}

static void output_forward(Work *w, const Weights *p) {
    const int n = w->n;
    settle_moments(&w->moments[BLOCKS], &p->norm, n);
    for (int i = 0; i < n; i++) {
        activate(w->rows[0], NULL, ROW(w->stream[BLOCKS], i, WIDE), &w->moments[BLOCKS], n);
        for (int j = 0; j < n; j++) {
            vec sum = {0};
            EACH_VECTOR(c, WIDE) sum += AT(w->rows[0] + j * WIDE + c) * AT(p->output + c);
            w->scores[i * n + j] = sum_lanes(sum) + p->output_bias;
        }
    }
}

/* `scores` holds their gradient by now. */
static void output_backward(Work *w, const Weights *p, Weights *d) {
    const int n = w->n;
    float *active = w->rows[0], *slope = w->rows[1], *d_active = w->rows[2];
    for (int i = 0; i < n; i++) {
        const float *x = ROW(w->stream[BLOCKS], i, WIDE), *gradient = w->scores + i * n;
        activate(active, slope, x, &w->moments[BLOCKS], n);
        for (int j = 0; j < n; j++) EACH_VECTOR(c, WIDE) {
            AT(d_active + j * WIDE + c) = gradient[j] * AT(p->output + c);
            AT(active + j * WIDE + c) *= gradient[j];
        }
        add_cells(d->output, active, WIDE, n);
        start_gradient(ROW(w->d_stream, i, WIDE), 0, d_active, slope, x, &w->moments[BLOCKS], n);
    }
    settle_gradient(&w->moments[BLOCKS], &d->norm, n);
}

static void forward(Work *w, const Weights *p, const float *features, int n, float *memory) {
    memset(w, 0, sizeof *w);
    lay_out(w, memory, n);
    stem_forward(w, p, features);
    for (int b = 0; b < BLOCKS; b++) block_forward(w, &p->blocks[b], b);
    output_forward(w, p);
}

size_t weight_count(void) { return sizeof(Weights) / sizeof(float); }

size_t memory_needed(int n) { return lay_out(&(Work){0}, NULL, n); }

void logits(const Weights *p, const float *features, int n, float *memory, float *out) {
    Work w;
    forward(&w, p, features, n, memory);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) out[i * n + j] = (w.scores[i * n + j] + w.scores[j * n + i]) / 2;
}

/* The summed cross-entropy against the n x n `paired` map, and its gradient in `d` unless that is NULL. */
double loss(const Weights *p, const float *features, int n, float *memory, const unsigned char *paired, Weights *d) {
    Work w;
    double total = 0, d_bias = 0;
    forward(&w, p, features, n, memory);
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++) {
            float error = 0;
            if (j - i >= MIN_SPAN) {
                const float z = (w.scores[i * n + j] + w.scores[j * n + i]) / 2, e = expf(-fabsf(z));
                total += log1pf(e) + (z > 0 ? z : 0) - z * paired[i * n + j];
                d_bias += error = (z > 0 ? 1 : e) / (1 + e) - paired[i * n + j];
            }
            w.scores[i * n + j] = w.scores[j * n + i] = error / 2;
        }
    if (!d) return total;
    memset(d, 0, sizeof *d);
    d->output_bias = d_bias;
    output_backward(&w, p, d);
    for (int b = BLOCKS - 1; b >= 0; b--) {
        spatial_backward(&w, &p->blocks[b], &d->blocks[b], b);
        narrow_backward(&w, &p->blocks[b], &d->blocks[b], b);
    }
    stem_backward(&w, p, d, features);
    return total;
}

/* Asked of the portable build, to choose which other build is safe to load. */
int widest_vector(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) return 512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 256;
#endif
    return 128;
}
