/* The CUDA products on small integers, whose sums are exact in any order: all of C's memory must match bit for bit.
 * With arguments, only that variant and type are tested. */
#include <complex.h>
#include <stdlib.h>

#include "base/half.h"
#include "base/sizes.h"
#include "blas/level3/tensor/piece.h"
#include "blas/level3/tensor/tensor.h"
#include "device/backend.h"
#include "support/harness.h"
#include "support/random.h"

enum { RANDOM_SHAPES = 60, ALIGNMENT = 8 /* elements */, SHALLOWEST_SPLIT = 128 };

static const rd_gemm_variant *const variants[] = {&rd_gemm_split, &rd_gemm_wgmma, &rd_gemm_mma, &rd_gemm_dmma,
                                                  &rd_gemm_fma};
static const raddle_type types[] = {RADDLE_F32, RADDLE_F64, RADDLE_C32, RADDLE_C64, RADDLE_F16, RADDLE_BF16};
static const char *only_variant, *only_type;
static uint64_t seed = 1;

typedef struct {
    bool is_by_columns, is_unaligned, is_shared, is_reversed, is_interleaved; /* the last three concern the batch */
    uint64_t flags;
} storage;

typedef struct {
    int64_t m, n, k, batch;
    storage a, b, c;
    float complex alpha, beta;
    bool is_wide;
    bool is_cramped; /* the device claims little memory, so every piece is as small as can be */
} shape;

/* The values that it stands for, by member and row, and its memory on the host. */
typedef struct {
    rd_operand operand;
    float complex *values;
    char *image;
} matrix;

static bool one_in(int64_t count) { return random_below(&seed, count) == 0; }

static float complex small_integer(raddle_type type) {
    const float real = (float)random_below(&seed, 9) - 4;
    return rd_is_complex(type) ? __builtin_complex(real, (float)random_below(&seed, 9) - 4) : real;
}

static uint16_t nearest_bf16(float value) {
    const uint32_t bits = rd_float_to_bits(value);
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* Adding 0 makes every zero positive. */
static void encode(raddle_type type, float complex value, char *to) {
    const float floats[2] = {crealf(value) + 0.0F, cimagf(value) + 0.0F};
    const double doubles[2] = {floats[0], floats[1]};
    const uint16_t half = type == RADDLE_F16 ? rd_float_to_half(floats[0]) : nearest_bf16(floats[0]);
    const void *from = rd_is_16_bit(type) ? (const void *)&half : rd_is_double(type) ? (const void *)doubles : floats;
    memcpy(to, from, (size_t)raddle_type_bytes(type));
}

static float complex *value_at(const matrix *x, int64_t member, int64_t i, int64_t j) {
    const rd_layout *layout = &x->operand.layout;
    return &x->values[((layout->batch_step ? member : 0) * layout->rows + i) * layout->columns + j];
}

static char *element_at(const matrix *x, int64_t member, int64_t i, int64_t j) {
    const rd_layout *layout = &x->operand.layout;
    const int64_t place = layout->offset + member * layout->batch_step + i * layout->row_step + j * layout->column_step;
    return x->image + place * raddle_type_bytes(x->operand.type);
}

static bool is_kept(uint64_t flags, int64_t i, int64_t j) {
    return flags & RD_LOWER ? i >= j : !(flags & RD_UPPER) || i <= j;
}

/* Gives the number of elements in its memory. */
static int64_t lay_out(int64_t rows, int64_t columns, int64_t batch, storage how, rd_layout *out) {
    const int64_t width = how.is_by_columns ? rows : columns, lines = how.is_by_columns ? columns : rows;
    const int64_t pitch = rd_round_up(width, ALIGNMENT) + (how.is_unaligned ? 1 : ALIGNMENT);
    const int64_t step = how.is_interleaved ? batch * pitch : pitch, apart = how.is_interleaved ? pitch : lines * pitch;
    const int64_t start = how.is_unaligned ? 3 : ALIGNMENT;
    *out = (rd_layout){.offset = start + (how.is_reversed ? (batch - 1) * apart : 0),
                       .rows = rows,
                       .columns = columns,
                       .row_step = how.is_by_columns ? 1 : step,
                       .column_step = how.is_by_columns ? step : 1,
                       .below = how.flags & RD_UPPER ? 0 : rows,
                       .above = how.flags & RD_LOWER ? 0 : columns,
                       .batch_step = how.is_shared     ? 0
                                     : how.is_reversed ? -apart
                                                       : apart,
                       .flags = how.flags};
    return 2 * start + batch * lines * pitch;
}

static void draw(const matrix *x, int64_t member, int64_t i, int64_t j) {
    const uint64_t flags = x->operand.layout.flags;
    float complex value = small_integer(x->operand.type);
    if (i == j && (flags & RD_UNIT_DIAGONAL)) value = 1;
    else encode(x->operand.type, flags & RD_CONJUGATE ? conjf(value) : value, element_at(x, member, i, j));
    if (i == j && (flags & RD_HERMITIAN)) value = crealf(value);
    if (flags & RD_MIRRORED) *value_at(x, member, j, i) = flags & RD_HERMITIAN ? conjf(value) : value;
    *value_at(x, member, i, j) = value;
}

/* Whatever must not be read is NaN, as all ones are in every type. */
static matrix make(rd_queue *queue, raddle_type type, const int64_t sizes[3], storage how, bool is_read) {
    matrix x = {.operand.type = type};
    const int64_t bytes = lay_out(sizes[0], sizes[1], sizes[2], how, &x.operand.layout) * raddle_type_bytes(type);
    x.values = test_calloc((size_t)(sizes[0] * sizes[1] * sizes[2]), sizeof *x.values);
    x.image = memset(test_malloc((size_t)bytes), 0xff, (size_t)bytes);
    for (int64_t member = 0; is_read && member < (how.is_shared ? 1 : sizes[2]); member++)
        for (int64_t i = 0; i < sizes[0]; i++)
            for (int64_t j = 0; j < sizes[1]; j++)
                if (is_kept(how.flags, i, j)) draw(&x, member, i, j);
    OK(rd_buffer_create(device, bytes, 1, &x.operand.memory));
    OK(rd_upload(queue, &x.operand.memory, 0, x.image, bytes));
    return x;
}

static void release(matrix *x) {
    rd_buffer_free(device, &x->operand.memory);
    test_free(x->values);
    test_free(x->image);
}

/* Writes the right result into the image of C. */
static void expect(const shape *s, const matrix *a, const matrix *b, const matrix *c) {
    float complex *sums = test_malloc((size_t)s->n * sizeof *sums);
    for (int64_t member = 0; member < s->batch; member++)
        for (int64_t i = 0; i < s->m; i++) {
            memset(sums, 0, (size_t)s->n * sizeof *sums);
            for (int64_t k = 0; k < s->k; k++) {
                const float complex x = *value_at(a, member, i, k), *y = value_at(b, member, k, 0);
                for (int64_t j = 0; j < s->n; j++)
                    sums[j] += __builtin_complex(crealf(x) * crealf(y[j]) - cimagf(x) * cimagf(y[j]),
                                                 crealf(x) * cimagf(y[j]) + cimagf(x) * crealf(y[j]));
            }
            for (int64_t j = 0; j < s->n; j++) {
                float complex value = s->alpha * sums[j] + s->beta * *value_at(c, member, i, j);
                if (i == j && (s->c.flags & RD_HERMITIAN)) value = crealf(value);
                if (is_kept(s->c.flags, i, j)) encode(c->operand.type, value, element_at(c, member, i, j));
            }
        }
    test_free(sums);
}

/* The first byte that differs other than by the sign of a zero, or -1. */
static int64_t first_difference(raddle_type type, const char *found, const char *wanted, int64_t bytes) {
    static const char zero[sizeof(double)];
    const int64_t size = raddle_type_bytes(type) / (rd_is_complex(type) ? 2 : 1);
    for (int64_t at = 0; at < bytes; at += size) {
        const bool is_zero = !memcmp(wanted + at, zero, (size_t)size);
        if (memcmp(found + at, wanted + at, (size_t)size - 1) != 0 ||
            ((found[at + size - 1] ^ wanted[at + size - 1]) & (is_zero ? 0x7f : 0xff)))
            return at;
    }
    return -1;
}

static void check(const rd_gemm_variant *variant, raddle_type type, shape s) {
    rd_queue *queue;
    OK(rd_queue_take(device, &queue));
    matrix a = make(queue, type, (int64_t[]){s.m, s.k, s.batch}, s.a, true);
    matrix b = make(queue, type, (int64_t[]){s.k, s.n, s.batch}, s.b, true);
    matrix c = make(queue, s.is_wide ? RADDLE_F32 : type, (int64_t[]){s.m, s.n, s.batch}, s.c, s.beta != 0);
    const rd_gemm gemm = {
        a.operand, b.operand,        c.operand, {crealf(s.alpha), cimagf(s.alpha)}, {crealf(s.beta), cimagf(s.beta)},
        s.batch,   .may_split = true};
    const int64_t memory = device->info.memory_bytes;
    if (s.is_cramped) device->info.memory_bytes = 8 * RD_MIB;
    const raddle_status status = variant->run(queue, &gemm);
    device->info.memory_bytes = memory;
    OK(status);
    expect(&s, &a, &b, &c);
    const int64_t bytes = c.operand.memory.bytes;
    char *found = test_malloc((size_t)bytes);
    OK(rd_queue_return(queue, rd_download(queue, found, &c.operand.memory, 0, bytes)));
    const int64_t wrong = first_difference(c.operand.type, found, c.image, bytes);
    const int64_t place = wrong / raddle_type_bytes(c.operand.type) - c.operand.layout.offset;
    if (wrong >= 0)
        fail_msg("%s, %s, %ld of %ld by %ld by %ld with steps (%ld, %ld) and (%ld, %ld) and flags %lu, %lu, %lu: wrong "
                 "at (%ld, %ld)",
                 variant->name, raddle_type_name(type), s.batch, s.m, s.n, s.k, a.operand.layout.row_step,
                 a.operand.layout.column_step, b.operand.layout.row_step, b.operand.layout.column_step, s.a.flags,
                 s.b.flags, s.c.flags, place / c.operand.layout.row_step, place % c.operand.layout.row_step);
    test_free(found);
    release(&a);
    release(&b);
    release(&c);
}

static uint64_t random_triangle(raddle_type type, bool is_input) {
    const uint64_t mirrored = rd_is_complex(type) && one_in(2) ? RD_HERMITIAN : RD_SYMMETRIC;
    return (one_in(2) ? RD_LOWER : RD_UPPER) | (!is_input || one_in(2) ? mirrored : one_in(2) ? RD_UNIT_DIAGONAL : 0);
}

static storage random_input(raddle_type type) {
    storage how = {.is_by_columns = one_in(2)};
    how.is_unaligned = one_in(4);
    how.is_shared = one_in(4);
    how.is_reversed = one_in(8);
    how.is_interleaved = one_in(4);
    how.flags = rd_is_complex(type) && one_in(2) ? RD_CONJUGATE : 0;
    return how;
}

static int64_t random_size(int64_t most) {
    const int64_t size = 1 + random_below(&seed, one_in(4) ? 20 : most);
    return one_in(4) ? rd_round_up(size, 64) : size;
}

static shape random_shape(raddle_type type, int64_t shallowest) {
    shape s = {.m = random_size(400)};
    s.n = random_size(400);
    s.k = shallowest - 1 + random_size(400);
    s.batch = one_in(4) ? 3 : 1;
    s.a = random_input(type);
    s.b = random_input(type);
    s.c.is_unaligned = one_in(3);
    s.alpha = 5 + small_integer(type);
    s.beta = one_in(2) ? 0 : small_integer(type);
    switch (random_below(&seed, 7)) {
    case 0: s.m = s.k, s.a.flags |= random_triangle(type, true); break;
    case 1: s.n = s.k, s.b.flags |= random_triangle(type, true); break;
    case 2:
    case 3: s.n = s.m, s.c.flags = random_triangle(type, false); break;
    default: break;
    }
    if (s.c.flags & RD_HERMITIAN) s.beta = crealf(s.beta);
    s.is_wide = rd_is_16_bit(type) && (s.a.is_unaligned || s.b.is_unaligned) && s.a.is_by_columns; /* few builds */
    return s;
}

static void for_each_variant(void (*test)(const rd_gemm_variant *, raddle_type)) {
    int count = 0;
    for (int i = 0; i < RD_COUNT(variants); i++)
        for (int j = 0; j < RD_COUNT(types); j++) {
            if (!rd_device_can(device, variants[i]->needs) || !variants[i]->sources[types[j]].name) continue;
            if (only_variant &&
                (strcmp(only_variant, variants[i]->name) != 0 || strcmp(only_type, raddle_type_name(types[j])) != 0))
                continue;
            test(variants[i], types[j]);
            count++;
        }
    if (count == 0) skip();
}

static void check_random_shapes(const rd_gemm_variant *variant, raddle_type type) {
    const int count =
        type == RADDLE_BF16 ? 6 : RANDOM_SHAPES; /* it differs from F16 in one word, and builds are slow */
    for (int i = 0; i < count; i++)
        check(variant, type, random_shape(type, variant == &rd_gemm_split ? SHALLOWEST_SPLIT : 1));
}

/* More tiles than a card has compute units, in more than one band. */
static void check_many_tiles(const rd_gemm_variant *variant, raddle_type type) {
    check(variant, type, (shape){2309, 2309, 131, 1, .c.flags = RD_LOWER | RD_SYMMETRIC, .alpha = 1, .beta = 1});
    check(variant, type, (shape){70, 50, 330, 300, .alpha = 1});
}

static void check_pieces(const rd_gemm_variant *variant, raddle_type type) {
    const uint64_t mirrored = rd_is_complex(type) ? RD_HERMITIAN : RD_SYMMETRIC;
    const storage unaligned = {.is_unaligned = true};
    check(variant, type,
          (shape){600, 600, 130, 2, .b = unaligned, .c.flags = RD_UPPER | mirrored, .alpha = 2, .beta = 3,
                  .is_cramped = true});
    check(variant, type,
          (shape){600, 600, 130, 1, unaligned, .c.flags = RD_LOWER | mirrored, .alpha = 2, .is_cramped = true});
    check(variant, type, (shape){530, 300, 530, 1, .a.flags = RD_LOWER | mirrored, .alpha = 1, .is_cramped = true});
    check(variant, type, (shape){530, 300, 530, 1, .a.flags = RD_UPPER, .alpha = 1, .is_cramped = true});
    check(variant, type, (shape){300, 530, 530, 1, .b.flags = RD_UPPER, .alpha = 1, .is_cramped = true});
}

/* Small products have tiles of their own. */
static void check_large_tiles(const rd_gemm_variant *variant, raddle_type type) {
    const storage turned = {.is_by_columns = true}, unaligned = {.is_unaligned = true};
    check(variant, type, (shape){1290, 1403, 140, 1, turned, turned, unaligned, .alpha = 2, .beta = -3});
    check(variant, type,
          (shape){1403, 1290, 129, 1, unaligned, unaligned, .alpha = 1, .beta = 1, .is_wide = rd_is_16_bit(type)});
}

/* The last is deeper than a piece can be. */
static void check_slices(const rd_gemm_variant *variant, raddle_type type) {
    check(variant, type, (shape){70, 131, 4200, 2, .alpha = 3, .beta = -1});
    check(variant, type, (shape){140, 140, 2100, 1, .c.flags = RD_UPPER | RD_SYMMETRIC, .alpha = 1});
    check(variant, type, (shape){9, 11, RD_DEEPEST_PIECE + 99, 1, .alpha = 1, .beta = 2});
}

TEST(a_deep_product_is_done_in_slices) { for_each_variant(check_slices); }
TEST(any_size_order_alignment_and_structure) { for_each_variant(check_random_shapes); }
TEST(large_tiles_take_any_order_and_alignment) { for_each_variant(check_large_tiles); }
TEST(groups_take_many_tiles) { for_each_variant(check_many_tiles); }
TEST(a_product_is_cut_to_fit_the_memory) { for_each_variant(check_pieces); }

int main(int count, char **arguments) {
    if (count == 3) only_variant = arguments[1], only_type = arguments[2];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_size_order_alignment_and_structure),
        cmocka_unit_test(large_tiles_take_any_order_and_alignment), cmocka_unit_test(groups_take_many_tiles),
        cmocka_unit_test(a_deep_product_is_done_in_slices), cmocka_unit_test(a_product_is_cut_to_fit_the_memory)};
    RUN_ON_DEVICE(tests);
}
