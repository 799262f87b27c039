/* Writes a file whose records nest as Faiss's factory would nest them: id map, refiner, transforms, body. */
#include "base/array.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/faiss/faiss.h"
#include "search/faiss/records.h"

typedef struct {
    rd_faiss_output out;
    raddle_device *device;
    rd_progress linking;
    rd_contents contents; /* a view */
    bool has_id_map;
    rd_faiss_order order;
    float *unit_vectors;
} writer;

raddle_status rd_faiss_check(const rd_recipe *recipe) {
    if (recipe->codec.kind != RD_RABITQ) return RADDLE_OK;
    return rd_fail(RADDLE_UNAVAILABLE,
                   "index \"%s\" cannot be saved in Faiss's format, whose RaBitQ codes are not Raddle's; save it in "
                   "Raddle's format, or choose SQ or PQ",
                   recipe->name);
}

static raddle_status check_trainable(const rd_contents *contents) {
    for (int i = 0; !contents->is_trained && i < contents->recipe.transform_count; i++)
        if (contents->recipe.transforms[i].kind == RD_OPQ)
            return rd_fail(RADDLE_INVALID, "train index \"%s\" before saving it: Faiss cannot train OPQ from a file",
                           contents->recipe.name);
    return RADDLE_OK;
}

/* Only bare lists hold ids. Elsewhere a vector's id is its place, which serves if the ids are the numbers from 0 in
 * some order. */
static raddle_status choose_order(writer *job) {
    const rd_contents *contents = &job->contents;
    job->has_id_map = contents->recipe.id_map && !contents->mapped_ids;
    if (job->has_id_map || (contents->recipe.lists && !contents->recipe.has_refiner && !contents->mapped_ids))
        return RADDLE_OK;
    int64_t *rows = rd_allocate(contents->count, sizeof *rows);
    if (!rows) return RADDLE_NO_MEMORY;
    memset(rows, 0xff, (size_t)contents->count * sizeof *rows);
    for (int64_t row = 0; row < contents->count && !job->has_id_map; row++) {
        const int64_t id = contents->ids[row];
        job->has_id_map = id < 0 || id >= contents->count || rows[id] >= 0;
        if (!job->has_id_map) rows[id] = row;
    }
    if (job->has_id_map) free(rows);
    else job->order = (rd_faiss_order){rows, contents->ids};
    if (job->has_id_map && contents->mapped_ids)
        return rd_fail(RADDLE_INVALID, "with mapped_ids, the index's own ids must be the numbers from 0");
    return RADDLE_OK;
}

/* The exact index keeps vectors as they came, even for cosines. */
static raddle_status normalise_exact_index(writer *job) {
    rd_contents *contents = &job->contents;
    const int64_t dim = contents->recipe.dim;
    if (contents->recipe.metric != RADDLE_COSINE || !rd_recipe_is_flat(&contents->recipe)) return RADDLE_OK;
    job->unit_vectors = rd_allocate(contents->count * dim, sizeof *job->unit_vectors);
    if (!job->unit_vectors) return RADDLE_NO_MEMORY;
    for (int64_t row = 0; row < contents->count; row++) {
        rd_faiss_decode(contents, row, job->unit_vectors + row * dim);
        rd_normalise(job->unit_vectors + row * dim, dim);
    }
    contents->recipe.codec.storage = RADDLE_F32;
    contents->body.codes = (uint8_t *)job->unit_vectors;
    return RADDLE_OK;
}

static void write_transforms(writer *job, int count) {
    const rd_faiss_header header = rd_faiss_header_of(&job->contents, job->contents.recipe.dim);
    if (count == 0) return;
    rd_put_header(&job->out, "IxPT", &header);
    rd_faiss_write_transforms(&job->out, &job->contents, count);
}

static void write_body(writer *job) {
    const rd_contents *contents = &job->contents;
    write_transforms(job, contents->recipe.transform_count);
    if (!contents->recipe.lists) rd_faiss_write_rows(&job->out, job->device, contents, &job->order, &job->linking);
    else rd_faiss_write_lists(&job->out, job->device, contents, job->has_id_map ? NULL : contents->ids, &job->linking);
}

static void write_refiner(writer *job) {
    rd_contents refiner = job->contents;
    refiner.recipe.codec = refiner.recipe.refiner;
    refiner.recipe.codec.is_fast_scan = false; /* Faiss cannot refine from blocks */
    refiner.body = refiner.refiner;
    write_transforms(job, refiner.recipe.metric == RADDLE_COSINE);
    rd_faiss_write_codes(&job->out, &refiner, &job->order);
    rd_put_f32(&job->out, refiner.settings.refine_factor > 1 ? (float)refiner.settings.refine_factor : 1);
}

static const char *id_map_tag(const rd_recipe *recipe) {
    const bool looks_up = recipe->id_map == 2;
    if (recipe->metric == RADDLE_HAMMING) return looks_up ? "IBM2" : "IBMp";
    return looks_up ? "IxM2" : "IxMp";
}

static raddle_status write_index(writer *job) {
    const rd_contents *contents = &job->contents;
    const rd_faiss_header header = rd_faiss_header_of(contents, contents->recipe.dim);
    RD_TRY(choose_order(job));
    RD_TRY(normalise_exact_index(job));
    const int64_t *id_map = job->has_id_map ? contents->ids : contents->mapped_ids;
    if (id_map) rd_put_header(&job->out, id_map_tag(&contents->recipe), &header);
    if (contents->recipe.has_refiner) rd_put_header(&job->out, "IxRF", &header);
    write_body(job);
    if (contents->recipe.has_refiner) write_refiner(job);
    if (id_map) rd_put_array(&job->out, id_map, contents->count, sizeof *id_map);
    return job->out.status;
}

static int64_t estimate_bytes(const rd_contents *contents) {
    const rd_recipe *recipe = &contents->recipe;
    const int64_t row_bytes = rd_code_bytes(&recipe->codec) +
                              (recipe->has_refiner ? rd_code_bytes(&recipe->refiner) : 0) +
                              2 * (int64_t)sizeof(uint32_t) * recipe->links + (int64_t)sizeof(int64_t);
    return contents->count * row_bytes + recipe->lists * recipe->codec.dim * (int64_t)sizeof(float);
}

raddle_status rd_faiss_write(raddle_device *device, const char *path, const rd_contents *contents,
                             const rd_progress *progress) {
    RD_TRY(rd_faiss_check(&contents->recipe));
    RD_TRY(check_trainable(contents));
    const double linking = contents->recipe.links ? 0.5 : 0;
    writer job = {.out = {.progress = rd_progress_part(progress, linking, 1), .expected = estimate_bytes(contents)},
                  .device = device,
                  .linking = rd_progress_part(progress, 0, linking),
                  .contents = *contents};
    RD_TRY(rd_output_open(path, &job.out.file));
    raddle_status status = write_index(&job);
    if (status == RADDLE_OK) status = rd_progress_report(progress, 1);
    free(job.order.rows);
    free(job.unit_vectors);
    return rd_output_close(job.out.file, status);
}
