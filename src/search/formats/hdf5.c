/* HDF5: the four data sets of ann-benchmarks, or any file with one data set at its root. */
#include <hdf5.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "io/table.h"
#include "search/formats/stored.h"

static const char *const part_names[] = {[RADDLE_PART_BASE] = "train",
                                         [RADDLE_PART_QUERIES] = "test",
                                         [RADDLE_PART_NEIGHBOURS] = "neighbors",
                                         [RADDLE_PART_DISTANCES] = "distances"};

/* One stretch of work with libhdf5, which closes whatever it opened. Any call accepts a failed one's result. */
typedef struct {
    H5E_auto2_t printer;
    void *printer_context;
    hid_t handles[32];
    int count;
    char reason[128]; /* of the first failure */
} visit;

/* Many builds of libhdf5 are not thread-safe. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static herr_t note_innermost(unsigned depth, const H5E_error2_t *error, void *context) {
    visit *v = context;
    if (depth == 0 && error->desc) (void)snprintf(v->reason, sizeof v->reason, "%s", error->desc);
    return 0;
}

/* Stands in for the handler with which libhdf5 prints. */
static herr_t note_failure(hid_t stack, void *context) {
    const visit *v = context;
    return v->reason[0] ? 0 : H5Ewalk2(stack, H5E_WALK_UPWARD, note_innermost, context);
}

static void begin_visit(visit *v) {
    *v = (visit){0};
    (void)pthread_mutex_lock(&library_lock);
    (void)H5Eget_auto2(H5E_DEFAULT, &v->printer, &v->printer_context);
    (void)H5Eset_auto2(H5E_DEFAULT, note_failure, v);
}

static hid_t keep(visit *v, hid_t handle) {
    if (handle >= 0 && v->count < RD_COUNT(v->handles)) v->handles[v->count++] = handle;
    return handle;
}

/* A damaged file can leave libhdf5 with objects that it cannot close, and it then prints as the program ends. */
static void silence_at_exit(void) { (void)H5Eset_auto2(H5E_DEFAULT, NULL, NULL); }

static raddle_status end_visit(visit *v, raddle_status status) {
    static bool silenced;
    if (v->reason[0] && !silenced) silenced = atexit(silence_at_exit) == 0;
    while (v->count > 0) (void)H5Idec_ref(v->handles[--v->count]);
    (void)H5Eset_auto2(H5E_DEFAULT, v->printer, v->printer_context);
    (void)pthread_mutex_unlock(&library_lock);
    return status;
}

static raddle_status unreadable(const rd_reading *reading, const visit *v) {
    return rd_bad_file(reading, "it is cut short, damaged or not HDF5 (%s)", v->reason);
}

static hid_t library_type(visit *v, raddle_type type) {
    switch (type) {
    case RADDLE_F32: return H5T_IEEE_F32LE;
    case RADDLE_F64: return H5T_IEEE_F64LE;
    case RADDLE_U8: return H5T_STD_U8LE;
    case RADDLE_I8: return H5T_STD_I8LE;
    case RADDLE_I32: return H5T_STD_I32LE;
    case RADDLE_I64: return H5T_STD_I64LE;
    default: break;
    }
    const hid_t half = keep(v, H5Tcopy(H5T_IEEE_F32LE));
    const size_t fraction = type == RADDLE_F16 ? 10 : 7, exponent = 15 - fraction;
    const bool made = H5Tset_fields(half, 15, fraction, exponent, 0, fraction) >= 0 && H5Tset_size(half, 2) >= 0 &&
                      H5Tset_ebias(half, ((size_t)1 << (exponent - 1)) - 1) >= 0;
    return made ? half : H5I_INVALID_HID;
}

static bool element_of(hid_t type, rd_element *out) {
    const H5T_class_t class = H5Tget_class(type);
    *out = (rd_element){'f', (int)rd_min((int64_t)H5Tget_size(type), INT32_MAX)};
    if (class == H5T_FLOAT && out->bytes == 2 && H5Tget_ebias(type) == 127) out->kind = 'V';
    if (class == H5T_INTEGER) out->kind = H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i';
    if (class == H5T_ENUM) out->kind = 'i'; /* h5py's booleans */
    return class == H5T_FLOAT || class == H5T_INTEGER || class == H5T_ENUM;
}

/* A root attribute's text; empty if there is none. */
static rd_excerpt attribute_text(visit *v, hid_t file, const char *name) {
    rd_excerpt result = {{0}};
    if (H5Aexists(file, name) <= 0) return result;
    const hid_t attribute = keep(v, H5Aopen(file, name, H5P_DEFAULT)), type = keep(v, H5Aget_type(attribute));
    if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(keep(v, H5Aget_space(attribute))) != 1)
        return result;
    char fixed[256] = "", *variable = NULL;
    if (H5Tis_variable_str(type) > 0) (void)H5Aread(attribute, type, (void *)&variable);
    else if (H5Tget_size(type) < sizeof fixed) (void)H5Aread(attribute, type, fixed);
    const char *text = variable ? variable : fixed;
    result = rd_field_excerpt(&(rd_field){text, (int64_t)strlen(text), false});
    (void)H5free_memory(variable);
    return result;
}

static void name_metric(raddle_vector_file *file, const char *word) {
    static const char *const words[][2] = {{"euclidean", "l2"},  {"l2", "l2"},  {"angular", "cosine"},
                                           {"cosine", "cosine"}, {"dot", "ip"}, {"ip", "ip"}};
    for (int i = 0; i < RD_COUNT(words); i++)
        if (strcasecmp(word, words[i][0]) == 0) word = words[i][1];
    (void)snprintf(file->metric, sizeof file->metric, "%s", word);
    file->info.metric = *word ? file->metric : NULL;
}

static raddle_status open_part(const rd_reading *reading, visit *v, hid_t file, hid_t *out) {
    H5G_info_t root;
    if (H5Gget_info(file, &root) < 0) return unreadable(reading, v);
    if (root.nlinks == 1) *out = keep(v, H5Oopen_by_idx(file, ".", H5_INDEX_NAME, H5_ITER_INC, 0, H5P_DEFAULT));
    else {
        int wanted = (int)reading->options.part;
        for (int part = RADDLE_PART_BASE; part < RD_COUNT(part_names); part++) {
            if (H5Lexists(file, part_names[part], H5P_DEFAULT) <= 0) continue;
            reading->file->info.parts |= 1U << part;
            if (wanted == RADDLE_PART_DEFAULT) wanted = part;
        }
        if (!(reading->file->info.parts >> wanted & 1))
            return rd_bad_file(reading, "it has no data set named \"%s\", as a file of ann-benchmarks would",
                               part_names[rd_max(wanted, RADDLE_PART_BASE)]);
        *out = keep(v, H5Oopen(file, part_names[wanted], H5P_DEFAULT));
    }
    if (*out < 0) return unreadable(reading, v);
    if (H5Iget_type(*out) != H5I_DATASET) return rd_bad_file(reading, "%s", "it has no data set at its root");
    return RADDLE_OK;
}

static raddle_status read_shape(const rd_reading *reading, visit *v, hid_t set, rd_stored *stored) {
    hsize_t shape[H5S_MAX_RANK];
    stored->axes = H5Sget_simple_extent_dims(keep(v, H5Dget_space(set)), shape, NULL);
    if (stored->axes < 0 || stored->axes > RD_MAX_AXES) return unreadable(reading, v);
    for (int axis = 0; axis < stored->axes; axis++) stored->shape[axis] = (int64_t)shape[axis];
    return RADDLE_OK;
}

static raddle_status read_values(const rd_reading *reading, visit *v, hid_t set) {
    raddle_vector_file *file = reading->file;
    const hid_t own_type = keep(v, H5Dget_type(set));
    rd_stored stored = {0};
    if (!element_of(own_type, &stored.element))
        return rd_bad_file(reading, "%s", "its data set holds no plain numbers");
    RD_TRY(read_shape(reading, v, set, &stored));
    int64_t bytes;
    RD_TRY(rd_stored_measure(reading, &stored, &bytes));

    const hid_t type = library_type(v, file->vectors.type);
    const haddr_t offset = H5Dget_offset(set); /* defined only for values that lie in one piece */
    if (H5Tequal(own_type, type) > 0 && bytes <= file->bytes.size && offset <= (haddr_t)(file->bytes.size - bytes) &&
        H5Dget_storage_size(set) == (hsize_t)bytes)
        return rd_stored_take(reading, &stored, file->bytes.data + offset);

    RD_TRY(rd_values_allocate(reading));
    const bool may_not_fit = stored.element.kind == 'u' && stored.element.bytes == 8; /* libhdf5 would clip them */
    v->reason[0] = '\0';
    if (H5Dread(set, may_not_fit ? H5T_STD_U64LE : type, H5S_ALL, H5S_ALL, H5P_DEFAULT, file->values) < 0)
        return rd_bad_file(reading, "its values cannot be read (%s)", v->reason);
    for (int64_t i = 0; may_not_fit && i < bytes / 8; i++)
        if (((const int64_t *)file->values)[i] < 0)
            return rd_bad_file(reading, "%s", "it has an integer of 2^63 or more");
    return RADDLE_OK;
}

/* A link to another file would give offsets into that one, and lets a file name what else is opened. */
static bool is_within(visit *v, hid_t file, hid_t set) {
    return keep(v, H5Iget_file_id(set)) == file && H5Pget_external_count(keep(v, H5Dget_create_plist(set))) == 0;
}

static raddle_status read_file(const rd_reading *reading, visit *v) {
    const rd_bytes *bytes = &reading->file->bytes;
    const hid_t access = keep(v, H5Pcreate(H5P_FILE_ACCESS));
    if (!bytes->mapped && (H5Pset_fapl_core(access, RD_MIB, false) < 0 ||
                           H5Pset_file_image(access, (void *)bytes->data, (size_t)bytes->size) < 0))
        return unreadable(reading, v);
    /* An image in memory must be given a name that no file has. */
    const hid_t file = keep(v, H5Fopen(bytes->mapped ? reading->path : "/dev/null/image", H5F_ACC_RDONLY, access));
    if (file < 0) return unreadable(reading, v);
    if (strcmp(attribute_text(v, file, "type").text, "sparse") == 0)
        return rd_bad_file(reading, "%s", "it holds sparse sets; Raddle searches dense vectors");
    name_metric(reading->file, attribute_text(v, file, "distance").text);
    hid_t set;
    RD_TRY(open_part(reading, v, file, &set));
    if (!is_within(v, file, set)) return rd_bad_file(reading, "%s", "its values are kept in another file");
    return read_values(reading, v, set);
}

raddle_status rd_hdf5_read(const rd_reading *reading) {
    visit v;
    begin_visit(&v);
    return end_visit(&v, read_file(reading, &v));
}

/* The file is built in memory, so that it reaches the disk as every other format does. */
static raddle_status build_image(const rd_writing *writing, visit *v, const void *packed, rd_bytes *image) {
    const hsize_t shape[] = {(hsize_t)writing->vectors.rows, (hsize_t)writing->vectors.columns};
    const hid_t access = keep(v, H5Pcreate(H5P_FILE_ACCESS)), type = library_type(v, writing->type);
    const hid_t file = H5Pset_fapl_core(access, RD_MIB, false) < 0
                           ? H5I_INVALID_HID
                           : keep(v, H5Fcreate("/dev/null/image", H5F_ACC_TRUNC, H5P_DEFAULT, access));
    const hid_t space = keep(v, H5Screate_simple(2, shape, NULL));
    const hid_t set =
        keep(v, H5Dcreate2(file, part_names[RADDLE_PART_BASE], type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    if (H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, packed) >= 0 && H5Fflush(file, H5F_SCOPE_LOCAL) >= 0)
        image->size = H5Fget_file_image(file, NULL, 0);
    if (image->size > 0) {
        image->data = rd_allocate(image->size, 1);
        if (!image->data) return RADDLE_NO_MEMORY;
        if (H5Fget_file_image(file, (void *)image->data, (size_t)image->size) == image->size) return RADDLE_OK;
    }
    return rd_fail(RADDLE_IO_FAILED, "%s: libhdf5 cannot make the file (%s)", writing->path, v->reason);
}

static raddle_status pack_row(const rd_writing *writing, int64_t row, void *values, void *packed) {
    const int64_t bytes = writing->vectors.columns * raddle_type_bytes(writing->type);
    memcpy((char *)packed + row * bytes, values, (size_t)bytes);
    return RADDLE_OK;
}

raddle_status rd_hdf5_write(const rd_writing *writing) {
    void *packed = rd_allocate(writing->vectors.rows, writing->vectors.columns * raddle_type_bytes(writing->type));
    if (!packed) return RADDLE_NO_MEMORY;
    rd_bytes image = {0};
    raddle_status status = rd_write_each_row(writing, writing->type, pack_row, packed);
    if (status == RADDLE_OK) {
        visit v;
        begin_visit(&v);
        status = end_visit(&v, build_image(writing, &v, packed, &image));
    }
    free(packed);
    if (status == RADDLE_OK) status = rd_output_write(writing->output, image.data, image.size);
    rd_bytes_release(&image);
    return status;
}

raddle_status rd_hdf5_check(const char *path) {
    (void)path;
    return RADDLE_OK;
}
