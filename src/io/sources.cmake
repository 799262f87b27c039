raddle_sources(file.c)
