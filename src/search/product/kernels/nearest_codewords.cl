/* The encoder of a product quantiser (Jégou, Douze and Schmid, "Product quantization for nearest neighbor search",
 * 2011). Rows are first turned into panels. A pack then holds one component of several rows, so that parts of any width
 * fill it and no minimum is taken across lanes. Distances sum squared differences, which a large offset cannot swamp.
 */
#include "search/kernels/float_packs.cl"

RD_VERSION(1)
RD_SETTING(BATCH_KIB, 8192, 512, 2048, 32768)

enum { GROUP = RD_CODED_PANELS * RD_PANEL / 8, TURNED = 8 };

typedef struct RD_ALIGNED(16) {
    float at[RD_WORD_BLOCK];
} word_line;

typedef struct RD_ALIGNED(16) {
    float at[TURNED];
} turned_rows;

/* Rows `first` to `first + count`, times each column's unit. The last row fills up the last panel. */
RD_KERNEL(128)
void turn_rows(i64 first, i32 count, i32 dim, i32 pitch, i64 units_at, RD_GLOBAL const float *restrict prepared,
               RD_GLOBAL const float *restrict vectors, RD_GLOBAL float *restrict panels) {
    RD_FOR_GROUPS (panel, (count + RD_PANEL - 1) / RD_PANEL) {
        for (int start = 0; start < RD_PANEL; start += TURNED) {
            i64 sources[TURNED];
            FOR_TILE(r, TURNED) sources[r] = (first + rd_least((int)panel * RD_PANEL + start + r, count - 1)) * pitch;
            RD_FOR_GROUP (j, dim) {
                const float unit = prepared[units_at + j];
                turned_rows turned;
                FOR_TILE(r, TURNED) turned.at[r] = vectors[sources[r] + j] * unit;
                *(RD_GLOBAL turned_rows *)(panels + (panel * dim + j) * RD_PANEL + start) = turned;
            }
        }
    }
}

/* Codes are counted in floats, which hold them exactly. Ties and NaN keep the lower one. */
RD_FUNCTION void find_nearest(RD_GLOBAL const float *part, int sharer, int width, RD_GLOBAL const word_line *words,
                              int blocks, pack *codes) {
    pack best[2], code = pack_of(0);
    FOR_TILE(h, 2) best[h] = pack_of(RD_INFINITY), codes[h] = code;
    for (int block = 0; block < blocks; block++, words += width) {
        pack sums[RD_WORD_BLOCK][2], x[2];
        FOR_TILE(h, 2) x[h] = pack_load(part + pack_place(sharer, h));
        const word_line start = words[0];
        FOR_TILE(w, RD_WORD_BLOCK) FOR_TILE(h, 2) {
            const pack difference = pack_subtract(x[h], pack_of(start.at[w]));
            sums[w][h] = pack_multiply(difference, difference);
        }
        for (int j = 1; j < width; j++) {
            FOR_TILE(h, 2) x[h] = pack_load(part + j * RD_PANEL + pack_place(sharer, h));
            const word_line line = words[j];
            FOR_TILE(w, RD_WORD_BLOCK) FOR_TILE(h, 2) {
                const pack difference = pack_subtract(x[h], pack_of(line.at[w]));
                sums[w][h] = pack_fma(difference, difference, sums[w][h]);
            }
        }
        FOR_TILE(w, RD_WORD_BLOCK) {
            FOR_TILE(h, 2) {
                codes[h] = pack_if_less(sums[w][h], best[h], code, codes[h]);
                best[h] = pack_smaller(sums[w][h], best[h]);
            }
            code = pack_add(code, pack_of(1));
        }
    }
}

RD_KERNEL(GROUP)
void nearest_codewords(rd_coding coding, RD_GLOBAL const float *restrict panels, RD_GLOBAL const float *restrict words,
                       RD_GLOBAL u16 *restrict codes) {
    const int tile_rows = RD_CODED_PANELS * RD_PANEL, width = coding.width;
    RD_FOR_GROUPS (tile, (coding.end - coding.first + tile_rows - 1) / tile_rows * coding.fields) {
        const i64 field = tile % coding.fields, first = coding.first + tile / coding.fields * tile_rows;
        RD_GLOBAL const word_line *lines = (RD_GLOBAL const word_line *)words + field * coding.blocks * width;
        RD_FOR_GROUP (item, RD_CODED_PANELS * SHARERS) {
            const i64 start = first + item / SHARERS * RD_PANEL;
            const int sharer = item % SHARERS;
            if (start >= coding.end) break;
            RD_GLOBAL const float *part = panels + (start * coding.fields + field * RD_PANEL) * width;
            pack found[2];
            /* Narrow parts stay in registers if their width is a constant. */
            if (width == 2) find_nearest(part, sharer, 2, lines, coding.blocks, found);
            else if (width == 4) find_nearest(part, sharer, 4, lines, coding.blocks, found);
            else find_nearest(part, sharer, width, lines, coding.blocks, found);
            FOR_TILE(h, 2) FOR_TILE(l, PACK) {
                const i64 row = start + pack_place(sharer, h) + l;
                if (row < coding.end)
                    codes[coding.origin + row * coding.row_step + field * coding.field_step] = (u16)found[h].at[l];
            }
        }
    }
}
