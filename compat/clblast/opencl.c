#include "opencl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

static opencl_functions functions;
static bool is_loaded;

#define LOAD(name) (*(void **)&functions.name = dlsym(library, #name))

static void load(void) {
    void *library = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
    is_loaded = library && LOAD(clCreateContext) && LOAD(clReleaseContext) && LOAD(clCreateCommandQueue) &&
                LOAD(clReleaseCommandQueue) && LOAD(clGetCommandQueueInfo) && LOAD(clFlush) && LOAD(clCreateBuffer) &&
                LOAD(clReleaseMemObject) && LOAD(clGetMemObjectInfo) && LOAD(clEnqueueMarkerWithWaitList) &&
                LOAD(clReleaseEvent);
}

const opencl_functions *opencl(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load);
    return is_loaded ? &functions : NULL;
}
