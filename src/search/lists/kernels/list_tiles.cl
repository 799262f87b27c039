/* How the groups that find minima share the work: each takes some blocks of one list, and some of its probes. */
#ifndef RD_SEARCH_LISTS_TILES_CL
#define RD_SEARCH_LISTS_TILES_CL

#include "search/lists/kernels/lows.cl"

typedef struct {
    u32 first_probe, first_block;
    u32 blocks_after; /* from its first block to the list's end */
    int probes, blocks;
} list_tile;

RD_FUNCTION u32 list_count_of(rd_list_shape shape) { return shape.lists ? shape.lists : 1; }

/* Tiles with the same blocks are neighbours, and so find them in the cache. */
RD_FUNCTION list_tile tile_numbered(u32 number, u32 lists, RD_GLOBAL const rd_list_start *starts,
                                    RD_GLOBAL const rd_extent *extents) {
    u32 list = 0;
    for (u32 left = lists; left > 1; left -= left / 2) list += starts[list + left / 2].tile <= number ? left / 2 : 0;
    const u32 probes = starts[list + 1].probe - starts[list].probe,
              across = (probes + RD_TILE_QUERIES - 1) / RD_TILE_QUERIES;
    const u32 within = number - starts[list].tile, probe = within % across * RD_TILE_QUERIES;
    const u32 block = within / across * RD_TILE_BLOCKS, after = extents[list].blocks - block;
    const list_tile tile = {starts[list].probe + probe, extents[list].first + block, after,
                            rd_least((int)(probes - probe), RD_TILE_QUERIES), rd_least((int)after, RD_TILE_BLOCKS)};
    return tile;
}

typedef struct {
    rd_probe_terms terms;
    float start;
    u32 codes, minima; /* where its codes begin, in words, and the minimum of the tile's first block */
} tile_query;

/* Numbers past the tile's last probe give that one again. */
RD_FUNCTION tile_query query_of_tile(rd_list_shape shape, rd_list_task task, list_tile tile, int number,
                                     RD_GLOBAL const u32 *grouped, RD_GLOBAL const rd_probe *probes,
                                     RD_GLOBAL const rd_probe_terms *terms) {
    const u32 at = grouped[tile.first_probe + (u32)rd_least(number, tile.probes - 1)], query = at / task.probes;
    const tile_query found = {terms[query], probes[at].start, query * (u32)(rd_rounded_bytes(shape) / 4),
                              query * task.pitch + probes[at].end - tile.blocks_after};
    return found;
}

#endif
