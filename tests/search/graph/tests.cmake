raddle_device_test(graph_walks EACH_ISA walks.c fixture.c)
