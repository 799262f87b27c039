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

# Runs embed.cmake with the -D options that follow. Any kernel file or header may be included by the inputs.
function(raddle_generate outputs inputs)
    file(GLOB_RECURSE includable CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cl)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.h)
    list(FILTER headers INCLUDE REGEX "/(kernels|simd|dialect)/[^/]+$")
    string(REPLACE ";" "|" joined "${inputs}")
    list(GET outputs 0 first)
    add_custom_command(OUTPUT ${outputs}
        COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src "-DINPUTS=${joined}" -DOUTPUT=${first} ${ARGN}
                -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
        DEPENDS ${inputs} ${includable} ${headers} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)
endfunction()

# Defines `const char SYMBOL[]` in the library as the text of the files.
function(raddle_embed_text symbol)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/${symbol}.c)
    raddle_generate(${output} "${ARGN}" -DSYMBOL=${symbol})
    target_sources(raddle_objects PRIVATE ${output})
endfunction()

# Defines `const rd_source rd_NAME_source` from the kernel file NAME.cl or NAME.c, named from the calling list's folder.
#   TARGET t    add it to t, not to the library
#   LEVELS l..  compile it for these instruction sets only; it is left out on processors that have none of them
#   NO_CPU      do not compile it for the CPU
#   TYPES t..   build it for each of these element types, with RD_TYPE_F32 or the like defined. This gives
#               `const rd_source rd_NAME_sources[RD_TYPE_COUNT]`, by raddle_type, where other types have no name.
#               The CPU's compiler may fuse a multiply with an add in such a file.
#   OPTIONS o.. more options for the CPU's compiler
function(raddle_kernel file)
    cmake_parse_arguments(arg "NO_CPU" "TARGET" "LEVELS;TYPES;OPTIONS" ${ARGN})
    if(NOT arg_TARGET)
        set(arg_TARGET raddle_objects)
    endif()
    if(arg_LEVELS)
        foreach(level ${arg_LEVELS})
            if(NOT level STREQUAL baseline AND NOT DEFINED RADDLE_FLAGS_${level})
                list(REMOVE_ITEM arg_LEVELS ${level})
            endif()
        endforeach()
        if(NOT arg_LEVELS)
            return()
        endif()
    elseif(NOT arg_NO_CPU)
        set(arg_LEVELS ${RADDLE_LEVELS})
    endif()
    if(RADDLE_SANITIZE MATCHES "fuzzer|thread" AND baseline IN_LIST arg_LEVELS) # these look at other code than kernels
        list(FILTER arg_LEVELS EXCLUDE REGEX avx512)
    endif()
    get_filename_component(name ${file} NAME_WE)
    if(arg_TARGET STREQUAL raddle_objects AND file MATCHES "[.]cl$") # for tests that walk every kernel
        set(kind PLAIN)
        if(arg_TYPES)
            set(kind TYPED)
        endif()
        set_property(GLOBAL APPEND_STRING PROPERTY raddle_kernel_files "${kind}_KERNEL_FILE(${name})\n")
    endif()
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/generated/${name})
    set(outputs ${stem}.c)
    set(options -fno-strict-aliasing -fno-trapping-math ${arg_OPTIONS})
    if(arg_TYPES)
        list(APPEND options -ffp-contract=fast)
    endif()
    # A fuzzer would spend its time on the comparisons of inner loops. Kernels add 0 to the null of an empty buffer.
    if(RADDLE_SANITIZE MATCHES fuzzer)
        list(APPEND options -fno-sanitize-coverage=trace-cmp -fno-sanitize=pointer-overflow -Wno-pass-failed)
    endif()
    if(RADDLE_SANITIZE MATCHES "fuzzer|thread" AND CMAKE_CURRENT_LIST_DIR MATCHES "/src/blas") # most of the time to build
        list(APPEND options -fno-sanitize=all)
    endif()
    set(builds "") # LEVEL, or TYPE.LEVEL
    foreach(level ${arg_LEVELS})
        set(more ${level})
        if(arg_TYPES)
            list(TRANSFORM arg_TYPES APPEND .${level} OUTPUT_VARIABLE more)
        endif()
        foreach(build ${more})
            list(APPEND builds ${build})
            list(APPEND outputs ${stem}.${build}.c)
            set_source_files_properties(${stem}.${build}.c PROPERTIES
                                        COMPILE_OPTIONS "${options};${RADDLE_FLAGS_${level}}")
        endforeach()
    endforeach()
    string(REPLACE ";" "|" builds "${builds}")
    string(REPLACE ";" "|" types "${arg_TYPES}")
    raddle_generate("${outputs}" ${CMAKE_CURRENT_LIST_DIR}/${file} -DKERNEL=${name} "-DBUILDS=${builds}"
                    "-DTYPES=${types}")
    target_sources(${arg_TARGET} PRIVATE ${outputs})
endfunction()
