/* A public call on its way to the kernels: its arguments are checked, and its operands brought to the device. */
#ifndef RD_BLAS_REQUEST_H
#define RD_BLAS_REQUEST_H

#include "blas/view.h"

typedef enum { RD_A, RD_B, RD_C, RD_ROLES } rd_role;

/* What a call does with an operand. One that is not used needs no memory. */
enum { RD_IS_READ = 1, RD_IS_WRITTEN = 2, RD_MAY_BE_RESULT = 4 };

typedef struct {
    const char *name;
    const raddle_matrix *given;
    raddle_matrix resized; /* what `given` points to, if the caller's struct had another size */
    int use;
    bool is_in_host_memory;
} rd_party;

/* How an operand in host memory reaches a device that cannot use it there. */
typedef struct {
    rd_operand host;
    int64_t *offsets; /* of a batch's members, or NULL for its batch_step */
    int64_t count, bytes;
} rd_stage;

typedef struct {
    rd_queue *queue;
    rd_blas_call call;
    const raddle_scalar *alphas, *betas;
    rd_member *members;
    rd_party parties[RD_ROLES];
    rd_stage stages[RD_ROLES];
    unsigned staged; /* a bit for each role that has a stage */
} rd_request;

static inline rd_operand *rd_operand_in(rd_request *request, rd_role role) {
    if (role == RD_A) return &request->call.a;
    return role == RD_B ? &request->call.b : &request->call.c;
}

/* What a call accepts among its options, besides raddle_blas_flag. */
enum { RD_TAKES_BATCH = 1 << 30 };

/* The steps of a call, in order. rd_request_close follows an rd_request_open that failed too. */
raddle_status rd_request_open(rd_request *request, raddle_queue *queue, const raddle_blas_options *options,
                              uint32_t accepted);
raddle_status rd_request_take(rd_request *request, rd_role role, const char *name, const raddle_matrix *given);

/* Checks a factor for operands of `type`, and rounds it as their kernels would. */
raddle_status rd_read_scalar(raddle_scalar given, const char *name, raddle_type type, raddle_scalar *out);

/* Finds the memory of the operands, given what is done with a, b and c, and checks it. */
raddle_status rd_request_bind(rd_request *request, int a_use, int b_use, int c_use);

/* Brings back results, and names the function in a failure's message. */
raddle_status rd_request_close(rd_request *request, const char *function, raddle_status status);

/* staging.c. The second follows the first, if that left a stage, whatever the status. */
raddle_status rd_stage_operands(rd_request *request);
raddle_status rd_unstage_operands(rd_request *request, raddle_status status);

static inline i64 *rd_member_offset(rd_member *member, rd_role role) {
    if (role == RD_A) return &member->a;
    return role == RD_B ? &member->b : &member->c;
}

#endif
