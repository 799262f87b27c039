raddle_sources(binary.c container.c cursor.c dictionary.c dimacs.c edge_layout.c edge_list.c edge_row.c edge_sample.c
               edge_words.c edge_write.c matrix_market.c metis.c open.c pieces.c print.c save.c shard.c small_ids.c)
