#include "search/indexes/kinds.h"

#include "io/scratch.h"
#include "support/oracle.h"

#define L2 RADDLE_L2
#define IP RADDLE_INNER_PRODUCT
#define COSINE RADDLE_COSINE
#define F32 RADDLE_F32

/* The limits allow a quarter more loss than was measured, and 0.05 less recall. */
static const kind kinds[] = {
    {"IDMap2,Flat", L2, EXACT | UNTAUGHT, 0, 1, F32},
    {"SQ8", L2, CORE, 6.2e-5, 0.94, F32},
    {"SQ6", IP, PRODUCTS, 0.001, 0.93, F32},
    {"SQ4", COSINE, UNIT, 0.013, 0.87, F32},
    {"SQfp16", L2, NARROW | UNTAUGHT, 5.6e-8, 0.95, F32},
    {"SQbf16", IP, PRODUCTS | NARROW | UNTAUGHT, 3.6e-6, 0.95, F32},
    {"PQ10", L2, 0, 0.043, 0.84, F32},
    {"PQ8x5np", IP, PRODUCTS, 0.26, 0.58, F32},
    {"PQ5x9", L2, 0, 0.048, 0.82, F32},
    {"PQ20x4fs", L2, 0, 0.11, 0.78, F32},
    {"RaBitQ", L2, ESTIMATES, 0.66, 0.65, F32},
    {"RaBitQ4", IP, PRODUCTS | ESTIMATES, 0.0095, 0.88, F32},

    {"IVF12,Flat", L2, EXACT | CORE, 0, 0.9, F32},
    {"IVF12,Flat", IP, PRODUCTS | EXACT, 0, 0.9, F32},
    {"IVF12,Flat", COSINE, UNIT, 1e-13, 0.92, F32},
    {"IVF12,Flat", L2, EXACT | NARROW | BYTES, 0, 0.9, RADDLE_I8},
    {"IVF12,SQ8", L2, 0, 4.2e-5, 0.89, F32},
    {"IVF12,SQ4", IP, PRODUCTS, 0.018, 0.83, F32},
    {"IVF12,SQfp16", L2, NARROW, 5.6e-8, 0.9, F32},
    {"IVF12,PQ10", L2, CORE, 0.027, 0.82, F32},
    {"IVF12,PQ20x6", IP, PRODUCTS, 0.024, 0.8, F32},
    {"IVF12,PQ20x4fs", COSINE, UNIT, 0.098, 0.7, F32},
    {"IVF12,PQ20x4fsr", L2, 0, 0.069, 0.79, F32},
    {"IVF12,RaBitQ", L2, ESTIMATES | CORE, 0.41, 0.7, F32},
    {"IVF12,RaBitQ3", IP, PRODUCTS | ESTIMATES, 0.039, 0.84, F32},
    {"IVF12,RaBitQ8", COSINE, ESTIMATES | UNIT, 2.7e-5, 0.92, F32},
    {"IVF40_HNSW4,SQ8", L2, CORE, 3e-5, 0.86, F32},

    {"HNSW8", L2, EXACT | GRAPH | UNTAUGHT | CORE, 0, 0.95, F32},
    {"HNSW8", IP, PRODUCTS | EXACT | GRAPH | UNTAUGHT, 0, 0.95, F32},
    {"HNSW32,Flat", COSINE, UNIT | GRAPH | UNTAUGHT, 1e-13, 0.95, F32},
    {"HNSW8,SQ8", L2, GRAPH, 6.2e-5, 0.94, F32},
    {"HNSW8_PQ20x6", L2, GRAPH, 0.024, 0.87, F32},

    {"L2norm,Flat", L2, UNIT | UNTAUGHT, 1e-13, 0.95, F32},
    {"PCA16,Flat", L2, ESTIMATES | PROJECTS, 0.046, 0.94, F32},
    {"PCAWR8,IVF12,SQ8", L2, ESTIMATES | PROJECTS, 0.24, 0.59, F32},
    {"RR48,SQ8", IP, PRODUCTS, 5e-5, 0.94, F32},
    {"Pad42,PQ21x4", L2, 0, 0.11, 0.78, F32},

    {"OPQ10,IVF12,PQ10x4fs,RFlat", L2, EXACT | CORE, 0, 0.9, F32},
    {"IVF12,RaBitQ,RFlat", IP, PRODUCTS | EXACT, 0, 0.87, F32},
    {"PCA16,HNSW8,Refine(SQ8)", L2, GRAPH, 6.2e-5, 0.94, F32},
    {"IDMap,PQ10x4,Refine(SQfp16)", COSINE, UNIT, 5.5e-8, 0.93, F32},

    {"BFlat", RADDLE_HAMMING, BINARY | EXACT | UNTAUGHT, 0, 1, F32},
    {"BIVF12", RADDLE_HAMMING, BINARY | EXACT | CORE, 0, 0.89, F32},
    {"BIVF40_HNSW4", RADDLE_HAMMING, BINARY | EXACT, 0, 0.86, F32},
};

raddle_device *tested_device;
bool is_sparing;

typedef struct {
    char name[192];
    const check *what;
    const kind *of;
} pairing;

static void run_pairing(void **state) {
    const pairing *pair = *state;
    pair->what->run(pair->of);
}

static int pair_up(const check *checks, int count, pairing *pairs) {
    static const char *const metrics[] = {"l2", "ip", "cosine", "hamming"};
    pairing *next = pairs;
    for (const check *what = checks; what < checks + count; what++) {
        if (what->scope == ON_NO_KIND) {
            next->what = what;
            (void)snprintf(next->name, sizeof next->name, "%s", what->name);
            next++;
            continue;
        }
        for (const kind *of = kinds; of < kinds + RD_COUNT(kinds); of++) {
            const unsigned with = what->with | (is_sparing && what->scope == ON_SOME_KINDS ? CORE : 0);
            if ((of->traits & with) != with || (of->traits & what->without)) continue;
            next->what = what, next->of = of;
            (void)snprintf(next->name, sizeof next->name, "%s %s %s %s", what->name, of->factory, metrics[of->metric],
                           raddle_type_name(of->storage));
            next++;
        }
    }
    return (int)(next - pairs);
}

int run_checks(const check *checks, int count, char **arguments) {
    OPEN_DEVICE(NULL, &tested_device);
    const raddle_device_info *about = raddle_device_describe(tested_device);
    is_sparing = !about->is_gpu && (IS_SANITIZED || strcmp(about->name, "cpu") != 0) && !getenv("RADDLE_TEST_LARGE");
    if (is_sparing) printf("here most checks skip all but a few kinds; RADDLE_TEST_LARGE=1 runs them all\n");
    pairing *pairs = zeroed((int64_t)count * RD_COUNT(kinds), sizeof *pairs);
    const int total = pair_up(checks, count, pairs);
    struct CMUnitTest *tests = zeroed(total, sizeof *tests);
    for (int i = 0; i < total; i++)
        tests[i] = (struct CMUnitTest){.name = pairs[i].name, .test_func = run_pairing, .initial_state = &pairs[i]};
    if (arguments[1]) cmocka_set_test_filter(arguments[1]);
    const int failures = _cmocka_run_group_tests(arguments[0], tests, (size_t)total, enter_scratch, leave_scratch);
    free(tests);
    free(pairs);
    raddle_device_close(tested_device);
    return failures != 0;
}
