/* AMDGPU assembly, read only as far as memory ordering needs. */
#ifndef RD_ORDERING_LISTING_H
#define RD_ORDERING_LISTING_H

#include <raddle/base.h>

#include "ordering/rules.h"

typedef enum { RD_LOAD_COUNTER, RD_STORE_COUNTER, RD_LDS_COUNTER, RD_COUNTERS } rd_counter;

typedef enum {
    RD_IS_OTHER,
    RD_IS_ACCESS,
    RD_IS_CACHE_STEP,
    RD_IS_WAIT,
    RD_IS_BARRIER,
    RD_IS_LABEL,
    RD_IS_JUMP,
    RD_IS_BRANCH,
    RD_IS_CALL,
    RD_IS_END
} rd_instruction_kind;

typedef struct {
    rd_instruction_kind kind;
    char text[160], mnemonic[40];
    int reach;    /* how far its cache bits take it: 0 to 3 */
    rd_deed deed; /* of an access, as are the next four */
    int bytes;
    bool is_lds, is_flat, returns;
    bool arrives, leaves;    /* the halves of a barrier */
    int counts[RD_COUNTERS]; /* that a wait leaves outstanding; INT_MAX where it does not wait */
    int target;              /* of a jump or branch */
} rd_instruction;

rd_instruction rd_instruction_of(rd_generation generation, const char *line);

/* The counter on which a vector access or a write-back reports. */
rd_counter rd_vector_counter(rd_generation generation, const rd_instruction *instruction);

/* Without the instructions of kind RD_IS_OTHER. */
typedef struct {
    int count;
    rd_instruction *list; /* release with free, even after a failure */
} rd_kernel_code;

/* Reads the kernel, and moves `*listing` past it. Fails for one that makes a call, or was built for another mode. */
raddle_status rd_read_kernel(const rd_machine *machine, const char **listing, const char *name, rd_kernel_code *out);

#endif
