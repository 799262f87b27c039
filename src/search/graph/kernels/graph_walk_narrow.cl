/* graph_walk.cl with a beam in shared memory. */
RD_VERSION(1)
RD_TUNE(GROUP, 128, 32, 64, 256)
RD_TUNE(SEEN_LOG2, 11, 10, 12)

#define BEAM_IS_SHARED 1
#include "search/graph/kernels/graph_walk.cl"
