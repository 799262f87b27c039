raddle_sources(builds.c catalog.c collection.c contest.c events.c finals.c journal.c judge.c model.c run.c schedule.c
               seeds.c show.c space.c strategy.c supervisor.c trial.c tune.c turn.c)
raddle_sources(user/file.c user/kernel.c user/operation.c user/plan.c user/signature.c)

# Hands descriptors, each a `const rd_operation`, to the tuner. The build makes the list, since the tuner may not name
# the floors above it.
function(raddle_operations)
    set_property(TARGET raddle_objects APPEND PROPERTY RADDLE_OPERATIONS ${ARGN})
endfunction()

set(operations $<TARGET_PROPERTY:raddle_objects,RADDLE_OPERATIONS>)
file(GENERATE OUTPUT generated/operations.c CONTENT "#include <stddef.h>\n#include \"tune/operation.h\"
$<$<BOOL:${operations}>:extern const rd_operation $<JOIN:${operations},$<COMMA> >;>
const rd_operation *const rd_operations[] = {$<$<BOOL:${operations}>:&$<JOIN:${operations},$<COMMA> &>$<COMMA> >NULL};\n")
target_sources(raddle_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated/operations.c)
