/* First fit for listed vertices, a group to each: the heavy ones, or all for distance 2. Groups take tickets in the
 * serial order, read their arcs at once, and then wait for the few neighbours that earlier tickets still hold, as in
 * Merrill and Garland, "Single-pass parallel prefix scan with decoupled look-back" (2016). So a dense core's long chain
 * of dependences costs a trip to memory a link, and not a launch.
 *
 * No device promises that the awaited group is running. A wait is therefore bounded; a group that tires of one stops,
 * and the host launches again. The first uncoloured vertex never waits, so each launch gains something. */
#include "device/dialect/intricate.h"
#include "graph/kernels/color_order.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 64, 256, 512)
RD_SETTING(GROUPS_PER_UNIT, 8, 2, 4, 16)

enum { WINDOW_WORDS = 64, MOST_AWAITED = 1024, PATIENCE = 1 << 16, AT_ONCE = RD_THREADS(4), TEAM = 8 };

typedef struct {
    rd_atomic taken[WINDOW_WORDS]; /* a bit for each colour of the window */
    rd_atomic awaited_count, has_tired;
    u32 awaited[MOST_AWAITED];
    u32 vertex, state;
} workspace;

typedef struct {
    RD_GLOBAL rd_atomic *states;
    u32 state, hash;
    u32 window; /* its first colour */
} subject;

RD_FUNCTION void note_color(subject it, u32 theirs, RD_LOCAL workspace *work) {
    const u32 place = theirs - it.window;
    if (place < 32 * WINDOW_WORDS) (void)rd_atomic_or(work->taken + place / 32, 1U << place % 32, RD_RELAXED, RD_GROUP);
}

/* The flag is read and set by rd_atomic_or, since compute-sanitizer takes relaxed loads and stores for plain ones. */
RD_FUNCTION void await_color(subject it, u32 other, RD_LOCAL workspace *work) {
    u32 theirs = PEEK(it.states + other);
    if (theirs >= RD_UNCOLORED && !rd_atomic_or(&work->has_tired, 0, RD_RELAXED, RD_GROUP))
        for (int tries = PATIENCE; theirs >= RD_UNCOLORED && tries > 0; tries--) theirs = PEEK(it.states + other);
    if (theirs >= RD_UNCOLORED) (void)rd_atomic_or(&work->has_tired, 1, RD_RELAXED, RD_GROUP);
    note_color(it, theirs, work);
}

RD_FUNCTION void look_along(subject it, adjacent row, u32 first, u32 step, RD_LOCAL workspace *work) {
    for (; first < row.degree; first += AT_ONCE * step) {
        u32 others[AT_ONCE], states[AT_ONCE];
        RD_UNROLL
        for (u32 i = 0; i < AT_ONCE; i++)
            others[i] = first + i * step < row.degree ? row.at[first + i * step] : RD_NO_VERTEX;
        RD_UNROLL
        for (int i = 0; i < AT_ONCE; i++)
            states[i] = others[i] == RD_NO_VERTEX ? RD_UNCOLORED - 1 : PEEK(it.states + others[i]);
        RD_UNROLL
        for (int i = 0; i < AT_ONCE; i++) {
            note_color(it, states[i], work);
            if (!must_wait(it.state, it.hash, others[i], states[i])) continue;
            const u32 place = rd_atomic_add(&work->awaited_count, 1, RD_RELAXED, RD_GROUP);
            if (place < MOST_AWAITED) work->awaited[place] = others[i];
            else await_color(it, others[i], work);
        }
    }
}

/* The window's first free colour, or RD_UNCOLORED. */
RD_FUNCTION u32 search_window(arcs graph, u32 distance, subject it, u32 vertex, RD_LOCAL workspace *work) {
    const adjacent row = adjacent_to(graph, vertex);
    const u32 me = (u32)rd_local_id(), threads = (u32)rd_local_size(), team = threads < TEAM ? 1 : TEAM;
    RD_FOR_GROUP (word, WINDOW_WORDS) rd_atomic_store(work->taken + word, 0, RD_RELAXED, RD_GROUP);
    if (me == 0) rd_atomic_store(&work->awaited_count, 0, RD_RELAXED, RD_GROUP);
    rd_barrier();
    look_along(it, row, me, threads, work);
    for (u32 i = me / team; i < row.degree && distance == 2; i += threads / team)
        look_along(it, adjacent_to(graph, row.at[i]), me % team, team, work);
    rd_barrier();
    const u32 awaited = rd_atomic_load(&work->awaited_count, RD_RELAXED, RD_GROUP);
    RD_FOR_GROUP (at, awaited < MOST_AWAITED ? (int)awaited : MOST_AWAITED) await_color(it, work->awaited[at], work);
    rd_barrier();
    for (u32 word = 0; word < WINDOW_WORDS; word++) {
        const u32 vacant = ~rd_atomic_load(work->taken + word, RD_RELAXED, RD_GROUP);
        if (vacant) return it.window + 32 * word + (u32)rd_lowest_bit(vacant);
    }
    return RD_UNCOLORED;
}

/* control[0] is the next ticket. control[1] is the lowest whose group tired, and starts as `count`. */
RD_KERNEL(GROUP)
void color_in_order(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
                    RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *order, u32 count, u32 distance,
                    RD_GLOBAL rd_atomic *states, RD_GLOBAL rd_atomic *control) {
    RD_SHARED workspace work;
    const arcs graph = {shape, offsets, neighbours, weights, order};
    u32 ticket = 0;
    for (u32 has_tired = 0; !has_tired;) {
        if (rd_local_id() == 0) {
            ticket = rd_atomic_add(control, 1, RD_RELAXED, RD_DEVICE);
            work.vertex = ticket < count ? order[ticket] : RD_NO_VERTEX;
            work.state = ticket < count ? PEEK(states + work.vertex) : 0;
            rd_atomic_store(&work.has_tired, 0, RD_RELAXED, RD_GROUP);
        }
        rd_barrier();
        const u32 vertex = work.vertex;
        if (vertex == RD_NO_VERTEX) return;
        subject it = {states, work.state, rd_vertex_hash(vertex), 0};
        u32 color = it.state;
        do {
            if (color >= RD_UNCOLORED) color = search_window(graph, distance, it, vertex, &work);
            has_tired = rd_atomic_load(&work.has_tired, RD_RELAXED, RD_GROUP);
            if (rd_local_id() == 0 && color < RD_UNCOLORED && !has_tired) POKE(states + vertex, color);
            it.window += 32 * WINDOW_WORDS;
            rd_barrier();
        } while (color >= RD_UNCOLORED && !has_tired);
    }
    for (u32 lowest = count; rd_local_id() == 0 && ticket < lowest;) {
        const u32 found = rd_atomic_compare_swap(control + 1, lowest, ticket, RD_RELAXED, RD_DEVICE);
        lowest = found == lowest ? ticket : found;
    }
}
