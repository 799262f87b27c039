/* Who uses which of a queue's scratch slots, while a pipeline works. */
#ifndef RD_SEARCH_SLOTS_H
#define RD_SEARCH_SLOTS_H

/* Those below RD_FIRST_PIPELINE_SLOT belong to whichever stage is being queued, and keep nothing after it. */
enum { RD_FIRST_PIPELINE_SLOT = 16 };

#endif
