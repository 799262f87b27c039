/* The descriptor of a kernel of the user's, made from its file. */
#ifndef RD_TUNE_USER_OPERATION_H
#define RD_TUNE_USER_OPERATION_H

#include "tune/operation.h"

typedef struct rd_user_operation rd_user_operation;

/* rd_user_operation_free follows in any case. */
raddle_status rd_user_operation_read(const char *path, rd_user_operation **out);
void rd_user_operation_free(rd_user_operation *operation);

/* As rd_operations, with this one alone. */
const rd_operation *const *rd_user_operation_list(const rd_user_operation *operation);

#endif
