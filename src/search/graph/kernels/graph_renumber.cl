/* What a removal does to links and records. `staying` has a bit for each row that stays, and rows from the end fill the
 * holes. A thread takes each row. */
#include "search/graph/kernels/graph_records.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 64, 128)

/* Flags the rows that stay and have a link to one that does not. */
RD_KERNEL(GROUP)
void find_bereft(rd_graph_shape shape, RD_GLOBAL const u32 *staying, RD_GLOBAL const u32 *links, RD_GLOBAL u8 *flags) {
    RD_FOR_GRID (row, shape.rows) {
        RD_GLOBAL const u32 *mine = links + row * shape.degree;
        int loses = 0;
        for (int i = 0; i < shape.degree && mine[i] != RD_NO_ROW; i++)
            loses |= mine[i] >= shape.rows || !is_allowed(staying, mine[i]);
        flags[row] = (u8)(loses & is_allowed(staying, (u32)row));
    }
}

/* Closes up the links of the listed rows. */
RD_KERNEL(GROUP)
void drop_links(rd_graph_shape shape, i64 count, RD_GLOBAL const u32 *list, RD_GLOBAL const u32 *staying,
                RD_GLOBAL u32 *links) {
    RD_FOR_GRID (number, count) {
        RD_GLOBAL u32 *mine = links + (i64)list[number] * shape.degree;
        int kept = 0;
        for (int i = 0; i < shape.degree; i++)
            if (mine[i] < shape.rows && is_allowed(staying, mine[i])) mine[kept++] = mine[i];
        while (kept < shape.degree) mine[kept++] = RD_NO_ROW;
    }
}

/* `places` has the new number of each row from `after` on, or RD_NO_ROW. */
RD_KERNEL(GROUP)
void renumber(i64 count, u32 before, u32 after, RD_GLOBAL const u32 *places, RD_GLOBAL u32 *rows) {
    RD_FOR_GRID (i, count)
        if (rows[i] - after < before - after) rows[i] = places[rows[i] - after];
}

/* Moves the rows from `after` on to their places, in an array with `words` for each. */
RD_KERNEL(GROUP)
void move_rows(i32 words, u32 before, u32 after, RD_GLOBAL const u32 *places, RD_GLOBAL u32 *array) {
    RD_FOR_GRID (i, (i64)(before - after) * words) {
        const u32 place = places[i / words];
        if (place != RD_NO_ROW) array[(i64)place * words + i % words] = array[(i64)after * words + i];
    }
}
