/* The machine code that AMDGPU's memory model requires of each atomic operation and fence. */
#ifndef RD_ORDERING_RULES_H
#define RD_ORDERING_RULES_H

#include <stdbool.h>

#include "device/dialect/orders.h"

typedef enum { RD_GFX6, RD_GFX7, RD_GFX9, RD_GFX90A, RD_GFX942, RD_GFX10, RD_GFX11, RD_GFX12 } rd_generation;

/* In CU mode a group has one compute unit. The other two spread it over several, each with its own cache. */
typedef enum { RD_CU_MODE, RD_WGP_MODE, RD_TGSPLIT_MODE, RD_MODES } rd_mode;

typedef struct {
    const char *target;
    rd_generation generation;
    rd_mode mode;
} rd_machine;

#define RD_WORD_GAPS " ,\t\n"

typedef enum { RD_LOAD, RD_STORE, RD_READ_MODIFY_WRITE, RD_FENCE, RD_BARRIER } rd_deed;
typedef enum { RD_GLOBAL_MEMORY, RD_LOCAL_MEMORY, RD_GENERIC_MEMORY, RD_MEMORIES } rd_memory;

typedef struct {
    rd_deed deed;
    int order, scope; /* the dialect's */
    rd_memory memory;
    bool is_one_as;       /* it orders only its own memory, as OpenCL's atomics do */
    bool returns_nothing; /* for a read-modify-write */
} rd_atomic_case;

typedef enum { RD_WRITE_BACK, RD_WAIT, RD_ACCESS, RD_INVALIDATE } rd_step_kind;

typedef struct {
    rd_step_kind kind;
    char code[64]; /* one instruction, without its registers */
    const char *reason;
} rd_rule_step;

typedef struct {
    int count;
    rd_rule_step steps[12];
} rd_sequence;

static inline bool rd_releases(int order) { return order >= RD_RELEASE; }
static inline bool rd_acquires(int order) { return order == RD_ACQUIRE || order >= RD_ACQ_REL; }

/* Why the machine has no such operation, or NULL if it has. */
const char *rd_objection_to(const rd_machine *machine, const rd_atomic_case *it);

rd_sequence rd_sequence_of(const rd_machine *machine, const rd_atomic_case *it);

#endif
