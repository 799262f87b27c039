/* The parameters of a kernel in a user's file. No driver tells them, and CUDA would take any arguments. */
#ifndef RD_TUNE_USER_SIGNATURE_H
#define RD_TUNE_USER_SIGNATURE_H

#include "tune/user/file.h"

enum { RD_USER_NAME_BYTES = 64 };

typedef struct {
    char name[RD_USER_NAME_BYTES];
    bool is_buffer, is_constant, is_real;
    int bytes;        /* of the value, or of a buffer's element; 0 for a type of the user's own */
    const char *type; /* its name; NULL likewise */
} rd_parameter;

typedef struct {
    char name[RD_USER_NAME_BYTES];
    int count;
    rd_parameter parameters[RD_MAX_ARGUMENTS];
} rd_signature;

raddle_status rd_signature_read(const rd_user_file *file, const char *name, size_t length, rd_signature *out);

#endif
