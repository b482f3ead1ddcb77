// What the threads of a block share. The generated source defines THREADS, ROWS and the offsets first.

constexpr int WARPS = THREADS / 32;

constexpr int ceiling(int a, int b) { return (a + b - 1) / b; }

__forceinline__ int thread() { return threadIdx.x % THREADS; }
__forceinline__ int warp() { return thread() / 32; }
// These are mma's g and t.
__forceinline__ int quad() { return thread() % 32 / 4; }
__forceinline__ int inQuad() { return thread() % 4; }

template <class T>
__forceinline__ T& as(float* at) { return *reinterpret_cast<T*>(at); }

// Signal has a row for each of the ROWS samples in hand. Stride is 8 more than a multiple of 16, so that
// neither a row nor a column of a tile meets one bank of shared memory twice.
template <int Stride, int Pitch>
struct Signal {
  static constexpr int stride = Stride, pitch = Pitch;
  float* data;
  __forceinline__ float* at(int row, int step, int column) const { return data + row * Stride + step * Pitch + column; }
  __forceinline__ Signal from(int step) const { return {at(0, step, 0)}; }
};

// storedRow is where a matrix keeps a unit's weights. Of each 8 rows, 4 swaps with 5 and 6 with 7. Going back, a warp
// reads units 0, 2, 4 and 6 together, and without the swaps 0 and 4 would share banks, as would 2 and 6.
__forceinline__ int storedRow(int unit) { return unit ^ (unit >> 2 & 1); }

// Matrix is a layer's place in a vector of weights or gradients: a row of Depth for each unit, then the biases.
// Depth and Units are multiples of 8.
template <int Offset, int Units, int Depth, int Stride>
struct Matrix {
  static constexpr int units = Units, depth = Depth, stride = Stride;
  static __forceinline__ float* at(float* vector, int unit, int input) { return vector + Offset + storedRow(unit) * Stride + input; }
  static __forceinline__ float* bias(float* vector, int unit) { return at(vector, Units, unit); }
};

// View is a sample in hand. Its window starts at a row of the table, or at -1 if there is no sample.
struct alignas(16) View {
  int start;
  float shift, scale;
  // key decides which of its units are dropped.
  unsigned key;
};

__forceinline__ View* views() { return reinterpret_cast<View*>(sharedMemory() + VIEWS); }

// Pass is one trip of ROWS samples through the net.
struct Pass {
  // weights is the block's own copy, rounded to tf32.
  float *workspace, *weights, *gradient;
  // first says that the gradient is to be replaced, and not added to.
  bool training, first;
};

// mix is Wellons's lowbias32 hash.
__forceinline__ unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352d;
  x = (x ^ x >> 15) * 0x846ca68b;
  return x ^ x >> 16;
}

constexpr unsigned GOLDEN = 0x9e3779b9;
