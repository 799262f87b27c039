/* The kinds of index under test, and a runner that makes a test of each check on each kind. */
#ifndef TESTS_INDEXES_KINDS_H
#define TESTS_INDEXES_KINDS_H

#include <stdbool.h>

#include "support/harness.h"

enum {
    EXACT = 1 << 0,     /* reports the canonical distance from the vector that was added */
    ESTIMATES = 1 << 1, /* reports something other than the distance from the vector that it reconstructs */
    UNIT = 1 << 2,      /* scales vectors to length 1 */
    NARROW = 1 << 3,    /* holds a type of small range */
    UNTAUGHT = 1 << 4,  /* has nothing to learn */
    GRAPH = 1 << 5,
    CORE = 1 << 6, /* one of a few that between them have every part, for checks that take long */
    BINARY = 1 << 7,
    BYTES = 1 << 8,    /* takes whole numbers only */
    PRODUCTS = 1 << 9, /* ranks by inner products */
    PROJECTS = 1 << 10 /* reconstructs only what lies along its principal axes */
};

typedef struct {
    const char *factory;
    raddle_metric metric;
    unsigned traits;
    double loss;   /* the most of ordinary rows' variance that reconstruction may miss */
    double recall; /* the least, at 10, on ordinary rows with modest settings */
    raddle_type storage;
} kind;

typedef struct {
    const char *name;
    void (*run)(const kind *of); /* given NULL if it is run once */
    unsigned with, without;      /* the traits that a kind must have, and lack */
    enum { ON_SOME_KINDS, ON_ALL_KINDS, ON_NO_KIND } scope;
} check;

#define CHECK(name) static void name(const kind *of __attribute__((unused)))
#define FOR_KINDS(name, with, without) ((check){#name, name, with, without, ON_SOME_KINDS})
#define FOR_ALL_KINDS(name) ((check){#name, name, 0, 0, ON_ALL_KINDS})
#define ONCE(name) ((check){#name, name, 0, 0, ON_NO_KIND})

/* OpenCL on a CPU, or a sanitizer, is several times slower. There FOR_KINDS takes only the CORE ones, and some checks
 * shrink, unless RADDLE_TEST_LARGE is set. */
extern bool is_sparing;

/* The device that RADDLE_DEVICE names. */
extern raddle_device *tested_device;

/* The body of main, which works in a folder of its own. An argument is a pattern for the tests' names, such as
 * '*IVF12,Flat*'. */
int run_checks(const check *checks, int count, char **arguments);

#endif
