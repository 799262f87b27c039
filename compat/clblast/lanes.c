#include "lanes.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_IDLE_LANES = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static clblast_lane *lanes; /* the latest used first */

static raddle_device *device_shared_with(const clblast_lane *lane) {
    for (const clblast_lane *other = lanes; other; other = other->next)
        if (other->context == lane->context && other->id == lane->id) return other->device;
    return NULL;
}

static void destroy(clblast_lane *lane, bool with_device) {
    raddle_queue_free(lane->queue);
    if (lane->in_order) (void)opencl()->clReleaseCommandQueue(lane->in_order);
    if (with_device) raddle_device_close(lane->device);
    free(lane);
}

void clblast_trim_lanes(int kept) {
    for (;;) {
        pthread_mutex_lock(&lock);
        clblast_lane **link = &lanes;
        for (int idle = 0; *link && ((*link)->is_busy || idle++ < kept);) link = &(*link)->next;
        clblast_lane *spare = *link;
        if (spare) *link = spare->next;
        const bool is_last = spare && !device_shared_with(spare);
        pthread_mutex_unlock(&lock);
        if (!spare) return;
        destroy(spare, is_last); /* waits, so it is done without the lock */
    }
}

/* An out-of-order queue is not retained, so its address may come back as another queue's. Any lane of the same device
 * and context that has a queue of its own serves that just as well. */
static clblast_lane *unlink_idle(const clblast_lane *wanted, bool is_ordered) {
    for (clblast_lane **link = &lanes, *lane; (lane = *link); link = &lane->next) {
        const bool suits = is_ordered ? !lane->in_order && lane->callers == wanted->callers
                                      : lane->in_order && lane->context == wanted->context && lane->id == wanted->id;
        if (lane->is_busy || !suits) continue;
        *link = lane->next;
        return lane;
    }
    return NULL;
}

static clblast_status open_lane(clblast_lane *lane, bool is_ordered) {
    int result = 0;
    if (!lane->device)
        CLBLAST_TRY(clblast_status_of(raddle_device_adopt_opencl(lane->context, lane->id, NULL, &lane->device)));
    if (!is_ordered) lane->in_order = opencl()->clCreateCommandQueue(lane->context, lane->id, 0, &result);
    CLBLAST_TRY(result);
    return clblast_status_of(
        raddle_queue_adopt(lane->device, is_ordered ? lane->callers : lane->in_order, &lane->queue));
}

static clblast_status take(const clblast_lane *wanted, bool is_ordered, clblast_lane **out) {
    clblast_lane *lane = unlink_idle(wanted, is_ordered);
    if (!lane) {
        lane = malloc(sizeof *lane);
        if (!lane) return CLBLAST_NO_HOST_MEMORY;
        *lane = *wanted;
        lane->device = device_shared_with(lane);
        const clblast_status status = open_lane(lane, is_ordered);
        if (status != CLBLAST_SUCCESS) {
            destroy(lane, !device_shared_with(lane));
            return status;
        }
    }
    lane->callers = wanted->callers;
    lane->is_busy = true;
    lane->next = lanes;
    *out = lanes = lane;
    return CLBLAST_SUCCESS;
}

/* Queues a marker on `to` that waits for all that is on `from`. */
static clblast_status follow(cl_command_queue to, cl_command_queue from, cl_event *event) {
    const opencl_functions *cl = opencl();
    cl_event reached;
    CLBLAST_TRY(cl->clEnqueueMarkerWithWaitList(from, 0, NULL, &reached));
    int result = cl->clFlush(from);
    if (!result) result = cl->clEnqueueMarkerWithWaitList(to, 1, &reached, event);
    (void)cl->clReleaseEvent(reached);
    return result;
}

clblast_status clblast_enter(const cl_command_queue *queue, clblast_lane **out) {
    const opencl_functions *cl = opencl();
    if (!cl || !queue || !*queue) return CLBLAST_INVALID_QUEUE;
    clblast_lane wanted = {.callers = *queue};
    uint64_t properties;
    CLBLAST_TRY(cl->clGetCommandQueueInfo(*queue, CL_QUEUE_CONTEXT, sizeof wanted.context, &wanted.context, NULL));
    CLBLAST_TRY(cl->clGetCommandQueueInfo(*queue, CL_QUEUE_DEVICE, sizeof wanted.id, &wanted.id, NULL));
    CLBLAST_TRY(cl->clGetCommandQueueInfo(*queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    pthread_mutex_lock(&lock);
    clblast_status status = take(&wanted, !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), out);
    pthread_mutex_unlock(&lock);
    if (status != CLBLAST_SUCCESS || !(*out)->in_order) return status;
    status = follow((*out)->in_order, *queue, NULL);
    return status == CLBLAST_SUCCESS ? status : clblast_leave(*out, status, NULL);
}

static clblast_status mark_end(const clblast_lane *lane, cl_event *event) {
    if (lane->in_order) return follow(lane->callers, lane->in_order, event);
    return event ? opencl()->clEnqueueMarkerWithWaitList(lane->callers, 0, NULL, event) : 0;
}

clblast_status clblast_leave(clblast_lane *lane, clblast_status status, cl_event *event) {
    if (status == CLBLAST_SUCCESS) status = mark_end(lane, event);
    pthread_mutex_lock(&lock);
    lane->is_busy = false;
    pthread_mutex_unlock(&lock);
    clblast_trim_lanes(MOST_IDLE_LANES);
    return status;
}
