// Runs CUDA kernels on the CPU, for tests. Compile the .cu file as C++ with `-include` this.
//
// Blocks run one after another. Each thread of a block is a fiber that runs until its next
// barrier, so a thread sees none of the writes that later threads make before that barrier: a
// missing barrier gives a wrong result every time. STANDIN_REVERSE=1 runs threads and blocks in
// the opposite order, which exposes the races that the first order hides.
//
// C++ cannot parse <<<...>>>; launch with cuda_on_cpu::launch(kernel, grid, block, arguments...).
#ifndef CUDA_ON_CPU_H
#define CUDA_ON_CPU_H

#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <vector>

#define __global__
#define __device__
#define __host__
#define __shared__ static
#define __syncthreads() cuda_on_cpu::barrier(__LINE__)

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth) {}
};

static dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace cuda_on_cpu {

constexpr int FINISHED = -1;
constexpr size_t STACK_BYTES = 64 * 1024;

struct Fiber {
    ucontext_t context;
    std::unique_ptr<char[]> stack{new char[STACK_BYTES]};
    int stopped_at = 0;  // the line of a barrier, or FINISHED
};

static ucontext_t scheduler;
static Fiber *running;
static std::function<void()> body;

[[noreturn]] inline void reject(const char *problem) {
    std::fprintf(stderr, "cuda_on_cpu: %s\n", problem);
    std::exit(3);
}

inline unsigned volume(dim3 size) { return size.x * size.y * size.z; }

inline dim3 position(unsigned index, dim3 size) {
    static const bool reverse = std::getenv("STANDIN_REVERSE");
    if (reverse) index = volume(size) - 1 - index;
    return dim3(index % size.x, index / size.x % size.y, index / size.x / size.y);
}

inline void barrier(int line) {
    running->stopped_at = line;
    swapcontext(&running->context, &scheduler);
}

inline void run_thread() {
    body();
    running->stopped_at = FINISHED;
}

inline void prepare(Fiber &fiber) {
    getcontext(&fiber.context);
    fiber.context.uc_stack.ss_sp = fiber.stack.get();
    fiber.context.uc_stack.ss_size = STACK_BYTES;
    fiber.context.uc_link = &scheduler;
    makecontext(&fiber.context, run_thread, 0);
}

inline void resume(Fiber &fiber) {
    running = &fiber;
    swapcontext(&scheduler, &fiber.context);
}

inline void run_block(std::vector<Fiber> &fibers) {
    for (Fiber &fiber : fibers) prepare(fiber);
    do {
        for (unsigned i = 0; i < fibers.size(); i++) {
            threadIdx = position(i, blockDim);
            resume(fibers[i]);
            if (fibers[i].stopped_at != fibers[0].stopped_at)
                reject("the threads of a block do not all reach the same barrier");
        }
    } while (fibers[0].stopped_at != FINISHED);
}

template <class Kernel, class... Arguments>
void launch(Kernel kernel, dim3 grid, dim3 block, Arguments... arguments) {
    if (volume(block) == 0 || volume(block) > 1024 || block.z > 64 || volume(grid) == 0 ||
        grid.y > 65535 || grid.z > 65535)
        reject("invalid launch configuration");
    gridDim = grid;
    blockDim = block;
    body = [&] { kernel(arguments...); };
    std::vector<Fiber> fibers(volume(block));
    for (unsigned i = 0; i < volume(grid); i++) {
        blockIdx = position(i, grid);
        run_block(fibers);
    }
}

}  // namespace cuda_on_cpu

#endif
