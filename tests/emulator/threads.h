// The CUDA language on a CPU. Each thread of a block is a fibre, and blocks run one after another.
#pragma once
#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <tuple>

struct dim3 {
    unsigned x, y, z;
    unsigned volume() const { return x * y * z; }
    dim3 place_of(unsigned index) const { return {index % x, index / x % y, index / (x * y)}; }
};
inline dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

constexpr unsigned MAX_THREADS = 1024, WARP = 32, STACK_BYTES = 64 * 1024;
enum class State { READY, AT_BARRIER, AT_SHUFFLE, DONE };

struct Fibre {
    jmp_buf resume;
    bool started;
    State state;
    dim3 index;
    unsigned offered, shuffled;
    alignas(16) char stack[STACK_BYTES];
};

inline Fibre fibres[MAX_THREADS];
inline unsigned running;
inline jmp_buf scheduler;
inline const std::function<void()>* kernel_body;

// _setjmp, unlike swapcontext, makes no system call, and there are millions of switches.
__attribute__((noinline)) inline void pause(State state) {
    fibres[running].state = state;
    if (!_setjmp(fibres[running].resume)) _longjmp(scheduler, 1);
}

inline void fibre_main() {
    for (;;) {
        (*kernel_body)();
        pause(State::DONE);
    }
}

__attribute__((noinline)) inline void resume(Fibre& fibre) {
    if (_setjmp(scheduler)) return;
    if (fibre.started) _longjmp(fibre.resume, 1);
    static ucontext_t start;
    getcontext(&start);
    start.uc_stack = {fibre.stack, 0, STACK_BYTES};
    makecontext(&start, fibre_main, 0);
    fibre.started = true;
    setcontext(&start);
}

// For when a launch has failed part of the way through a kernel.
inline void forget_fibres() {
    for (Fibre& fibre : fibres) fibre.started = false;
}

// Frees `count` threads if every one of them is in `state`.
inline bool release(Fibre* first, unsigned count, State state) {
    if (!std::all_of(first, first + count, [=](const Fibre& fibre) { return fibre.state == state; })) return false;
    for (Fibre* fibre = first; fibre < first + count; ++fibre) {
        fibre->state = State::READY;
        fibre->shuffled = fibre->offered;
    }
    return true;
}

// False if some threads wait for others that never come.
inline bool run_block(unsigned count, bool backwards) {
    for (bool moving = true; moving;) {
        for (unsigned i = 0; i < count; ++i) {
            running = backwards ? count - 1 - i : i;
            threadIdx = fibres[running].index;
            if (fibres[running].state == State::READY) resume(fibres[running]);
        }
        if (release(fibres, count, State::DONE)) return true;
        moving = release(fibres, count, State::AT_BARRIER);
        for (unsigned first = 0; first + WARP <= count; first += WARP) moving |= release(fibres + first, WARP, State::AT_SHUFFLE);
    }
    return false;
}

// Blocks run out of order, and every other one runs its threads backwards, so code that relies on an order fails.
inline bool run_grid(dim3 grid, dim3 block, const std::function<void()>& body) {
    gridDim = grid, blockDim = block, kernel_body = &body;
    for (unsigned i = 0; i < block.volume(); ++i) fibres[i].index = block.place_of(i), fibres[i].state = State::READY;
    for (unsigned parity : {1, 0}) {
        for (unsigned i = parity; i < grid.volume(); i += 2) {
            blockIdx = grid.place_of(i);
            if (!run_block(block.volume(), parity)) return false;
        }
    }
    return true;
}

// Binds a kernel to a launch's packed arguments. Gives nothing if their size is not that of its parameters.
using Binder = std::function<std::function<void()>(const char*, size_t)>;

template <typename... Parameters>
Binder binder(void (*kernel)(Parameters...)) {
    return [kernel](const char* packed, size_t size) -> std::function<void()> {
        size_t end = 0;
        auto take = [&](auto& value) {
            end = (end + sizeof value - 1) / sizeof value * sizeof value + sizeof value;
            if (end <= size) std::memcpy(&value, packed + end - sizeof value, sizeof value);
        };
        std::tuple<Parameters...> arguments;
        std::apply([&](auto&... values) { (take(values), ...); }, arguments);
        if (end != size) return nullptr;
        return [=] { std::apply(kernel, arguments); };
    };
}

inline std::map<std::string, Binder> kernels;

}  // namespace emulator

#define __global__
#define __device__
#define __shared__ static
using std::abs, std::max, std::min;

inline void __syncthreads() { emulator::pause(emulator::State::AT_BARRIER); }

inline unsigned __shfl_down_sync(unsigned /* the whole warp */, unsigned value, unsigned distance) {
    using namespace emulator;
    fibres[running].offered = value;
    emulator::pause(State::AT_SHUFFLE);
    return running % WARP + distance < WARP ? fibres[running + distance].shuffled : value;
}

inline int __float2int_rn(float value) { return std::lrintf(value); }

template <typename Number>
Number atomicAdd(Number* target, Number value) {
    return (*target += value) - value;
}

inline int atomicCAS(int* target, int expected, int value) {
    const int found = *target;
    if (found == expected) *target = value;
    return found;
}
