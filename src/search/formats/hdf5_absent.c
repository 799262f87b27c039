/* What a build without libhdf5 answers. */
#include "search/formats/format.h"

raddle_status rd_hdf5_check(const char *path) {
    return rd_fail(RADDLE_UNAVAILABLE, "%s: this build of Raddle has no HDF5; install libhdf5-dev and build again",
                   path);
}

raddle_status rd_hdf5_read(const rd_reading *reading) { return rd_hdf5_check(reading->path); }

raddle_status rd_hdf5_write(const rd_writing *writing) { return rd_hdf5_check(writing->path); }
