/* Runs a kernel of one's own with its tuned values: own_kernel row_norms.cl */
#include <stdio.h>
#include <stdlib.h>

#include <raddle/raddle.h>

static void check(raddle_status status) {
    if (status == RADDLE_OK) return;
    (void)fprintf(stderr, "%s\n", raddle_last_error());
    exit(1);
}

int main(int count, char **words) {
    const int64_t rows = 2, dim = 3;
    const float x[] = {1, 2, 2, 0, 3, 4};
    float norms[2];

    raddle_device *device;
    raddle_queue *queue;
    raddle_kernel *kernel;
    raddle_buffer *input, *output;
    check(raddle_device_open(NULL, NULL, &device));
    check(raddle_queue_create(device, &queue));
    const raddle_kernel_options options = {.size = sizeof options, .size_class = "narrow"};
    check(raddle_kernel_create(device, count > 1 ? words[1] : "row_norms.cl", "row_norms", &options, &kernel));
    check(raddle_buffer_create(device, sizeof x, &input));
    check(raddle_buffer_create(device, sizeof norms, &output));

    int64_t group, team;
    check(raddle_kernel_parameter(kernel, "GROUP", &group));
    check(raddle_kernel_parameter(kernel, "TEAM", &team));
    const int64_t groups = (rows * team + group - 1) / group;
    const raddle_argument arguments[] = {raddle_value_argument(&rows, sizeof rows),
                                         raddle_value_argument(&dim, sizeof dim), raddle_buffer_argument(input),
                                         raddle_buffer_argument(output)};
    check(raddle_buffer_write(queue, input, 0, x, sizeof x));
    check(raddle_kernel_launch(queue, kernel, groups, arguments, 4));
    check(raddle_buffer_read(queue, norms, output, 0, sizeof norms));
    printf("GROUP=%d TEAM=%d: %g %g\n", (int)group, (int)team, norms[0], norms[1]);

    raddle_buffer_free(input);
    raddle_buffer_free(output);
    raddle_kernel_free(kernel);
    raddle_queue_free(queue);
    raddle_device_close(device);
    return 0;
}
