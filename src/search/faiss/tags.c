/* Tags: telling them from other bytes, and what those that are refused stand for. */
#include "base/sizes.h"
#include "search/faiss/faiss.h"
#include "search/faiss/stream.h"

static const struct {
    const char *tags, *meaning;
} refused_tags[] = {
    {"Ixrq Ixrr Iwrq Iwrr Iwrn Iwrf Irfn Irfs IHNr", "RaBitQ"},
    {"IxRq IxLS IxPR IxPL IwRQ IwLS IwPR IwPL ImRQ ILfs IRfs IPRf IPLf IVLf IVRf", "an additive quantiser"},
    {"IxFP IwP2 IwPn IHfP IxRP ilp2 ilpn", "Panorama"},
    {"IxEe IwEe", "EDEN"},
    {"INSf INSp INSs", "NSG"},
    {"IxHe", "LSH"},
    {"IwSh", "spectral hashing"},
    {"IxLa", "a lattice"},
    {"Imiq", "a multi-index"},
    {"IwQR", "IVFPQR"},
    {"IwFd", "IVF that merges duplicates"},
    {"IHN2", "HNSW over two-level codes"},
    {"IBHf IBHc", "HNSW over binary vectors"},
    {"IBHh IBHm", "a binary hash table"},
    {"Viqt Viqm", "ITQ"},
    {"HRot", "a Hadamard rotation"},
    {"ilod", "kept in another file"},
    {"il00 null", "left out of the file"},
    {"IvFl IvFL IvPQ IvQR IvSQ IwSQ IxPQ IxPo PCAm PcAm", "an old layout; load and save it with a current Faiss"},
};

raddle_status rd_faiss_refuse_tag(const rd_faiss_input *in, const char *role, rd_faiss_tag tag) {
    if (strchr(tag.text, '?')) return rd_faiss_damaged(in, "\"%s\" stands where its %s's tag belongs", tag.text, role);
    for (int i = 0; i < RD_COUNT(refused_tags); i++)
        if (rd_tag_is_among(tag, refused_tags[i].tags))
            return rd_faiss_refuse(in, "whose %s has the tag \"%s\" (%s)", role, tag.text, refused_tags[i].meaning);
    return rd_faiss_refuse(in, "whose %s has the tag \"%s\"", role, tag.text);
}

static bool is_tag_letter(char c) { return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'); }

rd_faiss_tag rd_take_tag(rd_faiss_input *in) {
    rd_faiss_tag tag = {0};
    rd_take_bytes(in, tag.text, RD_FAISS_TAG_BYTES);
    for (int i = 0; i < RD_FAISS_TAG_BYTES; i++)
        if (!is_tag_letter(tag.text[i])) tag.text[i] = '?';
    return tag;
}

/* There is no magic number. A tag that starts with I is followed by the dimension, whose high byte is 0: no text has
 * that, and as the start of a file of vectors the tag would be a count above 800 million. */
bool rd_is_faiss_file(const rd_bytes *file) {
    if (file->size < 8 || file->data[0] != 'I' || file->data[7] != 0) return false;
    return is_tag_letter(file->data[1]) && is_tag_letter(file->data[2]) && is_tag_letter(file->data[3]);
}
