/* transfers BYTES: copies of up to that size, with each kind of host memory. */
#include <string.h>

#include "clock.h"
#include "device.h"

static void copies(size_t bytes, char *plain, char *kept, char *pinned)
{
    const size_t count = bytes / sizeof(double);
    void *other;
    TIME("up", bytes, 7, UPLOAD(a, plain, count); CHECK(cudaDeviceSynchronize()));
    TIME("down", bytes, 7, DOWNLOAD(plain, a, count));
    TIME("up_pinned", bytes, 7, UPLOAD(a, pinned, count));
    TIME("down_pinned", bytes, 7, DOWNLOAD(pinned, a, count));
    TIME("memcpy", bytes, 7, memcpy(plain, pinned, bytes));
    TIME("down_by_fresh", bytes, 3,
        other = malloc(bytes); DOWNLOAD(other, a, count); memcpy(plain, other, bytes); free(other));
    TIME("down_by_kept", bytes, 7, DOWNLOAD(kept, a, count); memcpy(plain, kept, bytes));
    TIME("allocate", bytes, 3, CHECK(cudaMalloc(&other, bytes)); CHECK(cudaFree(other)));
    TIME("allocate_pinned", bytes, 3, CHECK(cudaMallocHost(&other, bytes)); CHECK(cudaFreeHost(other)));
    TIME("register", bytes, 3, CHECK(cudaHostRegister(plain, bytes, 0)); CHECK(cudaHostUnregister(plain)));
}

/* Rows of `width` bytes, with gaps as wide. */
static void rows(size_t bytes, size_t width, char *plain)
{
    const size_t pitch = 2 * width, count = bytes / pitch;
    TIME("up_rows_of", width, 3,
        CHECK(cudaMemcpy2D(a, pitch, plain, pitch, width, count, cudaMemcpyHostToDevice));
        CHECK(cudaDeviceSynchronize()));
    TIME("down_rows_of", width, 3,
        CHECK(cudaMemcpy2D(plain, pitch, a, pitch, width, count, cudaMemcpyDeviceToHost)));
}

int main(int argc, char **argv)
{
    const size_t most = argc > 1 ? (size_t)atol(argv[1]) : 1 << 20;
    char *plain = memset(malloc(most), 1, most), *kept = memset(malloc(most), 1, most);
    void *pinned;
    CHECK(cudaMalloc(&a, most));
    CHECK(cudaMallocHost(&pinned, most));
    for (size_t bytes = most; bytes >= 4096; bytes /= 8) copies(bytes, plain, kept, pinned);
    for (size_t width = 8; width <= 4096; width *= 8) rows(most / 8, width, plain);
    return 0;
}
