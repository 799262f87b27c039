raddle_sources(audit.c clang.c explain.c listing.c paths.c probe.c probes.c rules.c words.c)
raddle_embed_text(rd_opencl_stand_in ${CMAKE_CURRENT_LIST_DIR}/kernels/opencl_stand_in.cl)
