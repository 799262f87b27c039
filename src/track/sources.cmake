raddle_sources(batch.c cuts.c detector.c geometry.c intake.c plan.c results.c simple_detector.c tuning.c)
# GCC would jam two turns of a loop over blocks of lanes, and leave the odd one, which is most often the only one, scalar.
foreach(name clusters fits matches parcels strips triplets vertices)
    raddle_kernel(kernels/track_${name}.cl LEVELS baseline avx2 OPTIONS $<$<C_COMPILER_ID:GNU>:-fno-loop-unroll-and-jam>)
endforeach()
foreach(name clusters fits matches strips triplets vertices)
    raddle_operations(rd_track_${name}_operation)
endforeach()
