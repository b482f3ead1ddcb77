// LSTM and GRU layers. The cells are those of simd.Step, with the formulas that the CPU runs.

__forceinline__ float sigmoid(float x) { return 1 / (1 + expf(-x)); }
__forceinline__ float squash(float x) { return 2 * sigmoid(2 * x) - 1; }

// A cell's forward activates the gates, sets what it carries to the next step, and returns the state. Its
// backward replaces the gates with their deltas, and turns the gradients of state and carry into the step before's.

struct LSTM {
  static __forceinline__ float forward(float (&gates)[4], float before, float& carry) {
    gates[0] = sigmoid(gates[0]), gates[1] = sigmoid(gates[1]), gates[2] = sigmoid(gates[2]), gates[3] = squash(gates[3]);
    lstmCell(carry, before, gates[0], gates[1], gates[3]);
    return gates[2] * squash(carry);
  }
  static __forceinline__ void backward(float (&gates)[4], float before, float carry, float& stateGrad, float& carryGrad) {
    float squashed = squash(carry);
    lstmGrad(stateGrad, carryGrad, before, squashed, gates[0], gates[1], gates[2], gates[3]);
    stateGrad = 0;
  }
};

// A GRU carries its state, before that is rounded.
struct GRU {
  static __forceinline__ float forward(float (&gates)[4], float before, float& carry) {
    gates[0] = sigmoid(gates[0]), gates[1] = sigmoid(gates[1]);
    gruCandidate(gates[2], gates[0], gates[3]);
    gates[2] = squash(gates[2]);
    gruState(carry, before, gates[1], gates[2]);
    return carry;
  }
  static __forceinline__ void backward(float (&gates)[4], float before, float, float& stateGrad, float&) {
    gruGrad(stateGrad, before, gates[0], gates[1], gates[2], gates[3]);
  }
};

// Recurrent keeps the four gates of each step. States and carries have one more step: the first, which stays
// zero. Going back, their last steps hold their gradients.
template <class Cell, class FromState, int Steps, class Gates, class States>
struct Recurrent {
  static constexpr int units = States::pitch;
  Gates gates;
  States states, carries;

  // eachUnit gives each thread the gates of a unit of a sample, and stores them again.
  template <class Visit>
  __forceinline__ void eachUnit(int step, Visit visit) const {
#pragma unroll 2
    for (unsigned i = thread(); i < ROWS * units; i += THREADS) {
      const int row = i / units, unit = i % units;
      float* at = gates.at(row, step, unit);
      float values[4] = {at[0], at[units], at[2 * units], at[3 * units]};
      visit(values, row, unit);
      at[0] = values[0], at[units] = values[1], at[2 * units] = values[2], at[3 * units] = values[3];
    }
    __syncthreads();
  }

  // forward starts from the gates' sums over the input.
  __forceinline__ void forward(const Pass& pass) const {
#pragma unroll 1
    for (int step = 0; step < Steps; step++) {
      if (step > 0) affine<FromState, 1>(pass, states.from(step), gates.from(step), Added{});
      eachUnit(step, [&](float(&values)[4], int row, int unit) {
        float carry;
        *states.at(row, step + 1, unit) = tf32(Cell::forward(values, *carries.at(row, step, unit), carry));
        *carries.at(row, step + 1, unit) = carry;
      });
    }
  }

  // backward leaves the deltas in the gates.
  __forceinline__ void backward(const Pass& pass) const {
#pragma unroll 1
    for (int step = Steps - 1; step >= 0; step--) {
      eachUnit(step, [&](float(&values)[4], int row, int unit) {
        float stateGrad = *states.at(row, Steps, unit), carryGrad = step == Steps - 1 ? 0 : *carries.at(row, Steps, unit);
        Cell::backward(values, *carries.at(row, step, unit), *carries.at(row, step + 1, unit), stateGrad, carryGrad);
        *states.at(row, Steps, unit) = stateGrad, *carries.at(row, Steps, unit) = carryGrad;
        values[0] = tf32(values[0]), values[1] = tf32(values[1]), values[2] = tf32(values[2]), values[3] = tf32(values[3]);
      });
      if (step > 0) propagate<FromState, 1, 1>(pass, states.from(Steps), gates.from(step), Added{});
    }
    sumOverSamples<FromState, Steps>(pass, states, gates);
  }
};
