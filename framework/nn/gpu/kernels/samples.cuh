// From a task's examples to windows in hand.

// Example is gpu.example.
struct alignas(16) Example {
  int start;
  float shift, scale;
  float label;
};

// Shuffle is a permutation that takes no memory: a Feistel network on a square that just holds the count.
struct Shuffle {
  unsigned count, side, key;
  __forceinline__ unsigned operator()(unsigned place) const {
    do {
      unsigned left = place / side, right = place % side;
#pragma unroll
      for (unsigned round = 1; round <= 4; round++) {
        const unsigned sum = left + __umulhi(mix((right ^ key) + round * GOLDEN), side);
        left = right, right = sum >= side ? sum - side : sum;
      }
      place = left * side + right;
    } while (place >= count);
    return place;
  }
};

// gather reads the views' windows as framework.Samples.Read does. A row with no sample gets zeros.
template <class Out>
__forceinline__ void gather(const float* table, Out out) {
  constexpr int vector = CHANNELS % 4 == 0 ? 4 : 1, perRow = WINDOW * CHANNELS / vector, total = ROWS * perRow;
  // The loads of a group are in flight together.
  constexpr int loads = ceiling(total, THREADS), group = ceiling(loads, ceiling(loads, 10));
#pragma unroll 1
  for (unsigned first = thread(); first < total; first += group * THREADS) {
    float4 values[group] = {};
#pragma unroll
    for (int k = 0; k < group; k++) {
      const unsigned i = min(first + k * THREADS, total - 1u);
      const int start = views()[i / perRow].start;
      const float* at = table + (long long)start * CHANNELS + i % perRow * vector;
      if (start >= 0) values[k] = vector == 4 ? __ldg(reinterpret_cast<const float4*>(at)) : float4{__ldg(at)};
    }
#pragma unroll
    for (int k = 0; k < group; k++) {
      const unsigned i = min(first + k * THREADS, total - 1u), column = i % perRow * vector;
      const View view = views()[i / perRow];
      const auto read = [&](float value, int lane) {
        return tf32(UNSCALED > 0 && int((column + lane) % CHANNELS) >= CHANNELS - UNSCALED ? value : (value - view.shift) * view.scale);
      };
      values[k] = {read(values[k].x, 0), read(values[k].y, 1), read(values[k].z, 2), read(values[k].w, 3)};
    }
#pragma unroll
    for (int k = 0; k < group; k++) {
      const unsigned i = first + k * THREADS;
      if (i < total && vector == 4) as<float4>(out.at(i / perRow, 0, i % perRow * 4)) = values[k];
      if (i < total && vector == 1) *out.at(i / perRow, 0, i % perRow) = values[k].x;
    }
  }
  __syncthreads();
}
