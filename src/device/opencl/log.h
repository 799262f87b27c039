/* NVIDIA's OpenCL compiler passes over #line, and counts from the start of the dialect. */
#ifndef RD_DEVICE_OPENCL_LOG_H
#define RD_DEVICE_OPENCL_LOG_H

/* Rewrites the places in this thread's message, which is the log of compiling `text`, as its directives name them. */
void rd_opencl_place_errors(const char *text);

#endif
