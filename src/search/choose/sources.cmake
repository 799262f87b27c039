raddle_sources(auto.c build.c candidates.c dataset.c goal.c truth.c tune.c)
