// Prints where a warp's lanes find their weights, going forward and going back through a layer.
// Each weight holds its own index, so the right factor of an mma tells which two a lane has loaded.
#include <cstdio>

constexpr int THREADS = 32, ROWS = 16, SCRATCH = 0, VIEWS = 0;
#include "device.h"
#include "block.cuh"
#include "product.cuh"
#include "layers.cuh"

extern "C" void run(Task*, unsigned, long long) {}

alignas(16) static float weights[4096], values[4096];
static int products;

template <int Stride>
void trace() {
  using M = Matrix<0, 16, Stride - 8, Stride>;
  const Signal<Stride, M::depth> in{values};
  const Signal<24, 16> out{values};
  const Pass pass{nullptr, weights};
  products = 0;
  machine->mma = [](float*, float, float, float, float, float first, float second) { printf("forward %d %g %g\n", products++, first, second); };
  affine<M, 1>(pass, in, out, Exact{});
  machine->mma = [](float*, float, float, float, float, float first, float second) { printf("back %d %g %g\n", products++, first, second); };
  propagate<M, 1, 1>(pass, in, out, Added{});
}

int main() {
  for (int i = 0; i < 4096; i++) weights[i] = i;
  Machine warp{};
  warp.barrier = [](bool) { return false; };
  machine = &warp;
  for (warp.thread = 0; warp.thread < 32; warp.thread++) trace<STRIDE>();
}
