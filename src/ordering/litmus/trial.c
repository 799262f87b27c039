#include "ordering/litmus/trial.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/sizes.h"

enum { GPU_INSTANCES = 1 << 17, CPU_INSTANCES = 1 << 12, WIDEST_SPACING = 64, FARTHEST = 64, MOST_TEAMS = 256 };

static bool is_gpu(const rd_litmus_rig *rig) { return raddle_device_describe(rig->queue->device)->is_gpu; }
static u32 instances_on(const rd_litmus_rig *rig) { return is_gpu(rig) ? GPU_INSTANCES : CPU_INSTANCES; }

static raddle_status require_order(raddle_device *device, rd_litmus_rig *rig) {
    const rd_kernel *tell;
    u32 is_ordered;
    RD_TRY(rd_kernel_get(device, &rd_litmus_threads_source, "tell_if_groups_are_ordered", NULL, &tell));
    RD_TRY(rd_launch(rig->queue, tell, 1, RD_BUFFER(rig->counts)));
    RD_TRY(rd_download(rig->queue, &is_ordered, &rig->counts, 0, sizeof is_ordered));
    if (is_ordered) return RADDLE_OK;
    return rd_fail(RADDLE_UNAVAILABLE, "%s promises no order between groups: its compiler lacks OpenCL C 2.0's atomics",
                   raddle_device_describe(device)->name);
}

raddle_status rd_litmus_rig_open(raddle_device *device, rd_litmus_rig *rig) {
    *rig = (rd_litmus_rig){0};
    RD_TRY(rd_queue_take(device, &rig->queue));
    RD_TRY(rd_kernel_get(device, &rd_litmus_threads_source, "run_instances", NULL, &rig->run));
    RD_TRY(rd_kernel_get(device, &rd_litmus_threads_source, "count_outcomes", NULL, &rig->count));
    RD_TRY(rd_buffer_create(device, instances_on(rig) + FARTHEST, WIDEST_SPACING * sizeof(u32), &rig->places));
    RD_TRY(rd_buffer_create(device, RD_NOISE_LINES, RD_LINE_WORDS * sizeof(u32), &rig->noise));
    RD_TRY(rd_buffer_create(device, MOST_TEAMS, RD_LINE_WORDS * sizeof(u32), &rig->arrivals));
    RD_TRY(rd_buffer_create(device, instances_on(rig), RD_LITMUS_ROLES, &rig->registers));
    RD_TRY(rd_buffer_create(device, RD_OUTCOMES, sizeof(u32), &rig->counts));
    RD_TRY(rd_fill(rig->queue, &rig->places, 0, 0, rig->places.bytes));
    RD_TRY(rd_fill(rig->queue, &rig->noise, 0, 0, rig->noise.bytes));
    RD_TRY(require_order(device, rig));
    u32 counts[RD_OUTCOMES]; /* some drivers compile at the first launch, which would use up a test's time */
    const rd_litmus_program first = rd_litmus_read("x=1", RD_ALL_RELAXED, RD_ALL_RELAXED);
    const rd_litmus_setting setting = rd_litmus_draw(rig, first.role_count);
    return rd_litmus_try(rig, &first, &setting, counts);
}

raddle_status rd_litmus_rig_close(raddle_device *device, rd_litmus_rig *rig, raddle_status status) {
    status = rd_queue_return(rig->queue, status);
    rd_buffer *const buffers[] = {&rig->places, &rig->noise, &rig->arrivals, &rig->registers, &rig->counts};
    for (int i = 0; i < RD_COUNT(buffers); i++) rd_buffer_free(device, buffers[i]);
    return status;
}

static u32 below(rd_litmus_rig *rig, u32 limit) { return (u32)(rd_mix(++rig->draws) % limit); }
static u32 power_up_to(rd_litmus_rig *rig, u32 most) { return 1U << below(rig, 32 - (u32)__builtin_clz(most)); }
static u32 one_or_odd(rd_litmus_rig *rig) { return below(rig, 2) ? 1 : below(rig, 1U << 16) | 1; }

static u32 common_factor(u32 a, u32 b) {
    while (b) {
        const u32 rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

rd_litmus_setting rd_litmus_draw(rd_litmus_rig *rig, int roles) {
    const bool gpu = is_gpu(rig);
    const u32 units = (u32)rd_max(raddle_device_describe(rig->queue->device)->compute_units, 1);
    const u32 together = gpu ? units * power_up_to(rig, 4) : units; /* groups that should run at once */
    const u32 most_teams = (u32)rd_clamp(together / (u32)roles, 1, gpu ? MOST_TEAMS : 16);
    rd_litmus_setting setting = {.patience = gpu ? 1U << 12 : 1U << 20};
    setting.teams = (1U << (31 - __builtin_clz(most_teams))) >> below(rig, most_teams > 1 ? 2 : 1);
    setting.width = gpu ? 128U >> below(rig, 3) : power_up_to(rig, 16);
    setting.rounds = (u32)rd_min(instances_on(rig) / (setting.teams * setting.width), gpu ? 64 : CPU_INSTANCES);
    const u32 testing = setting.teams * (u32)roles;
    setting.spare_groups = together > testing && below(rig, 4) ? below(rig, together - testing + 1) : 0;
    for (setting.group_step = one_or_odd(rig); common_factor(setting.group_step, testing + setting.spare_groups) > 1;)
        setting.group_step++;
    setting.lane_step = one_or_odd(rig);
    setting.x_step = one_or_odd(rig);
    setting.y_step = below(rig, 2) ? setting.x_step : one_or_odd(rig);
    setting.spacing = 2 * power_up_to(rig, WIDEST_SPACING / 2);
    setting.distance = below(rig, FARTHEST) * setting.spacing;
    setting.distance += 1 + below(rig, setting.spacing - 1);
    setting.noise_lines = power_up_to(rig, 32);
    setting.noise_start = below(rig, RD_NOISE_LINES);
    setting.noise_stores = below(rig, 4);
    setting.prelude = power_up_to(rig, 16) - 1;
    setting.reads_first = below(rig, 2);
    return setting;
}

raddle_status rd_litmus_try(rd_litmus_rig *rig, const rd_litmus_program *program, const rd_litmus_setting *setting,
                            u32 counts[RD_OUTCOMES]) {
    const int64_t groups = (int64_t)setting->teams * program->role_count + setting->spare_groups;
    const int64_t instances = (int64_t)setting->teams * setting->rounds * setting->width;
    RD_TRY(rd_fill(rig->queue, &rig->arrivals, 0, 0, rig->arrivals.bytes));
    RD_TRY(rd_fill(rig->queue, &rig->counts, 0, 0, rig->counts.bytes));
    RD_TRY(rd_launch(rig->queue, rig->run, groups, RD_VALUE(*program), RD_VALUE(*setting), RD_BUFFER(rig->places),
                     RD_BUFFER(rig->noise), RD_BUFFER(rig->arrivals), RD_BUFFER(rig->registers)));
    RD_TRY(rd_launch(rig->queue, rig->count, is_gpu(rig) ? rd_groups_for(rig->count, instances) : 1,
                     RD_VALUE(program->role_count), RD_VALUE(*setting), RD_BUFFER(rig->places),
                     RD_BUFFER(rig->registers), RD_BUFFER(rig->counts)));
    return rd_download(rig->queue, counts, &rig->counts, 0, rig->counts.bytes);
}
