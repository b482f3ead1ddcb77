// The CUDA C++ that the kernels use, for the CPU. It stands in for ptx.cuh too.
#include <math.h>

#include "machine.h"

static Machine* machine;

#define __global__
#define __launch_bounds__(threads, blocks)
#define __forceinline__ inline
struct Index {
  unsigned x;
};
#define threadIdx (Index{machine->thread})
#define blockIdx (Index{machine->block})

struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};

inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline unsigned min(unsigned a, unsigned b) { return a < b ? a : b; }
inline unsigned max(unsigned a, unsigned b) { return a > b ? a : b; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline unsigned long long __float2ull_rn(float x) { return x >= 0x1p63f ? ~0ull : x > 0 ? llrintf(x) : 0; }
template <class T>
T __ldg(const T* at) { return *at; }

inline void __syncthreads() { machine->barrier(false); }
inline int __syncthreads_or(int any) { return machine->barrier(any); }
inline long long clock64() { return machine->clock(); }
// One thread runs at a time, so every access is atomic and seen at once.
inline void __threadfence() {}
template <class T>
void atomicAdd(T* at, T value) { *at += value; }
inline void atomicExch(unsigned* at, unsigned value) { *at = value; }

inline void mma(float (&sum)[4], float2 top, float2 bottom, float2 right) { machine->mma(sum, top.x, bottom.x, top.y, bottom.y, right.x, right.y); }
inline float tf32(float x) { return x != x ? x : __builtin_bit_cast(float, (__builtin_bit_cast(unsigned, x) + 0x1000) & ~0x1fffu); }
inline float* sharedMemory() { return machine->shared; }
template <class T>
T* global(T* pointer) { return pointer; }
inline unsigned poll(const volatile unsigned* word) {
  machine->pause();
  return *word;
}

struct Task;
extern "C" void run(Task*, unsigned, long long);

extern "C" __attribute__((visibility("default"))) void enter_run(Machine* m, const unsigned long long* arguments) {
  machine = m;
  run(reinterpret_cast<Task*>(arguments[0]), arguments[1], arguments[2]);
}
