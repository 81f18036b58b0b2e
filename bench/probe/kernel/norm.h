/* InstanceNorm and ELU over the residual stream, a row at a time. Sums are taken in float within
 * a row and in double across rows. */

typedef struct {
    float origin[WIDE]; /* the first cell: measuring from it keeps the variance from cancelling */
    double sum[WIDE], squares[WIDE], d_shift[WIDE], d_centred[WIDE];
    float mean[WIDE], inverse_deviation[WIDE], scale[WIDE], shift[WIDE];
    float pull_constant[WIDE], pull_linear[WIDE]; /* the gradient through the mean and the variance */
} Moments;

INLINE void add_to_doubles(double *total, vec value) {
    for (int lane = 0; lane < LANES; lane++) total[lane] += value[lane];
}

INLINE float sum_lanes(vec value) {
    typedef float four __attribute__((vector_size(16)));
    union { vec whole; four parts[LANES / 4]; } split = {value};
    four sum = split.parts[0];
    UNROLL for (int k = 1; k < LANES / 4; k++) sum += split.parts[k];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

/* Row 0 must come first. */
static void measure_row(Moments *m, const float *x, int i, int n) {
    vec sum[WIDE / LANES] = {{0}}, squares[WIDE / LANES] = {{0}};
    if (i == 0) memcpy(m->origin, x, sizeof m->origin);
    for (int j = 0; j < n; j++) EACH_VECTOR(c, WIDE) {
        const vec offset = AT(x + j * WIDE + c) - AT(m->origin + c);
        sum[c / LANES] += offset, squares[c / LANES] += offset * offset;
    }
    EACH_VECTOR(c, WIDE) add_to_doubles(m->sum + c, sum[c / LANES]), add_to_doubles(m->squares + c, squares[c / LANES]);
}

static void settle_moments(Moments *m, const Norm *norm, int n) {
    const double cells = (double)n * n;
    for (int c = 0; c < WIDE; c++) {
        const double offset = m->sum[c] / cells, variance = m->squares[c] / cells - offset * offset;
        m->mean[c] = m->origin[c] + offset;
        m->inverse_deviation[c] = 1 / sqrt(variance + 1e-5);
        m->scale[c] = norm->gain[c] * m->inverse_deviation[c];
        m->shift[c] = norm->shift[c];
    }
}

INLINE void activate(float *restrict active, float *restrict slopes, const float *x, const Moments *m, int n) {
    for (int j = 0; j < n; j++) EACH_VECTOR(c, WIDE) {
        vec slope;
        const vec centred = AT(x + j * WIDE + c) - AT(m->mean + c);
        AT(active + j * WIDE + c) = elu(centred * AT(m->scale + c) + AT(m->shift + c), &slope);
        if (slopes) AT(slopes + j * WIDE + c) = slope;
    }
}

/* A norm's gradient needs sums over the whole map. So start_gradient passes on the direct part and
 * gathers the sums, and finish_gradient adds the rest when the layer below next reads the row. */
INLINE void start_gradient(float *restrict d_x, int add, const float *d_active, const float *slopes,
                           const float *x, Moments *m, int n) {
    vec sum[WIDE / LANES] = {{0}}, weighted[WIDE / LANES] = {{0}};
    for (int j = 0; j < n; j++) EACH_VECTOR(c, WIDE) {
        const int at = j * WIDE + c;
        const vec gradient = AT(d_active + at) * AT(slopes + at);
        sum[c / LANES] += gradient, weighted[c / LANES] += gradient * (AT(x + at) - AT(m->mean + c));
        AT(d_x + at) = (add ? AT(d_x + at) : -(vec){0}) + gradient * AT(m->scale + c);
    }
    EACH_VECTOR(c, WIDE) add_to_doubles(m->d_shift + c, sum[c / LANES]), add_to_doubles(m->d_centred + c, weighted[c / LANES]);
}

static void settle_gradient(Moments *m, Norm *d, int n) {
    const double cells = (double)n * n;
    for (int c = 0; c < WIDE; c++) {
        d->shift[c] = m->d_shift[c];
        d->gain[c] = m->d_centred[c] * m->inverse_deviation[c];
        m->pull_constant[c] = m->scale[c] * d->shift[c] / cells;
        m->pull_linear[c] = m->scale[c] * d->gain[c] * m->inverse_deviation[c] / cells;
    }
}

static void finish_gradient(float *restrict d_x, const float *x, const Moments *m, int n) {
    for (int j = 0; j < n; j++) EACH_VECTOR(c, WIDE)
        AT(d_x + j * WIDE + c) -= AT(m->pull_constant + c) + AT(m->pull_linear + c) * (AT(x + j * WIDE + c) - AT(m->mean + c));
}
