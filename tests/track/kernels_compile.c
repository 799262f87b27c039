#include "support/nvrtc.h"
#include "track/batch.h"

extern const rd_source rd_track_parcels_source;

TEST(every_kernel_compiles_for_cuda) {
    for (raddle_track_stage stage = RADDLE_STAGE_WHOLE_CHAIN; stage <= RADDLE_STAGE_UT_TRACKS; stage++) {
        const rd_source *source = stage ? rd_stage_source(stage) : &rd_track_parcels_source;
        rd_tunables defaults;
        OK(rd_tunables_read(source, &defaults));
        compile_for(75, source, &defaults);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_compiles_for_cuda)};
    RUN_WITH_NVRTC(tests);
}
