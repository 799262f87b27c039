/* Runs many instances of a litmus test in one launch, while spare groups hammer a few cache lines (Levine and others,
 * "MC Mutants", 2023; Sorensen and Donaldson, "Exposing errors related to weak memory in GPU applications", 2016).
 * Groups are not promised to run together, so every wait gives up after a while. */
#include "device/dialect/intricate.h"
#include "ordering/litmus/kernels/litmus_job.h"

#define GROUP 128

typedef RD_GLOBAL rd_atomic *place;

typedef struct {
    u32 first, second;
} loaded;

/* Each pair of steps has its own straight code, so that nothing but the fence comes between them. */
#define DEFINE_ROLE(name, load_order, store_order, add_order, fence)                                                   \
    RD_FUNCTION loaded name(rd_litmus_role role, place p, place q) {                                                   \
        const u32 u = (u32)role.first.value, v = (u32)role.second.value;                                               \
        loaded got = {0, 0};                                                                                           \
        if (role.first.kind == RD_ADD_STEP) {                                                                          \
            got.first = rd_atomic_add(p, u, add_order, RD_DEVICE);                                                     \
        } else if (role.second.kind == RD_NO_STEP) {                                                                   \
            rd_atomic_store(p, u, store_order, RD_DEVICE);                                                             \
        } else if (role.first.kind == RD_STORE_STEP && role.second.kind == RD_STORE_STEP) {                            \
            rd_atomic_store(p, u, store_order, RD_DEVICE), fence, rd_atomic_store(q, v, store_order, RD_DEVICE);       \
        } else if (role.first.kind == RD_STORE_STEP) {                                                                 \
            rd_atomic_store(p, u, store_order, RD_DEVICE), fence;                                                      \
            got.second = rd_atomic_load(q, load_order, RD_DEVICE);                                                     \
        } else if (role.second.kind == RD_LOAD_STEP) {                                                                 \
            got.first = rd_atomic_load(p, load_order, RD_DEVICE), fence;                                               \
            got.second = rd_atomic_load(q, load_order, RD_DEVICE);                                                     \
        } else {                                                                                                       \
            got.first = rd_atomic_load(p, load_order, RD_DEVICE), fence;                                               \
            rd_atomic_store(q, v, store_order, RD_DEVICE);                                                             \
        }                                                                                                              \
        return got;                                                                                                    \
    }

DEFINE_ROLE(all_relaxed, RD_RELAXED, RD_RELAXED, RD_RELAXED, (void)0)
#ifdef RD_HAS_DEVICE_ORDER
DEFINE_ROLE(release_acquire, RD_ACQUIRE, RD_RELEASE, RD_ACQ_REL, (void)0)
DEFINE_ROLE(all_seq_cst, RD_SEQ_CST, RD_SEQ_CST, RD_SEQ_CST, (void)0)
DEFINE_ROLE(release_fence, RD_RELAXED, RD_RELAXED, RD_RELAXED, rd_fence(RD_RELEASE, RD_DEVICE))
DEFINE_ROLE(acquire_fence, RD_RELAXED, RD_RELAXED, RD_RELAXED, rd_fence(RD_ACQUIRE, RD_DEVICE))
DEFINE_ROLE(seq_cst_fence, RD_RELAXED, RD_RELAXED, RD_RELAXED, rd_fence(RD_SEQ_CST, RD_DEVICE))
#endif

RD_FUNCTION loaded play(rd_litmus_role role, place p, place q) {
    if (role.second.kind == RD_STORE_SUM_STEP) { /* as a store, it could be merged with LB's, and delay that */
        const loaded got = {rd_atomic_load(p, RD_RELAXED, RD_DEVICE), 0};
        rd_atomic_exchange(q, got.first + (u32)role.second.value, RD_RELAXED, RD_DEVICE);
        return got;
    }
#ifdef RD_HAS_DEVICE_ORDER
    if (role.strength == RD_RELEASE_ACQUIRE) return release_acquire(role, p, q);
    if (role.strength == RD_ALL_SEQ_CST) return all_seq_cst(role, p, q);
    if (role.strength == RD_RELEASE_FENCE) return release_fence(role, p, q);
    if (role.strength == RD_ACQUIRE_FENCE) return acquire_fence(role, p, q);
    if (role.strength == RD_SEQ_CST_FENCE) return seq_cst_fence(role, p, q);
#endif
    return all_relaxed(role, p, q);
}

RD_FUNCTION u32 instances_of(rd_litmus_setting setting) { return setting.teams * setting.rounds * setting.width; }

RD_FUNCTION place place_of(rd_litmus_setting setting, place places, u32 instance, int is_y) {
    const u32 slot = instance * (is_y ? setting.y_step : setting.x_step) & (instances_of(setting) - 1);
    return places + slot * setting.spacing + (is_y ? setting.distance : 0);
}

/* No test stores 3, so the model forbids what does not fit. */
RD_FUNCTION u32 field_of(u32 value, int number) { return (value < 3 ? value : 3) << 2 * number; }

RD_FUNCTION void make_noise(rd_litmus_setting setting, place noise, u32 who, u32 accesses) {
    for (u32 i = 0; i < accesses; i++) {
        const u32 line = (setting.noise_start + ((who + i / 2) & (setting.noise_lines - 1))) % RD_NOISE_LINES;
        place word = noise + line * RD_LINE_WORDS;
        if (setting.noise_stores >> i % 2 & 1) rd_atomic_store(word, i, RD_RELAXED, RD_DEVICE);
        else (void)rd_atomic_load(word, RD_RELAXED, RD_DEVICE);
    }
}

/* False if the others did not come. */
RD_FUNCTION int meet(place arrivals, u32 expected, u32 patience) {
    rd_atomic_add(arrivals, 1U, RD_RELAXED, RD_DEVICE);
    for (u32 polls = 0; polls < patience; polls++)
        if (rd_atomic_load(arrivals, RD_RELAXED, RD_DEVICE) >= expected) return 1;
    return 0;
}

/* `arrivals` has a line for each team, and `registers` a byte for each role of each instance. */
RD_KERNEL(GROUP)
void run_instances(rd_litmus_program program, rd_litmus_setting setting, RD_GLOBAL rd_atomic *places,
                   RD_GLOBAL rd_atomic *noise, RD_GLOBAL rd_atomic *arrivals, RD_GLOBAL u8 *registers) {
    const u32 group = (u32)(rd_group_id() * setting.group_step % rd_group_count()), roles = (u32)program.role_count;
    const u32 team = group / roles, part = group % roles;
    const int is_spare = team >= setting.teams;
    const rd_litmus_role role = program.roles[part];
    for (u32 i = 0; is_spare && i < setting.patience / 16; i++) { /* until some team has finished */
        make_noise(setting, noise, group + (u32)rd_local_id(), 16);
        place watched = arrivals + group % setting.teams * RD_LINE_WORDS;
        if (rd_atomic_load(watched, RD_RELAXED, RD_DEVICE) == setting.rounds * roles) break;
    }
    u32 patience = setting.patience;
    for (u32 round = 0; round < (is_spare ? 0 : setting.rounds); round++) {
        const u32 first = (team * setting.rounds + round) * setting.width;
        RD_FOR_GROUP (lane, setting.reads_first ? (int)setting.width : 0)
            for (int is_y = 0; is_y < RD_LITMUS_PLACES; is_y++)
                (void)rd_atomic_load(place_of(setting, places, first + (u32)lane, is_y), RD_RELAXED, RD_DEVICE);
        if (rd_local_id() == 0 && !meet(arrivals + team * RD_LINE_WORDS, (round + 1) * roles, patience)) patience = 0;
        rd_barrier();
        RD_FOR_GROUP (lane, (int)setting.width) {
            const u32 instance = first + ((u32)lane * (part % 2 ? setting.lane_step : 1) & (setting.width - 1));
            place p = place_of(setting, places, instance, role.first.place);
            place q = place_of(setting, places, instance, role.second.place);
            make_noise(setting, noise, (u32)lane, ((first + part + 1) * 0x9e3779b1U >> 20) % (setting.prelude + 1));
            const loaded got = play(role, p, q);
            registers[part * instances_of(setting) + instance] =
                (u8)(field_of(got.first, role.first.into) | field_of(got.second, role.second.into));
        }
    }
}

/* Leaves the places at 0 for the next launch. */
RD_KERNEL(GROUP)
void count_outcomes(i32 roles, rd_litmus_setting setting, RD_GLOBAL rd_atomic *places, RD_GLOBAL const u8 *registers,
                    RD_GLOBAL rd_atomic *counts) {
    RD_FOR_GRID (instance, (i64)instances_of(setting)) {
        u32 outcome = 0;
        for (int part = 0; part < roles; part++) outcome |= registers[(i64)part * instances_of(setting) + instance];
        for (int is_y = 0; is_y < RD_LITMUS_PLACES; is_y++) {
            place word = place_of(setting, places, (u32)instance, is_y);
            outcome |= field_of(rd_atomic_exchange(word, 0U, RD_RELAXED, RD_DEVICE), RD_LITMUS_REGISTERS + is_y);
        }
        rd_atomic_add(&counts[outcome], 1U, RD_RELAXED, RD_DEVICE);
    }
}

RD_KERNEL(1) void tell_if_groups_are_ordered(RD_GLOBAL u32 *answer) {
#ifdef RD_HAS_DEVICE_ORDER
    *answer = 1;
#else
    *answer = 0;
#endif
}
