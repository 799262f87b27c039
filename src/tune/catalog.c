#include "tune/catalog.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"

static rd_target target_of(const raddle_device *device, const rd_operation *operation, raddle_type type,
                           const rd_size_class *size_class) {
    const bool on_gpu = !device || raddle_device_describe(device)->is_gpu;
    const bool is_complex = type == RADDLE_C32 || type == RADDLE_C64;
    rd_target target = {
        .problem = {operation, type, size_class, on_gpu ? size_class->on_gpu : size_class->on_cpu, true, NULL},
        .precision = operation->types ? raddle_type_name(type) : "any",
        .weight = operation->weight * size_class->weight * (is_complex ? 0.25 : 1)};
    while (target.method_count < RD_MAX_METHODS &&
           operation->method(device, &target.problem, target.method_count, &target.methods[target.method_count]))
        target.method_count++;
    return target;
}

static bool is_word(const char *word, size_t length, const char *name) {
    return name && strlen(name) == length && !strncasecmp(word, name, length);
}

static bool is_named(const rd_target *target, const char *name) {
    const rd_operation *operation = target->problem.operation;
    size_t length = strcspn(name, ":");
    bool fits = is_word(name, length, operation->name) || is_word(name, length, operation->family);
    for (int i = 0; i < target->method_count; i++) fits |= is_word(name, length, target->methods[i].file->name);
    while (fits && name[length]) {
        name += length + 1;
        length = strcspn(name, ":");
        fits = is_word(name, length, target->precision) || is_word(name, length, target->problem.size_class->name);
    }
    return fits;
}

static bool is_selected(const rd_target *target, const char *const *names) {
    if (!names || !*names) return true;
    while (*names && !is_named(target, *names)) names++;
    return *names != NULL;
}

static raddle_status add(rd_catalog *catalog, const rd_target *target) {
    if (catalog->count == RD_MAX_TARGETS) return rd_fail(RADDLE_INVALID, "there are too many things to tune");
    rd_target *longer = rd_reallocate(catalog->targets, catalog->count + 1, sizeof *longer);
    if (!longer) return RADDLE_NO_MEMORY;
    catalog->targets = longer;
    longer[catalog->count++] = *target;
    return RADDLE_OK;
}

static raddle_status gather(const rd_operation *const *operations, const raddle_device *device,
                            const char *const *names, rd_catalog *out) {
    for (; *operations; operations++) {
        const uint32_t types = (*operations)->types ? (*operations)->types : RD_TYPE_BIT(RADDLE_F32);
        for (int type = 0; type < RD_TYPE_COUNT; type++)
            for (const rd_size_class *size = (*operations)->size_classes; size->name && types >> type & 1; size++) {
                const rd_target target = target_of(device, *operations, (raddle_type)type, size);
                if (target.method_count && is_selected(&target, names)) RD_TRY(add(out, &target));
            }
    }
    return RADDLE_OK;
}

static raddle_status check_name(const rd_operation *const *operations, const char *name) {
    rd_catalog named = {0};
    const raddle_status status = gather(operations, NULL, (const char *const[]){name, NULL}, &named);
    rd_catalog_free(&named);
    if (status != RADDLE_OK || named.count) return status;
    char known[RD_MESSAGE_BYTES / 2] = "";
    for (int i = 0; operations[i]; i++)
        (void)snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", i ? ", " : "", operations[i]->name);
    return rd_fail(RADDLE_INVALID, "\"%.100s\" names nothing to tune%s; the operations are %s", name,
                   strchr(name, ':') ? ", in that precision and size class" : "", known);
}

raddle_status rd_catalog_read(const rd_operation *const *operations, const raddle_device *device,
                              const char *const *names, rd_catalog *out) {
    *out = (rd_catalog){0};
    for (int i = 0; names && names[i]; i++) RD_TRY(check_name(operations, names[i]));
    return gather(operations, device, names, out);
}

void rd_catalog_free(rd_catalog *catalog) { free(catalog->targets); }

bool rd_target_problem(const rd_target *target, const rd_method *method, int ragged, rd_problem *out) {
    static const int64_t none[RD_PROBLEM_SIZES];
    *out = target->problem;
    out->variant = method->variant;
    out->is_timed = ragged < 0;
    if (ragged < 0 || ragged >= RD_RAGGED_PROBLEMS) return ragged < 0;
    out->sizes = out->operation->ragged[ragged];
    return memcmp(out->sizes, none, sizeof none) != 0;
}
