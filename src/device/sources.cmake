raddle_sources(buffers.c)
raddle_sources(cache.c device.c handles.c kernel.c queue.c tunables.c cpu/backend.c cuda/backend.c cuda/compiler.c
               cuda/stream.c cuda/tensor_map.c opencl/backend.c opencl/log.c opencl/platforms.c)
raddle_sources(expression.c pinned.c program.c requirements.c tuning.c tuning_results.c tuning_text.c)
raddle_embed_text(rd_cuda_dialect ${CMAKE_CURRENT_LIST_DIR}/dialect/cuda.cl)
raddle_embed_text(rd_opencl_dialect ${CMAKE_CURRENT_LIST_DIR}/dialect/opencl.cl)
file(GLOB shipped_tuning CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tuning/*.txt)
raddle_embed_text(rd_shipped_tuning ${shipped_tuning})
