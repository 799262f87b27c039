raddle_sources(approximate.c clustering.c data.c exact.c workload.c)
foreach(name filter refine encode rows assign means scan_lists minima minima_mma probes rank_rows slots encode_codes
        nearest_codewords graph_walk_narrow graph_walk_wide graph_route graph_link graph_encode graph_renumber)
    raddle_operations(rd_${name}_operation)
endforeach()
