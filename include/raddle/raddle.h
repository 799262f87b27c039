/* Raddle: self-tuning compute kernels for any CPU or GPU. This header includes the whole public API. */
#ifndef RADDLE_RADDLE_H
#define RADDLE_RADDLE_H

#include <raddle/array.h>
#include <raddle/base.h>
#include <raddle/blas.h>
#include <raddle/build.h>
#include <raddle/cluster.h>
#include <raddle/device.h>
#include <raddle/graph.h>
#include <raddle/graph_task.h>
#include <raddle/kernel.h>
#include <raddle/ordering.h>
#include <raddle/queue.h>
#include <raddle/saved_file.h>
#include <raddle/search.h>
#include <raddle/track.h>
#include <raddle/track_reader.h>
#include <raddle/tune.h>
#include <raddle/vector_file.h>

#endif
