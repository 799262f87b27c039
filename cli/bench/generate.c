#include "generate.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "files.h"

enum { SURFACE_DIM = 24, CLUSTERS = 2000, ROWS_A_TASK = 256, MOST_HELPERS = 63, FLOATS_A_PIECE = 1 << 24 };

const char *const cli_data_names[] = {"clustered", "gaussian", NULL};

/* SplitMix64. */
static uint64_t random_bits(uint64_t *state) {
    uint64_t x = *state += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* Above 0, and up to 1. */
static float random_share(uint64_t *state) { return (float)((random_bits(state) >> 40) + 1) * 0x1p-24F; }

/* Box and Muller's method, which gives two at a time. */
static void fill_normal(uint64_t *state, float *values, int64_t count) {
    for (int64_t i = 0; i < count; i += 2) {
        const float radius = sqrtf(-2 * logf(random_share(state))), angle = (float)(2 * M_PI) * random_share(state);
        values[i] = radius * cosf(angle);
        if (i + 1 < count) values[i + 1] = radius * sinf(angle);
    }
}

typedef struct {
    cli_data_kind kind;
    bool unit;
    int64_t first;
    const raddle_array *out;
    const float *centres, *directions; /* CLUSTERS by SURFACE_DIM, and SURFACE_DIM by the dimension */
    atomic_int_fast64_t next_row;
} job;

static void fill_clustered(const job *work, uint64_t *state, float *restrict row, int64_t dim) {
    const float *centre = work->centres + random_bits(state) % CLUSTERS * SURFACE_DIM;
    float offsets[SURFACE_DIM];
    fill_normal(state, offsets, SURFACE_DIM);
    for (int64_t j = 0; j < dim; j++) row[j] = 0;
    for (int64_t axis = 0; axis < SURFACE_DIM; axis++) {
        const float position = (centre[axis] + offsets[axis]) * 0.5F / sqrtf(SURFACE_DIM);
        for (int64_t j = 0; j < dim; j++) row[j] += position * work->directions[axis * dim + j];
    }
    for (int64_t j = 0; j < dim; j++) { /* tanh, in its quicker form, and the noise */
        const float bent = 1 - 2 / (expf(2 * row[j]) + 1);
        row[j] = bent + 0.1F * (random_share(state) - 0.5F);
    }
}

static void scale_to_unit(float *row, int64_t dim) {
    double sum = 0;
    for (int64_t j = 0; j < dim; j++) sum += (double)row[j] * row[j];
    const float scale = sum > 0 ? (float)(1 / sqrt(sum)) : 1;
    for (int64_t j = 0; j < dim; j++) row[j] *= scale;
}

static void *fill_rows(void *context) {
    job *work = context;
    const int64_t rows = work->out->rows, dim = work->out->columns;
    for (int64_t start; (start = atomic_fetch_add(&work->next_row, ROWS_A_TASK)) < rows;)
        for (int64_t r = start; r < cli_min(start + ROWS_A_TASK, rows); r++) {
            uint64_t number = (uint64_t)(work->first + r), state = random_bits(&number);
            float *row = (float *)work->out->data + r * dim;
            if (work->kind == CLI_CLUSTERED) fill_clustered(work, &state, row, dim);
            else fill_normal(&state, row, dim);
            if (work->unit) scale_to_unit(row, dim);
        }
    return NULL;
}

static cli_outcome generate_floats(cli_data_kind kind, bool unit, int64_t first, const raddle_array *out) {
    float *tables = cli_allocate(CLUSTERS + out->columns, SURFACE_DIM, sizeof *tables, "the clusters");
    if (!tables) return CLI_FAILED;
    uint64_t state = 0;
    fill_normal(&state, tables, (CLUSTERS + out->columns) * SURFACE_DIM);
    job work = {kind, unit, first, out, tables, tables + (int64_t)CLUSTERS * SURFACE_DIM, 0};

    pthread_t helpers[MOST_HELPERS];
    const int64_t wanted = cli_min(cli_min(sysconf(_SC_NPROCESSORS_ONLN) - 1, MOST_HELPERS), out->rows / ROWS_A_TASK);
    int started = 0;
    while (started < wanted && pthread_create(&helpers[started], NULL, fill_rows, &work) == 0) started++;
    (void)fill_rows(&work);
    while (started > 0) (void)pthread_join(helpers[--started], NULL);
    free(tables);
    return CLI_OK;
}

static void keep_signs(const float *values, const raddle_array *out) {
    uint8_t *bytes = out->data;
    for (int64_t at = 0; at < out->rows * out->columns; at++) {
        bytes[at] = 0;
        for (int bit = 0; bit < 8; bit++) bytes[at] |= (values[8 * at + bit] > 0) << bit;
    }
}

cli_outcome cli_generate(cli_data_kind kind, bool unit, int64_t first, const raddle_array *out) {
    if (out->type == RADDLE_F32) return generate_floats(kind, unit, first, out);
    const int64_t dim = 8 * out->columns, piece = cli_min(out->rows, FLOATS_A_PIECE / dim);
    raddle_array floats;
    cli_outcome outcome = cli_new_array(RADDLE_F32, piece, dim, "the vectors", &floats);
    for (int64_t done = 0; done < out->rows && outcome == CLI_OK; done += piece) {
        floats.rows = cli_min(piece, out->rows - done);
        const raddle_array bits = cli_rows(out, done, floats.rows);
        outcome = generate_floats(kind, unit, first + done, &floats);
        if (outcome == CLI_OK) keep_signs(floats.data, &bits);
    }
    free(floats.data);
    return outcome;
}
