/* How vectors and queries enter a pipeline: onto the device as f32, and through the transforms. */
#ifndef RD_SEARCH_PIPELINE_ENTRY_H
#define RD_SEARCH_PIPELINE_ENTRY_H

#include "search/pipeline/pipeline.h"
#include "search/slots.h"

enum { RD_FIRST_ENTRY_SLOT = RD_FIRST_PIPELINE_SLOT, RD_AFTER_ENTRY_SLOTS = RD_FIRST_ENTRY_SLOT + 3 };

/* In the queue's scratch. They may be the same. */
typedef struct {
    const rd_buffer *for_refiner, *for_body;
} rd_entered;

raddle_status rd_enter(const rd_pipeline *pipeline, rd_queue *queue, const raddle_array *rows, rd_entered *out);

/* Queues the import of rows of `dim` components into a slot, padded; u8 rows of fewer columns are bits. */
raddle_status rd_import_to_slot(rd_queue *queue, const raddle_array *rows, int64_t dim, int slot);

/* The most scratch that entering takes for a row. */
int64_t rd_entry_bytes(const rd_recipe *recipe);

#endif
