/* Turns each vector's k + 1 nearest into its k nearest others. A vector need not be among its own nearest: copies with
 * lower numbers, or longer vectors under the inner product, can crowd it out. The last is then the one to leave out. */
RD_VERSION(1)
RD_TUNE(GROUP, 256, 64, 128)

RD_KERNEL(GROUP)
void leave_out_self(i64 first, i64 count, i64 k, RD_GLOBAL const i64 *restrict ids,
                    RD_GLOBAL const u32 *restrict distances, RD_GLOBAL i64 *restrict other_ids,
                    RD_GLOBAL u32 *restrict other_distances) {
    RD_FOR_GRID (row, count) {
        for (i64 rank = 0, from = row * (k + 1), has_passed = 0; rank < k; rank++, from++) {
            has_passed |= ids[from] == first + row;
            other_ids[row * k + rank] = ids[from + has_passed];
            other_distances[row * k + rank] = distances[from + has_passed];
        }
    }
}
