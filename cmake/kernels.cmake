# How sources and kernels join a target.

# The instruction-set levels that portable kernels are compiled for, and the flags of each instruction set.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(RADDLE_LEVELS baseline avx2 avx512 CACHE INTERNAL "")
    set(RADDLE_FLAGS_avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2 -mpopcnt CACHE INTERNAL "")
    set(RADDLE_FLAGS_avx512 ${RADDLE_FLAGS_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl CACHE INTERNAL "")
    set(RADDLE_FLAGS_avx512_vnni ${RADDLE_FLAGS_avx512} -mavx512vnni CACHE INTERNAL "")
else()
    set(RADDLE_LEVELS baseline CACHE INTERNAL "")
    set(RADDLE_FLAGS_neon -march=armv8-a CACHE INTERNAL "")
    set(RADDLE_FLAGS_neon_dot -march=armv8.2-a+dotprod CACHE INTERNAL "")
endif()

# Adds files, named from the calling list's folder, to the library.
function(raddle_sources)
    list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
    target_sources(raddle_objects PRIVATE ${ARGN})
endfunction()

# The same for files that need an instruction set; they are left out on other processors.
function(raddle_simd_sources isa)
    if(DEFINED RADDLE_FLAGS_${isa})
        raddle_sources(${ARGN})
        list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
        set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${RADDLE_FLAGS_${isa}}")
    endif()
endfunction()
