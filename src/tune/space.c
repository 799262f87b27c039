#include "tune/space.h"

#include "base/error.h"

raddle_status rd_space_read(const rd_source *file, bool compiles, rd_space *out) {
    RD_TRY(rd_tunables_read(file, &out->declared));
    rd_requirements_read(file->text, &out->requirements);
    out->dimensions = 0;
    out->size = 1;
    for (int i = 0; i < out->declared.count; i++) {
        const rd_tunable *parameter = &out->declared.list[i];
        if (parameter->choice_count == 1 || (parameter->is_compiled && !compiles)) continue;
        out->varied[out->dimensions++] = i;
        out->size *= parameter->choice_count;
    }
    return RADDLE_OK;
}

bool rd_space_allows(const rd_space *space, const rd_configuration *configuration) {
    rd_tunables values = space->declared;
    rd_configuration_apply(configuration, &values);
    return !rd_broken_requirement(&space->requirements, &values);
}

rd_configuration rd_space_project(const rd_space *space, const rd_configuration *configuration) {
    rd_configuration projected = rd_configuration_of(&space->declared);
    for (int d = 0; d < space->dimensions; d++)
        projected.values[space->varied[d]] = configuration->values[space->varied[d]];
    return projected;
}

int rd_space_choices(const rd_space *space, int dimension) {
    return space->declared.list[space->varied[dimension]].choice_count;
}

void rd_space_choose(const rd_space *space, int dimension, int choice, rd_configuration *configuration) {
    configuration->values[space->varied[dimension]] = space->declared.list[space->varied[dimension]].choices[choice];
}

rd_configuration rd_space_point(const rd_space *space, uint64_t number) {
    rd_configuration point = rd_configuration_of(&space->declared);
    for (int d = 0; d < space->dimensions; d++) {
        const uint64_t choices = (uint64_t)rd_space_choices(space, d);
        rd_space_choose(space, d, (int)(number % choices), &point);
        number /= choices;
    }
    return point;
}

void rd_space_locate(const rd_space *space, const rd_configuration *configuration, float place[RD_MAX_TUNABLES]) {
    for (int d = 0; d < space->dimensions; d++) {
        const rd_tunable *parameter = &space->declared.list[space->varied[d]];
        int lower = 0;
        for (int i = 0; i < parameter->choice_count; i++)
            lower += parameter->choices[i] < configuration->values[space->varied[d]];
        place[d] = (float)lower / (float)(parameter->choice_count - 1);
    }
}
