// The optimiser. A task's vectors are its weights, their means and squares, and one or more gradients.

constexpr int QUADS = WEIGHTS / 4;

__forceinline__ float4 tf32(float4 v) { return {tf32(v.x), tf32(v.y), tf32(v.z), tf32(v.w)}; }

// stage makes the block's own copy of the weights.
__forceinline__ void stage(float* own, const float4* weights) {
#pragma unroll 8
  for (int i = thread(); i < QUADS; i += THREADS) as<float4>(own + 4 * i) = tf32(weights[i]);
  __syncthreads();
}

// adam takes step number `step` as simd.Adam does, on the sum of some gradients. The team's blocks each move
// a share of the weights. A weight that is not learned has an infinite square, and so stays where it is.
__forceinline__ void adam(const Team& team, float4* vectors, float* own, unsigned gradients, float scale, float rate, float step) {
  rate *= sqrtf(-expm1f(step * LOG_BETA2)) / -expm1f(step * LOG_BETA1);
  const auto move = [&](float& weight, float& mean, float& square, float gradient) {
    gradient *= scale;
    mean = fmaf(GAIN1, gradient - mean, mean);
    square = fmaf(GAIN2 * gradient, gradient, (1 - GAIN2) * square);
    weight = fmaf(-rate, mean / (sqrtf(square) + EPSILON), weight);
  };
  // The loads of a group are in flight together.
  constexpr int group = 4;
  const int apart = team.size * THREADS;
#pragma unroll 1
  for (int first = team.rank * THREADS + thread(); first < QUADS; first += group * apart) {
    float4 values[group][4];
#pragma unroll
    for (int k = 0; k < group; k++) {
#pragma unroll
      for (int vector = 0; vector < 4; vector++) values[k][vector] = vectors[vector * QUADS + min(first + k * apart, QUADS - 1)];
    }
#pragma unroll 4
    for (unsigned vector = 4; vector < 3 + gradients; vector++) {
#pragma unroll
      for (int k = 0; k < group; k++) {
        const float4 part = vectors[vector * QUADS + min(first + k * apart, QUADS - 1)];
        float4& sum = values[k][3];
        sum = {sum.x + part.x, sum.y + part.y, sum.z + part.z, sum.w + part.w};
      }
    }
#pragma unroll
    for (int k = 0; k < group; k++) {
      const int i = first + k * apart;
      if (i >= QUADS) break;
      auto& [weight, mean, square, gradient] = values[k];
      move(weight.x, mean.x, square.x, gradient.x);
      move(weight.y, mean.y, square.y, gradient.y);
      move(weight.z, mean.z, square.z, gradient.z);
      move(weight.w, mean.w, square.w, gradient.w);
      vectors[i] = weight, vectors[QUADS + i] = mean, vectors[2 * QUADS + i] = square;
      if (team.size == 1) as<float4>(own + 4 * i) = tf32(weight);
    }
  }
}
