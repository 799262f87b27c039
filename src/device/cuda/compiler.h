/* NVRTC, which needs no GPU and no driver. */
#ifndef RD_DEVICE_CUDA_COMPILER_H
#define RD_DEVICE_CUDA_COMPILER_H

#include "io/file.h"

extern const char rd_cuda_dialect[];

/* What to compile for. Compute capabilities are written as in sm_90. */
typedef struct {
    int capability;
    bool is_ptx;      /* the card is newer than NVRTC, so the driver will finish the job */
    char options[96]; /* NVRTC's version and options, for the cache's key */
} rd_cuda_target;

/* Loads NVRTC and picks the target for a card. The first call's `driver_major` (13 for CUDA 13.0) bounds the release
 * that is looked for, since a driver cannot load a later major release's code. */
raddle_status rd_cuda_choose_target(int driver_major, int capability, rd_cuda_target *out);

raddle_status rd_cuda_compile(const rd_cuda_target *target, const char *text, rd_bytes *binary);

#endif
