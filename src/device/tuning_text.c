#include "device/tuning_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/sizes.h"
#include "io/byte_order_mark.h"
#include "io/number.h"

#define BLANKS " \t"

enum { LONGEST_REASON = 200 };

static bool same(const char *a, const char *b) { return strcasecmp(a, b) == 0; }

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    for (size_t length = strlen(text); length && strchr(BLANKS, text[length - 1]);) text[--length] = '\0';
    return text;
}

/* Copies a name, with single spaces in place of blanks and of the signs that end a name in a section's heading. */
static void copy_name(char to[RD_TUNING_NAME_BYTES], const char *from) {
    static const char gaps[] = BLANKS "\r\n;#";
    size_t length = 0;
    for (; *from && length + 1 < RD_TUNING_NAME_BYTES; from++)
        if (!strchr(gaps, *from)) to[length++] = *from;
        else if (length && to[length - 1] != ' ') to[length++] = ' ';
    to[length - (length && to[length - 1] == ' ')] = '\0';
}

void rd_tuning_section_of(const char *backend, const raddle_device_info *device, rd_tuning_section *out) {
    (void)snprintf(out->backend, sizeof out->backend, "%s", backend);
    (void)snprintf(out->type, sizeof out->type, device->is_gpu ? "gpu" : "cpu");
    copy_name(out->model, *device->model ? device->model : "unnamed");
    copy_name(out->architecture, device->architecture);
    copy_name(out->vendor, device->vendor);
}

static bool allows(const char *condition, const char *fact) { return !*condition || same(condition, fact); }

bool rd_tuning_section_covers(const rd_tuning_section *section, const rd_tuning_section *device) {
    return allows(section->backend, device->backend) && allows(section->type, device->type) &&
           allows(section->model, device->model) && allows(section->architecture, device->architecture) &&
           allows(section->vendor, device->vendor);
}

bool rd_tuning_sections_equal(const rd_tuning_section *a, const rd_tuning_section *b) {
    return rd_tuning_section_covers(a, b) && rd_tuning_section_covers(b, a);
}

/* This and the other readers give NULL, or what is wrong. */
static const char *read_condition(char *text, rd_tuning_section *section) {
    char *rest;
    const char *kind = strtok_r(text, BLANKS, &rest);
    if (!kind) return NULL;
    const char *name = trim(rest);
    if (!*name) return "a condition in the heading lacks its name";
    if (same(kind, "model")) copy_name(section->model, name);
    else if (same(kind, "architecture")) copy_name(section->architecture, name);
    else if (same(kind, "vendor")) copy_name(section->vendor, name);
    else if (same(kind, "type") && (same(name, "gpu") || same(name, "cpu"))) memcpy(section->type, name, 4);
    else return "a heading's conditions are model, architecture, vendor, and type gpu or cpu";
    return NULL;
}

static const char *read_section(char *text, rd_tuning_section *section) {
    *section = (rd_tuning_section){0};
    char *end = text + strlen(text) - 1, *rest;
    if (*end != ']') return "the heading does not end with ]";
    *end = '\0';
    text = trim(text + 1);
    const size_t length = strcspn(text, BLANKS ";");
    (void)snprintf(section->backend, sizeof section->backend, "%.*s", (int)length, text);
    if (same(section->backend, "any")) *section->backend = '\0';
    else if (!same(section->backend, "cpu") && !same(section->backend, "cuda") && !same(section->backend, "opencl"))
        return "a heading starts with cpu, cuda, opencl or any";
    const char *damage = NULL;
    for (char *part = strtok_r(text + length, ";", &rest); part && !damage; part = strtok_r(NULL, ";", &rest))
        damage = read_condition(part, section);
    return damage;
}

static const char *read_outcome(char *text, rd_tuning_entry *entry) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    if (strncasecmp(text, "failed", strlen("failed")) == 0) {
        entry->kind = RD_FAILED;
        entry->reason = text + strlen("failed") + strspn(text + strlen("failed"), BLANKS ",:");
        return NULL;
    }
    const size_t length = strspn(text, "0123456789.,eE+-");
    rd_number number;
    if (rd_number_read(text, (int64_t)length, &number) && number.value > 0 && isfinite(number.value))
        for (int i = 0; i < RD_COUNT(units); i++)
            if (same(trim(text + length), units[i])) {
                entry->kind = RD_TIMED;
                entry->seconds = number.value / pow(1000, i);
                return NULL;
            }
    return "after the colon comes a time in s, ms, us or ns, or the word \"failed\"";
}

static const char *read_entry(char *text, rd_tuning_entry *entry) {
    *entry = (rd_tuning_entry){.kind = RD_CHOSEN, .version = RD_ANY_VERSION};
    char *outcome = strchr(text, ':'), *rest;
    if (outcome) *outcome++ = '\0';
    const char *words[4];
    for (int i = 0; i < RD_COUNT(words); i++) {
        words[i] = strtok_r(i ? NULL : text, BLANKS, &rest);
        if (!words[i] || strchr(words[i], '='))
            return "an entry starts with a kernel, a version, a precision and a size class";
    }
    entry->kernel = words[0], entry->precision = words[2], entry->size_class = words[3];
    entry->values = trim(rest);
    if (!*entry->values) return "the entry has no values";
    if (!same(words[1], "any")) {
        char *end;
        const long version = strtol(words[1], &end, 10);
        if (*end || version < 0 || version > INT32_MAX) return "the version is neither a whole number nor \"any\"";
        entry->version = (int32_t)version;
    }
    return outcome ? read_outcome(trim(outcome), entry) : NULL;
}

/* As text that was copied from a web page has. */
static void replace_no_break_spaces(char *line) {
    for (char *at = strstr(line, "\xc2\xa0"); at; at = strstr(at, "\xc2\xa0")) at[0] = at[1] = ' ';
}

bool rd_tuning_next(rd_tuning_reader *reader) {
    while (*reader->at) {
        const char *start = reader->at;
        start += rd_byte_order_mark_bytes(start, INT64_MAX); /* on any line, since files may have been joined */
        start += strspn(start, BLANKS "\xc2\xa0");
        const char *end = start + strcspn(start, "\r\n");
        reader->at = end + (*end != '\0') + (*end == '\r' && end[1] == '\n');
        reader->line_number++;
        if (*start != '[' && reader->kernel && strncasecmp(start, reader->kernel, strlen(reader->kernel)) != 0)
            continue;
        const size_t length = strcspn(start, "#\r\n");
        if (!length) continue;
        (void)snprintf(reader->line, sizeof reader->line, "%.*s", (int)rd_min((int64_t)length, INT32_MAX), start);
        replace_no_break_spaces(reader->line);
        if (length >= sizeof reader->line) reader->damage = "the line is too long";
        else if (*start == '[') reader->damage = read_section(trim(reader->line), &reader->section);
        else reader->damage = read_entry(reader->line, &reader->entry);
        if (*start == '[') reader->has_section = !reader->damage;
        else if (!reader->damage && !reader->has_section) reader->damage = "no readable [heading] names its device";
        if (*start != '[' || reader->damage) return true;
    }
    return false;
}

bool rd_configurations_equal(const rd_configuration *a, const rd_configuration *b) {
    return !memcmp(a->values, b->values, sizeof a->values) && same(a->variant, b->variant);
}

rd_configuration rd_configuration_of(const rd_tunables *tunables) {
    rd_configuration configuration = {0};
    for (int i = 0; i < tunables->count; i++) configuration.values[i] = tunables->list[i].value;
    return configuration;
}

rd_configuration rd_variant_configuration(const char *variant) {
    rd_configuration configuration = {0};
    (void)snprintf(configuration.variant, sizeof configuration.variant, "%s", variant);
    return configuration;
}

void rd_configuration_apply(const rd_configuration *configuration, rd_tunables *tunables) {
    for (int i = 0; i < tunables->count; i++) tunables->list[i].value = configuration->values[i];
}

/* Gives the start of the value in "NAME = value", or NULL. */
static const char *value_after(const char *name) {
    const char *sign = name + rd_name_length(name);
    sign += strspn(sign, BLANKS);
    return sign != name && *sign == '=' ? sign + 1 + strspn(sign + 1, BLANKS) : NULL;
}

bool rd_entry_names_variant(const rd_tuning_entry *entry) {
    return rd_name_length(entry->values) == strlen("VARIANT") && !strncasecmp(entry->values, "VARIANT", 7) &&
           value_after(entry->values) && rd_name_length(value_after(entry->values));
}

#define REFUSE(...) ((void)snprintf(why, why ? RD_TUNING_LINE_BYTES : 0, __VA_ARGS__), false)

static bool read_values(const char *text, rd_tunables *values, char *why) {
    for (const char *name = text; *name;) {
        const char *digits = value_after(name);
        const int length = (int)rd_name_length(name);
        char *end = NULL;
        const long value = digits ? strtol(digits, &end, 10) : 0;
        if (end == digits || !strchr(BLANKS ",;", *end)) return REFUSE("\"%.40s\" is not NAME=NUMBER", name);
        if (rd_tunables_find(values, name, (size_t)length) < 0)
            return REFUSE("the kernel has no parameter %.*s", length, name);
        if (!rd_tunables_set(values, name, (size_t)length, value))
            return REFUSE("%ld is not among the values of %.*s", value, length, name);
        name = end + strspn(end, BLANKS ",;");
    }
    return true;
}

bool rd_entry_configuration(const rd_tuning_entry *entry, const rd_tunables *declared,
                            const rd_requirements *requirements, rd_configuration *out,
                            char why[RD_TUNING_LINE_BYTES]) {
    *out = (rd_configuration){0};
    if (!declared) {
        const char *name = rd_entry_names_variant(entry) ? value_after(entry->values) : "";
        if (!*name || name[rd_name_length(name)] || strlen(name) >= sizeof out->variant)
            return REFUSE("\"%.40s\" is not VARIANT=NAME", entry->values);
        memcpy(out->variant, name, strlen(name));
        return true;
    }
    if (entry->version != RD_ANY_VERSION && entry->version != declared->version)
        return REFUSE("it is for version %d of the kernel, which is at version %d", entry->version, declared->version);
    rd_tunables values = *declared;
    if (!read_values(entry->values, &values, why)) return false;
    const char *broken = requirements ? rd_broken_requirement(requirements, &values) : NULL;
    if (broken) return REFUSE("its values break RD_REQUIRE(%.*s", (int)strcspn(broken, "\r\n"), broken);
    *out = rd_configuration_of(&values);
    return true;
}

#define APPEND(text, ...) ((void)snprintf((text) + strlen(text), RD_TUNING_LINE_BYTES - strlen(text), __VA_ARGS__))

void rd_write_configuration(const rd_configuration *configuration, const rd_tunables *declared,
                            char text[RD_TUNING_LINE_BYTES]) {
    *text = '\0';
    if (!declared) APPEND(text, "VARIANT=%s", configuration->variant);
    for (int i = 0; declared && i < declared->count; i++)
        APPEND(text, "%s%s=%d", i ? " " : "", declared->list[i].name, configuration->values[i]);
}

void rd_write_tuning_section(const rd_tuning_section *section, char text[RD_TUNING_LINE_BYTES]) {
    const char *const conditions[][2] = {{"model", section->model},
                                         {"architecture", section->architecture},
                                         {"vendor", section->vendor},
                                         {"type", section->type}};
    (void)snprintf(text, RD_TUNING_LINE_BYTES, "[%s", *section->backend ? section->backend : "any");
    for (int i = 0, written = 0; i < RD_COUNT(conditions); i++)
        if (*conditions[i][1]) APPEND(text, "%s %s %s", written++ ? ";" : "", conditions[i][0], conditions[i][1]);
    APPEND(text, "]");
}

void rd_write_tuning_entry(const rd_tuning_entry *entry, char text[RD_TUNING_LINE_BYTES]) {
    (void)snprintf(text, RD_TUNING_LINE_BYTES, entry->version == RD_ANY_VERSION ? "%s any" : "%s %d", entry->kernel,
                   entry->version);
    APPEND(text, " %s %s %s", entry->precision, entry->size_class, entry->values);
    if (entry->kind == RD_TIMED) { /* in whole numbers, which no locale changes */
        const int64_t nanoseconds = llround(fmin(fmax(entry->seconds * 1e9, 1), 1e18));
        APPEND(text, " : %" PRId64 ".%03d us", nanoseconds / 1000, (int)(nanoseconds % 1000));
    } else if (entry->kind == RD_FAILED) {
        char reason[RD_TUNING_NAME_BYTES];
        copy_name(reason, entry->reason);
        APPEND(text, " : failed, %.*s", LONGEST_REASON, reason);
    }
}
