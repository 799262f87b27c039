raddle_sources(operand.c)
