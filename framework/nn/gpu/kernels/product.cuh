// Matrix products on tensor cores. Each warp takes a patch of 16×8 tiles at a time, and every sum has a fixed
// order. All threads of the block call these together.

struct Patch {
  int down, across;
};

// choose finds the patch for which the busiest warp issues the fewest instructions. Where the patches do not
// divide the tiles across, the last overlaps the one before.
constexpr Patch choose(int down, int across, bool tall) {
  Patch best{1, 1};
  int least = 1 << 30;
  for (int d = 1; d <= (tall ? 2 : 1); d++) {
    for (int a = 1; a <= 5 && a <= across; a++) {
      const int cost = ceiling(down / d * ceiling(across, a), WARPS) * (d * a + 2 * d + a + 1);
      if (cost <= least) best = {d, a}, least = cost;
    }
  }
  return best;
}

// Along is a factor whose terms lie side by side, in lines that are Stride apart. The order of a sum's terms is
// free, so a lane takes two neighbours. The lines of Weights are in the order of storedRow.
template <int Stride, bool Aligned, bool Weights = false>
struct Along {
  float* corner;
  __forceinline__ float2 operator()(int line, int term) const {
    float* at = corner + (line + (Weights ? storedRow(quad()) : quad())) * Stride + term + 2 * inQuad();
    return Aligned ? as<float2>(at) : float2{at[0], at[1]};
  }
};

// Across is a factor whose lines lie side by side. A lane's two terms are 4 apart, so it goes with another Across.
template <int Stride>
struct Across {
  float* corner;
  __forceinline__ float2 operator()(int line, int term) const {
    float* at = corner + (term + inQuad()) * Stride + line + quad();
    return {at[0], at[4 * Stride]};
  }
};

// Transposed is weights whose units are the terms. A lane takes two neighbours, so it goes with an Along.
template <int Stride>
struct Transposed {
  float* corner;
  __forceinline__ float2 operator()(int line, int term) const {
    float* at = corner + term * Stride + line + quad();
    return {at[storedRow(2 * inQuad()) * Stride], at[storedRow(2 * inQuad() + 1) * Stride]};
  }
};

// accumulate adds a product of some terms to a patch. Any tile beyond Wide has ones for its right factor.
template <int Terms, int Wide, int Down, int Tiles, class Left, class Right>
__forceinline__ void accumulate(float (&sums)[Down][Tiles][4], Left left, Right right) {
  constexpr int unrolled = Terms <= 96 ? Terms / 8 : 4;
#pragma unroll unrolled
  for (int term = 0; term < Terms; term += 8) {
    float2 halves[2 * Down], columns[Tiles];
#pragma unroll
    for (int i = 0; i < 2 * Down; i++) halves[i] = left(8 * i, term);
#pragma unroll
    for (int j = 0; j < Tiles; j++) columns[j] = j < Wide ? right(8 * j, term) : float2{1, 1};
#pragma unroll
    for (int i = 0; i < Down; i++) {
#pragma unroll
      for (int j = 0; j < Tiles; j++) mma(sums[i][j], halves[2 * i], halves[2 * i + 1], columns[j]);
    }
  }
}

// eachPair visits the pairs of sums that this lane holds in a patch: one in each half of each tile.
template <int Down, int Tiles, class Visit>
__forceinline__ void eachPair(float (&sums)[Down][Tiles][4], Visit visit) {
#pragma unroll
  for (int half = 0; half < 2 * Down; half++) {
#pragma unroll
    for (int tile = 0; tile < Tiles; tile++) visit(sums[half / 2][tile][half % 2 * 2], sums[half / 2][tile][half % 2 * 2 + 1], half, tile);
  }
}

// These place a pair in its patch.
__forceinline__ int rowOf(int half) { return 8 * half + quad(); }
__forceinline__ int columnOf(int tile) { return 8 * tile + 2 * inQuad(); }

// fill computes Width columns at each of a signal's steps. Sum makes a patch, and finish turns a pair of its sums
// and what the signal held there into what it is to hold.
template <int Steps, int Width, class Out, class Sum, class Finish>
__forceinline__ void fill(Out out, Sum sum, Finish finish) {
  constexpr Patch patch = choose(Steps * ROWS / 16, Width / 8, ROWS >= 32);
  constexpr int height = 16 * patch.down, width = 8 * patch.across, across = ceiling(Width, width);
#pragma unroll 1
  for (unsigned task = warp(); task < Steps * ROWS / height * across; task += WARPS) {
    const unsigned line = task / across * height;
    const int top = line % ROWS, step = line / ROWS, own = task % across * width, left = min(own, Width - width);
    const auto mine = [&](int tile) { return Width % width == 0 || left + 8 * tile >= own; };
    float sums[patch.down][patch.across][4] = {};
    sum(sums, top, step, left);
    // Every load comes before the first store, since the compiler cannot tell that they do not overlap.
    eachPair(sums, [&](float& x, float& y, int half, int tile) {
      if (!mine(tile)) return;
      const int row = top + rowOf(half), column = left + columnOf(tile);
      const float2 value = finish(float2{x, y}, as<float2>(out.at(row, step, column)), row, step, column);
      x = value.x, y = value.y;
    });
    eachPair(sums, [&](float& x, float& y, int half, int tile) {
      if (mine(tile)) as<float2>(out.at(top + rowOf(half), step, left + columnOf(tile))) = {x, y};
    });
  }
  __syncthreads();
}

// sumOverSamples adds to a matrix's gradient the product of its deltas and inputs, over all rows and steps.
// One more tile, of ones, gives the biases' gradient.
template <class M, int Steps, class In, class Delta>
__forceinline__ void sumOverSamples(const Pass& pass, In in, Delta delta) {
  constexpr int down = ceiling(M::units, 16), tiles = down * M::depth / 8;
  // A long sum with few tiles is shared between warps.
  constexpr int shares = Steps > 1 && tiles <= WARPS / 2 ? WARPS / tiles : 1;
  constexpr Patch patch = shares > 1 ? Patch{1, 1} : choose(down, M::depth / 8, down % 2 == 0);
  constexpr int height = 16 * patch.down, width = 8 * patch.across, across = ceiling(M::depth, width), patches = down / patch.down * across;
  constexpr int run = ROWS < 32 ? ROWS : 32;

  const auto work = [&](unsigned index, unsigned share, auto gather) {
    const int top = index / across * height, own = index % across * width, left = min(own, M::depth - width);
    // A tile's lower half may lie beyond the units, where it reads other values and is thrown away.
    const auto mine = [&](int half, int tile) {
      if (share != 0 || (M::units % 16 != 0 && top + 8 * half >= M::units)) return false;
      return tile == patch.across ? own == 0 && inQuad() == 0 : M::depth % width == 0 || left + 8 * tile >= own;
    };
    const auto bias = [&](int half) -> float& { return *M::bias(pass.gradient, top + rowOf(half)); };
    const auto pair = [&](int half, int tile) -> float2& { return as<float2>(M::at(pass.gradient, top + rowOf(half), left + columnOf(tile))); };
    // The gradient so far is fetched early, and added last, so that a sum is the same in any number of blocks.
    float sums[patch.down][patch.across + 1][4] = {};
    float2 before[2 * patch.down][patch.across + 1] = {};
    eachPair(sums, [&](float, float, int half, int tile) {
      if (!pass.first && mine(half, tile)) before[half][tile] = tile == patch.across ? float2{bias(half)} : pair(half, tile);
    });
#pragma unroll 2
    for (unsigned line = share * run; line < Steps * ROWS; line += shares * run) {
      const int row = line % ROWS, step = line / ROWS;
      accumulate<run, patch.across>(sums, Across<Delta::stride>{delta.at(row, step, top)}, Across<In::stride>{in.at(row, step, left)});
    }
    gather(sums);
    eachPair(sums, [&](float x, float y, int half, int tile) {
      const float2 total{before[half][tile].x + x, before[half][tile].y + y};
      if (mine(half, tile) && tile == patch.across) bias(half) = total.x;
      if (mine(half, tile) && tile != patch.across) pair(half, tile) = total;
    });
  };

  if constexpr (shares == 1) {
#pragma unroll 1
    for (unsigned index = warp(); index < patches; index += WARPS) work(index, 0, [](auto&) {});
  } else {
    // Warps that are left over repeat a share, which nobody reads, so that all reach the barrier.
    work(warp() % patches, warp() / patches, [](float(&sums)[1][2][4]) {
      float4* scratch = reinterpret_cast<float4*>(sharedMemory() + SCRATCH) + thread();
#pragma unroll
      for (int j = 0; j < 2; j++) scratch[j * THREADS] = {sums[0][j][0], sums[0][j][1], sums[0][j][2], sums[0][j][3]};
      __syncthreads();
      if (warp() >= patches) return;
#pragma unroll
      for (int other = 2; other < 2 * shares; other++) {
        const float4 part = scratch[other % 2 * THREADS + other / 2 * patches * 32];
        float(&sum)[4] = sums[0][other % 2];
        sum[0] += part.x, sum[1] += part.y, sum[2] += part.z, sum[3] += part.w;
      }
    });
  }
  __syncthreads();
}
