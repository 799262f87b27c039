/* A litmus test as the model and the kernel both read it, and the conditions of one launch. */
#ifndef RD_ORDERING_LITMUS_JOB_H
#define RD_ORDERING_LITMUS_JOB_H

enum { RD_LITMUS_ROLES = 4, RD_LITMUS_REGISTERS = 4, RD_LITMUS_PLACES = 2 };

/* An outcome has two bits for each register, a to d, and then for the last values of x and y. */
enum { RD_OUTCOME_FIELDS = RD_LITMUS_REGISTERS + RD_LITMUS_PLACES, RD_OUTCOMES = 1 << 2 * RD_OUTCOME_FIELDS };

/* The last stores what its thread loaded, plus the value. Only relaxed twins have it. */
enum { RD_NO_STEP, RD_LOAD_STEP, RD_STORE_STEP, RD_ADD_STEP, RD_STORE_SUM_STEP };

/* The orders of a thread's two steps or, from RD_RELEASE_FENCE on, the fence between relaxed ones. */
enum { RD_ALL_RELAXED, RD_RELEASE_ACQUIRE, RD_ALL_SEQ_CST, RD_RELEASE_FENCE, RD_ACQUIRE_FENCE, RD_SEQ_CST_FENCE };

typedef struct {
    i32 kind, place, value, into; /* `into` is a register */
} rd_litmus_step;

typedef struct {
    rd_litmus_step first, second;
    i32 strength;
} rd_litmus_role;

typedef struct {
    i32 role_count;
    rd_litmus_role roles[RD_LITMUS_ROLES];
} rd_litmus_program;

/* A team is one group for each role. In each round it runs `width` instances. */
typedef struct {
    u32 teams, rounds, width;     /* powers of two */
    u32 spare_groups;             /* which only make noise */
    u32 group_step, lane_step;    /* coprime with the number of groups, and odd: they shuffle who meets whom */
    u32 x_step, y_step;           /* odd: they scatter the instances' places */
    u32 spacing, distance;        /* words between instances, and from x to y; the one does not divide the other */
    u32 noise_lines, noise_start; /* a power of two, and the first line */
    u32 noise_stores;             /* bit i: the noise's access i mod 2 is a store */
    u32 prelude;                  /* the most accesses of noise before an instance */
    u32 reads_first;              /* non-zero: brings the places into the caches before the team meets */
    u32 patience;                 /* polls of a spinning thread before it gives up */
} rd_litmus_setting;

enum { RD_LINE_WORDS = 32, RD_NOISE_LINES = 256 };

#endif
