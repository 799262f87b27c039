/* Cuts lists that lie on the host into pieces that another device can scan as lists of their own. A piece's rows are
 * numbered by their slots, and it has none that a filter leaves out. */
#ifndef RD_SEARCH_LISTS_PIECES_H
#define RD_SEARCH_LISTS_PIECES_H

#include "search/lists/lists.h"

enum { RD_PIECE_BLOCKS, RD_PIECE_WHOLE, RD_PIECE_IDS, RD_PIECE_OWNERS, RD_PIECE_EXTENTS, RD_PIECE_ARRAYS };

/* All zeros may be freed. */
typedef struct {
    int64_t blocks;
    rd_length_class classes[RD_LENGTH_CLASSES];
    rd_pinned arrays[RD_PIECE_ARRAYS];
} rd_piece;

int64_t rd_piece_array_bytes(const rd_lists *lists, int array, int64_t blocks);

/* What each block adds to a piece. The extents come on top. */
int64_t rd_piece_block_bytes(const rd_lists *lists);
void rd_piece_free(raddle_device *scanner, rd_piece *piece);

typedef struct {
    const rd_lists *lists;
    const int64_t *row_ids;  /* or NULL, for row numbers */
    const uint32_t *allowed; /* or NULL */
    bool *is_probed;
    int64_t blocks, blocks_left; /* of the probed lists */
    int64_t list, block;         /* the next to be cut */
} rd_cutter;

/* Free `is_probed` afterwards. The buffers are the host's, and their work has finished. */
raddle_status rd_cutter_start(rd_cutter *cutter, const rd_lists *lists, const rd_ranking *ranking,
                              const rd_probing *probing);

/* Copies the next blocks, which may be none, into memory that `scanner` can read. */
raddle_status rd_cut_piece(rd_cutter *cutter, raddle_device *scanner, int64_t most_blocks, rd_piece *out);

#endif
