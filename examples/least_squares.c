/* Fits a line to four points with the BLAS, by Gauss-Seidel steps on the normal equations A'A x = A'y.
 *
 *     cc least_squares.c $(pkg-config --cflags --libs raddle) -o least_squares */
#include <stdio.h>

#include <raddle/raddle.h>

enum { POINTS = 4, TERMS = 2, STEPS = 40 };

static const raddle_scalar zero = {0, 0}, one = {1, 0}, minus_one = {-1, 0};
static const float terms[POINTS][TERMS] = {{1, 0}, {1, 1}, {1, 2}, {1, 3}};
static const float heights[POINTS] = {1.5F, 2.5F, 4.5F, 7.5F};

static raddle_status fit(raddle_queue *queue, const raddle_matrix *x) {
    float products[TERMS][TERMS], remainder[TERMS];
    const raddle_matrix a = raddle_host_matrix(terms, RADDLE_F32, POINTS, TERMS), turned = raddle_transposed(a);
    const raddle_matrix y = raddle_host_matrix(heights, RADDLE_F32, POINTS, 1);
    const raddle_matrix step = raddle_host_matrix(remainder, RADDLE_F32, TERMS, 1);

    /* Two views of one stored triangle. */
    raddle_matrix triangle = raddle_host_matrix(products, RADDLE_F32, TERMS, TERMS), symmetric = triangle;
    triangle.flags = RADDLE_LOWER;
    symmetric.flags = RADDLE_LOWER | RADDLE_SYMMETRIC;

    raddle_status failed = raddle_blas_multiply(queue, one, &turned, &a, zero, &symmetric, NULL); /* SYRK */
    for (int i = 0; i < STEPS && !failed; i++) {
        failed = raddle_blas_multiply(queue, one, &turned, &y, zero, &step, NULL);                     /* GEMV */
        if (!failed) failed = raddle_blas_multiply(queue, minus_one, &symmetric, x, one, &step, NULL); /* SYMV */
        if (!failed) failed = raddle_blas_solve(queue, one, &triangle, &step, NULL);                   /* TRSV */
        if (!failed) failed = raddle_blas_add(queue, one, &step, one, x, NULL);                        /* AXPY */
    }
    return failed;
}

int main(void) {
    float line[TERMS] = {0, 0};
    const raddle_matrix x = raddle_host_matrix(line, RADDLE_F32, TERMS, 1);

    raddle_device *device = NULL;
    raddle_queue *queue = NULL;
    raddle_status status = raddle_device_open(NULL, NULL, &device);
    if (status == RADDLE_OK) status = raddle_queue_create(device, &queue);
    if (status == RADDLE_OK) status = fit(queue, &x);

    if (status != RADDLE_OK) (void)fprintf(stderr, "least_squares: %s\n", raddle_last_error());
    else printf("y = %.2f + %.2f t\n", line[0], line[1]);

    raddle_queue_free(queue);
    raddle_device_close(device);
    return status != RADDLE_OK;
}
