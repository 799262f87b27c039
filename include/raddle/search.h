/* Nearest-neighbour search. docs/search.md defines the distances and their order.
 *
 * Many threads may search an index while another adds or removes: a search sees it before or after, never between.
 * Vectors, queries, and the results of raddle_index_search and raddle_index_reconstruct may be in buffers. */
#ifndef RADDLE_SEARCH_H
#define RADDLE_SEARCH_H

#include <raddle/array.h>
#include <raddle/device.h>

#define RADDLE_MAX_DIM 65536

/* The id of a result slot for which there was no vector. Its distance is infinity, or -infinity for a similarity. */
#define RADDLE_NO_ID (-1)

typedef struct raddle_index raddle_index;
typedef struct raddle_matches raddle_matches;

typedef enum {
    RADDLE_L2 = 0,            /* squared Euclidean distance, lowest first */
    RADDLE_INNER_PRODUCT = 1, /* highest first */
    RADDLE_COSINE = 2,        /* similarity from -1 to 1, highest first; a zero vector scores 0 */
    RADDLE_HAMMING = 3,       /* differing bits, lowest first; a vector is dim / 8 columns of u8 */
    RADDLE_METRIC_MAX_ENUM = 0x7fffffff
} raddle_metric;

typedef struct {
    uint32_t size;
    uint32_t dim; /* components in a vector; required */
    raddle_metric metric;
    raddle_type storage; /* the type of whole vectors: f32 takes any input; f16, bf16, u8, i8 only their own */
    int64_t capacity;    /* vectors to make room for at once, on the host if need be; the index may grow past it */
    const char *variant; /* one of raddle_search_variant's names; by default the library chooses */
    const char *factory; /* the kind of index, as docs/indexes.md names them; default: "Flat", which is exact */
    uint64_t seed;       /* for training */
} raddle_index_options;

/* How hard an approximate index looks. An index ignores those that it has no use for, and 0 keeps the index's own. */
typedef struct {
    uint32_t size;
    uint32_t reserved;    /* must be 0 */
    int64_t probes;       /* inverted lists to scan: Faiss's nprobe */
    int64_t breadth;      /* candidates that a walk of a graph keeps: Faiss's efSearch */
    double refine_factor; /* at least 1; refining ranks this many times k candidates: Faiss's k_factor */
} raddle_search_settings;

typedef struct {
    uint32_t size; /* set by the caller; the library fills the rest */
    uint32_t dim;
    raddle_metric metric;
    raddle_type storage;
    int64_t count;        /* vectors held */
    int64_t memory_bytes; /* held on the device or the host, without the scratch memory that searches share */
    const char *variant;  /* valid while the library is loaded */
    const char *factory;  /* valid until the index is freed */
    int64_t mapped_bytes; /* the part of memory_bytes that is used in place from a file */
    int64_t is_trained;
    int64_t lists;           /* inverted lists; 0 if it has none */
    int64_t probes, breadth; /* its own settings; 0 where it has no use for one */
    double refine_factor;
    int64_t centroid_dim; /* the dimension after any transforms; 0 if it has no lists */
    int64_t is_on_host;   /* its memory is the host's, since the device had no room: see docs/scaling.md */
} raddle_index_info;

typedef enum {
    RADDLE_ID_LIST = 0,   /* `data` is `count` int64_t ids, in any order */
    RADDLE_ID_RANGE = 1,  /* the `count` ids from `first` on */
    RADDLE_ID_BITMAP = 2, /* `data` is `count` bits: bit i % 8 of byte i / 8 stands for id `first` + i */
    RADDLE_ID_SET_MAX_ENUM = 0x7fffffff
} raddle_id_set_kind;

/* A set of ids, in host memory. */
typedef struct {
    uint32_t size;
    raddle_id_set_kind kind;
    const void *data;
    int64_t first;
    int64_t count;
    int64_t complement; /* non-zero: every id but these */
} raddle_id_set;

typedef struct {
    uint32_t size;
    uint32_t reserved; /* must be 0 */
    raddle_progress_fn progress;
    void *progress_context;
} raddle_change_options;

typedef struct {
    uint32_t size;
    uint32_t reserved; /* must be 0 */
    raddle_progress_fn progress;
    void *progress_context;
    const raddle_array *centroids; /* on the host, as raddle_index_centroids gives them; default: by k-means */
} raddle_train_options;

typedef struct {
    uint32_t size;
    uint32_t reserved; /* must be 0 */
    raddle_progress_fn progress;
    void *progress_context;
    const raddle_id_set *filter; /* only these ids are returned; default: all */
    int64_t *distances_computed; /* receives how many full distances were computed; it varies between releases */
    const raddle_search_settings *settings; /* for this call alone */
} raddle_search_options;

typedef struct {
    uint32_t size;
    uint32_t reserved; /* must be 0 */
    raddle_progress_fn progress;
    void *progress_context;
} raddle_reconstruct_options;

typedef enum {
    RADDLE_OWN_FORMAT = 0,
    RADDLE_FAISS_FORMAT = 1, /* which cannot hold every kind of index */
    RADDLE_INDEX_FORMAT_MAX_ENUM = 0x7fffffff
} raddle_index_format;

typedef struct {
    uint32_t size;
    uint32_t check_only; /* non-zero: write nothing, but fail now if the name or the folder will not do */
    raddle_progress_fn progress;
    void *progress_context;
    raddle_index_format format;

    /* For Faiss: 1 or 2 puts an IDMap or an IDMap2 round the index, whose own ids must be the numbers from 0. In the
     * file, each stands for that row of `mapped_ids`, which is one packed column of i64. */
    uint32_t id_map;
    const raddle_array *mapped_ids;
} raddle_index_save_options;

typedef struct {
    uint32_t size;
    uint32_t reserved; /* must be 0 */
    raddle_progress_fn progress;
    void *progress_context;
    const char *variant; /* as in raddle_index_options */
} raddle_index_open_options;

/* The names of the scans that `device` can run, for `number` from 0; NULL past the last. All give the same results.
 * "plain", which computes every distance, is always among them; the others may change between releases. */
RADDLE_API const char *raddle_search_variant(const raddle_device *device, int32_t number);

RADDLE_API raddle_status raddle_index_create(raddle_device *device, const raddle_index_options *options,
                                             raddle_index **out);
RADDLE_API void raddle_index_free(raddle_index *index);
RADDLE_API raddle_status raddle_index_describe(const raddle_index *index, raddle_index_info *info);

/* Writes a file that opens on any device and in every later release. Searches go on meanwhile, until a change waits.
 * Any old file at `path` stays whole until the new one is complete, and an index that was opened from it is unharmed.
 */
RADDLE_API raddle_status raddle_index_save(const raddle_index *index, const char *path,
                                           const raddle_index_save_options *options);

/* On the CPU the index uses the file in place until vectors are first added or removed, and never writes to it. Until
 * then the file may be replaced or deleted, but nobody may write into it. The bulk of a large file is not checked for
 * damage: raddle_saved_file_verify does that. A file of Faiss's opens too, by copying. */
RADDLE_API raddle_status raddle_index_open(raddle_device *device, const char *path,
                                           const raddle_index_open_options *options, raddle_index **out);

/* Learns an empty index's centroids, codebooks and transforms from `vectors`, or from a sample of them. An index with
 * any of those takes no vectors until then; for the others this does nothing. */
RADDLE_API raddle_status raddle_index_train(raddle_index *index, const raddle_array *vectors,
                                            const raddle_train_options *options);

/* Fills `centroids` (f32) with a row of `centroid_dim` for each inverted list. Binary ones are zeros and ones. */
RADDLE_API raddle_status raddle_index_centroids(const raddle_index *index, const raddle_array *centroids);

/* Changes the index's own settings, which are saved with it. */
RADDLE_API raddle_status raddle_index_configure(raddle_index *index, const raddle_search_settings *settings);

/* Copies `vectors`, one a row, into the index.
 * `ids` is one column of i64 or i32, with any values but RADDLE_NO_ID.
 * Without `ids`, a vector's id is the number of vectors added before it, removed ones included.
 * Ids need not be unique: vectors that share one are separate results, and are filtered and removed together. */
RADDLE_API raddle_status raddle_index_add(raddle_index *index, const raddle_array *vectors, const raddle_array *ids,
                                          const raddle_change_options *options);

/* Removes every vector whose id is in `ids`; the others keep theirs. `removed`, if given, receives how many went. */
RADDLE_API raddle_status raddle_index_remove(raddle_index *index, const raddle_id_set *ids, int64_t *removed,
                                             const raddle_change_options *options);

/* Adds the vectors of `other`, with their ids and their codes as they are. The two must be of one kind and have the
 * same training, as copies of one trained index do. Their devices may differ. */
RADDLE_API raddle_status raddle_index_merge(raddle_index *index, const raddle_index *other,
                                            const raddle_change_options *options);

/* Gives the number of vectors, and as many of their ids as `ids` (one column of i64) has rows for. Until a removal they
 * are in the order of adding. */
RADDLE_API raddle_status raddle_index_ids(const raddle_index *index, const raddle_array *ids, int64_t *count);

/* Replaces every id, in the order of raddle_index_ids. A vector that is then added without one follows the highest. */
RADDLE_API raddle_status raddle_index_set_ids(raddle_index *index, const raddle_array *ids);

/* Writes the vector that the index holds for each of `ids`, which is one column of i64 or i32, as a row of `vectors`:
 * f32, or u8 for binary vectors. An absent id is an error, and a shared one gives one of its vectors. */
RADDLE_API raddle_status raddle_index_reconstruct(const raddle_index *index, const raddle_array *ids,
                                                  const raddle_array *vectors,
                                                  const raddle_reconstruct_options *options);

/* Finds the `k` nearest vectors to each row of `queries`, nearest first; equal distances go to the lower id.
 * `ids` (i64) and `distances` (f32) have a row for each query and `k` columns. Either may be NULL. */
RADDLE_API raddle_status raddle_index_search(const raddle_index *index, const raddle_array *queries, int64_t k,
                                             const raddle_array *ids, const raddle_array *distances,
                                             const raddle_search_options *options);

/* Finds every vector whose squared distance is below `radius`, or whose similarity is above it. */
RADDLE_API raddle_status raddle_index_search_range(const raddle_index *index, const raddle_array *queries, float radius,
                                                   const raddle_search_options *options, raddle_matches **out);

/* Query q's matches are entries offsets[q] up to offsets[q + 1] of the ids and distances, nearest first.
 * The arrays are in host memory and live until raddle_matches_free. */
RADDLE_API const int64_t *raddle_matches_offsets(const raddle_matches *matches);
RADDLE_API const int64_t *raddle_matches_ids(const raddle_matches *matches);
RADDLE_API const float *raddle_matches_distances(const raddle_matches *matches);
RADDLE_API void raddle_matches_free(raddle_matches *matches);

#endif
