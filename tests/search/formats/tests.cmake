raddle_test(binary_files binary.c)
raddle_test(text_files text.c)
raddle_test(writing_files writing.c)
raddle_optional_test(RADDLE_HAS_HDF5 hdf5_files hdf5.c)
