raddle_test(faiss_round_trips round_trips.c)
raddle_test(faiss_damage damage.c)
raddle_device_test(faiss_samples samples.c)
target_compile_definitions(test_faiss_samples PRIVATE SAMPLES="${RADDLE_SAMPLES}/vectors/faiss-indexes")
