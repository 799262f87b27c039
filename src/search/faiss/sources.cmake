raddle_sources(blocks.c codecs.c decode.c graphs.c hierarchy.c input.c levels.c lists.c name.c output.c read.c)
raddle_sources(tags.c transforms.c write.c)
