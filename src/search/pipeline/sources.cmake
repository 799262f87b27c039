raddle_sources(assemble.c centroids.c entry.c pipeline.c pipeline_add.c pipeline_file.c pipeline_remove.c)
raddle_sources(pipeline_copy.c pipeline_search.c sample.c train.c within.c)
