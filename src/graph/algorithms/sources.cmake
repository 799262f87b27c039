raddle_sources(all_pairs.c betweenness.c color.c components.c dissect.c improve.c independent_set.c levels.c negative_cycle.c order.c
               pagerank.c paths.c results.c run.c task.c tuning.c view.c)
raddle_sources(../verify/distances.c ../verify/scores.c ../verify/sets.c ../verify/verify.c)
# These wait on memory, and gain nothing from wider vectors.
foreach(name betweenness color_heavy color_light components graph_results independent_set levels paths)
    raddle_kernel(../kernels/${name}.cl LEVELS baseline)
endforeach()
raddle_kernel(../kernels/pagerank.cl LEVELS baseline TYPES f32 f64)
raddle_kernel(../kernels/all_pairs.cl TYPES f32 f64)
foreach(name all_pairs betweenness color_heavy color_light components independent_set levels pagerank paths)
    raddle_operations(rd_${name}_operation)
endforeach()
