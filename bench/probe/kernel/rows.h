/* Vector arithmetic on one row of the pair map. A row is n cells, each with its channels
 * side by side. The compiler's target decides the vector width; the code is the same for all. */
#include <stddef.h>
#include <string.h>

#if defined(__AVX512F__)
enum { LANES = 16, ACCUMULATORS = 16 };
#elif defined(__AVX2__)
enum { LANES = 8, ACCUMULATORS = 8 };
#else
enum { LANES = 4, ACCUMULATORS = 8 };
#endif

typedef float vec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef unsigned bits __attribute__((vector_size(4 * LANES)));

/* Channel counts are constants at every call, so inlining keeps the accumulators in registers. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
#define AT(pointer) (*(vec *)(pointer))
#define EACH_VECTOR(c, channels) UNROLL for (int c = 0; c < (channels); c += LANES)

/* What a product is added to: `stride` is 0 for a bias, and a row's channel count for a row. */
typedef struct { const float *values; int stride; } Addend;
static const float ZEROS[32];
#define NOTHING ((Addend){ZEROS, 0})

/* Long RNAs' maps don't fit in the cache. A layer announces the rows it needs next, and the products
 * below fetch them a line at a time between their multiplications. This is only a hint. */
enum { LINE = 16, QUEUE = 64 };
static _Thread_local struct { const float *rows[QUEUE]; unsigned head, tail; } soon;

static void expect(const float *row, int channels, int n) {
    for (int part = 0; part < channels / LINE && soon.tail - soon.head < QUEUE; part++)
        soon.rows[soon.tail++ % QUEUE] = row + part * LINE * n;
}

INLINE const float *next_expected(const float *otherwise) {
    return soon.head == soon.tail ? otherwise : soon.rows[soon.head++ % QUEUE];
}

/* Sixteen output channels of a few cells. */
INLINE void multiply_cells(float *out, int outs, const float *in, int ins, const float *weights,
                           int taps, int step, Addend addend, int first, int cells) {
    vec sum[ACCUMULATORS];
    const int width = LINE / LANES;
    UNROLL for (int j = 0; j < cells; j++) EACH_VECTOR(o, LINE)
        sum[j * width + o / LANES] = AT(addend.values + (first + j) * addend.stride + o);
    _Pragma("GCC unroll 1") for (int tap = 0; tap < taps; tap++) {
        const float *source = in + (first + (tap - taps / 2) * step) * ins;
        _Pragma("GCC unroll 4") for (int c = 0; c < ins; c++)
            UNROLL for (int j = 0; j < cells; j++) EACH_VECTOR(o, LINE)
                sum[j * width + o / LANES] += source[j * ins + c] * AT(weights + (tap * ins + c) * outs + o);
    }
    UNROLL for (int j = 0; j < cells; j++) EACH_VECTOR(o, LINE)
        AT(out + (first + j) * outs + o) = sum[j * width + o / LANES];
}

/* out[j] = addend[j] + the sum over taps t of in[j + (t - taps / 2) * step] * weights[t]. */
INLINE void convolve(float *out, int outs, const float *in, int ins, const float *weights,
                     int taps, int step, Addend addend, int n) {
    const int cells = LANES / 2, fetches = taps * ins * outs / (LINE * LINE);
    const float *wanted[3];
    UNROLL for (int k = 0; k < fetches; k++) wanted[k] = next_expected(in);
#define CELLS(count)                                                                         \
    for (; j + (count) <= n; j += (count)) {                                                 \
        UNROLL for (int k = 0; k < fetches; k++) UNROLL for (int line = 0; line < (count); line++) \
            __builtin_prefetch(wanted[k] + (j + line) * LINE, 0, 2);                         \
        _Pragma("GCC unroll 1") for (int o = 0; o < outs; o += LINE)                         \
            multiply_cells(out + o, outs, in, ins, weights + o, taps, step,                  \
                           (Addend){addend.values + o, addend.stride}, j, count);            \
    }
    int j = 0;
    CELLS(cells) CELLS(cells / 2) CELLS(1)
}

INLINE void multiply(float *out, int outs, const float *in, int ins, const float *weights, Addend addend, int n) {
    convolve(out, outs, in, ins, weights, 1, 0, addend, n);
}

/* total[c][o] += the sum over cells j of in[j][c] * gradient[j][o]: the gradient of a weight matrix. */
INLINE void add_outer(float *total, const float *in, int ins, const float *gradient, int outs, int n) {
    const int width = outs / LANES, rows = ACCUMULATORS / width;
    for (int first = 0; first < ins; first += rows) {
        vec sum[ACCUMULATORS];
        UNROLL for (int k = 0; k < ACCUMULATORS; k++) sum[k] = (vec){0};
        const float *wanted = next_expected(in);
        for (int j = 0; j < n; j++) {
            __builtin_prefetch(wanted + j * LINE, 0, 2);
            UNROLL for (int c = 0; c < rows; c++) EACH_VECTOR(o, outs)
                sum[c * width + o / LANES] += in[j * ins + first + c] * AT(gradient + j * outs + o);
        }
        UNROLL for (int c = 0; c < rows; c++) EACH_VECTOR(o, outs)
            AT(total + (first + c) * outs + o) += sum[c * width + o / LANES];
    }
}

/* total += the sum of a row's cells: the gradient of a bias. */
INLINE void add_cells(float *total, const float *row, int channels, int n) {
    EACH_VECTOR(c, channels) {
        vec sum = {0};
        for (int j = 0; j < n; j++) sum += AT(row + j * channels + c);
        AT(total + c) += sum;
    }
}

/* out[r] = (or +=) the sum over k of matrix[r][k] * in[k], for whole rows of `floats` values.
 * The matrix is a constant, so its zeros and ones cost nothing. */
INLINE void mix_rows(float *const *out, int outs, float *const *in, int ins, const float *matrix,
                     int transposed, int add, int floats) {
    for (int at = 0; at < floats; at += LANES) {
        vec value[6];
        UNROLL for (int k = 0; k < ins; k++) value[k] = AT(in[k] + at);
        UNROLL for (int r = 0; r < outs; r++) {
            vec sum = add ? AT(out[r] + at) : -(vec){0};
            UNROLL for (int k = 0; k < ins; k++) {
                const float factor = transposed ? matrix[k * outs + r] : matrix[r * ins + k];
                if (factor != 0) sum += factor * value[k];
            }
            AT(out[r] + at) = sum;
        }
    }
}

static void transpose(float *out, const float *in, int rows, int columns) {
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < columns; c++) out[c * rows + r] = in[r * columns + c];
}

/* ELU and its slope, exp(min(x, 0)). The exponential is 2^k times a polynomial on
 * [-ln 2 / 2, ln 2 / 2], good to 2e-7; adding 1.5 * 2^23 leaves k in the low bits. */
INLINE vec elu(vec x, vec *slope) {
    const vec negative = (vec)((bits)x & (bits)(x < 0));
    const vec rounded = negative * 1.44269504f + 12582912.f;
    const vec r = negative - (rounded - 12582912.f) * 0.693147181f;
    const vec power = 1 + r * (0.99999970f + r * (0.49999151f + r * (0.16667636f + r * (0.04189793f + r * 0.00829031f))));
    *slope = (vec)(((bits)power + ((bits)rounded << 23)) & (bits)(x > -60));
    return (x - negative) + (*slope - 1);
}
