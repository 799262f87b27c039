#include "search/contents.h"

#include <stdlib.h>

#include "base/sizes.h"

void rd_contents_free(rd_contents *contents) {
    void *const arrays[] = {contents->ids,           contents->centroids,          contents->centroid_links,
                            contents->lists,         contents->body.parameters,    contents->body.codes,
                            contents->refiner.codes, contents->refiner.parameters, contents->links,
                            contents->body.factors,  contents->body.centre};
    for (int i = 0; i < RD_COUNT(arrays); i++) free(arrays[i]);
    for (int i = 0; i < RD_MOST_TRANSFORMS; i++) free(contents->matrices[i]), free(contents->biases[i]);
    *contents = (rd_contents){0};
}
