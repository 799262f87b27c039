/* The tuner's descriptors of exact search. Sizes are {rows, dimensions, queries, k}. */
#include <string.h>

#include "search/tuning/workload.h"
#include "search/variants.h"

/* An index keeps one variant for every number of queries, so for a few queries only that one is tuned. */
static bool filter_method(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    const bool has_choice = !device || strcmp(problem->size_class->name, "few") != 0;
    const rd_variant *in_use = has_choice ? NULL : rd_variant_for((raddle_device *)device, 1);
    for (const rd_variant *variant = rd_variants; variant->filter; variant++)
        if ((has_choice ? !device || rd_device_can(device, variant->needs) : variant == in_use) && number-- == 0) {
            *out = (rd_method){variant->name, variant->filter};
            return true;
        }
    return false;
}

const rd_operation rd_filter_operation = {
    .name = "filter",
    .weight = 8,
    .size_classes = (const rd_size_class[]){{"few", 0.5, {1000000, 128, 16, 10}, {200000, 128, 8, 10}},
                                            {"shallow", 1.5, {500000, 128, 10000, 10}, {40000, 128, 600, 10}},
                                            {"deep", 1, {100000, 768, 5000, 10}, {10000, 768, 600, 10}},
                                            {0}},
    .ragged = {{3001, 0, 203, 7}, {1531, 0, 5, 33}},
    .detail = &(const rd_workload){.codec = "Flat"},
    .method = filter_method,
    RD_WORKLOAD_FUNCTIONS};

const rd_operation rd_refine_operation = {
    .name = "refine",
    .weight = 8,
    .size_classes = (const rd_size_class[]){{"few", 0.5, {1000000, 128, 4, 10}, {200000, 128, 4, 10}},
                                            {"some", 0.5, {1000000, 128, 256, 10}, {100000, 128, 256, 10}},
                                            {"many", 2, {500000, 128, 10000, 32}, {30000, 128, 2500, 10}},
                                            {"long", 0.75, {500000, 128, 2000, 256}, {20000, 128, 600, 128}},
                                            {0}},
    .ragged = {{3001, 0, 77, 7}, {2531, 0, 3, 301}},
    .detail = &(const rd_workload){.file = &rd_refine_source, .codec = "Flat"},
    .method = rd_workload_method,
    RD_WORKLOAD_FUNCTIONS};

static const rd_size_class adding[] = {{"any", 1, {100000, 128, 16, 10}, {20000, 128, 16, 10}}, {0}};

const rd_operation rd_encode_operation = {
    .name = "encode",
    .weight = 0.1,
    .size_classes = adding,
    .ragged = {{3001, 0, 77, 7}},
    .detail = &(const rd_workload){.file = &rd_encode_source, .codec = "Flat", .times_building = true},
    .method = rd_workload_method,
    RD_WORKLOAD_FUNCTIONS};

const rd_operation rd_rows_operation = {
    .name = "rows",
    .weight = 0.1,
    .size_classes = adding,
    .ragged = {{3001, 0, 77, 7}},
    .detail = &(const rd_workload){.file = &rd_rows_source, .codec = "Flat", .times_building = true},
    .method = rd_workload_method,
    RD_WORKLOAD_FUNCTIONS};
