raddle_test(faiss_round_trips round_trips.c)
raddle_test(faiss_damage damage.c)
