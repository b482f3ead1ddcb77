// Dense and convolutional layers. Going back, a layer's deltas replace its outputs.

__forceinline__ float2 tf32(float2 v) { return {tf32(v.x), tf32(v.y)}; }

// An activation's forward takes a pair of sums. Its backward takes their outputs' gradients, and those outputs.

// Exact is for sums that no product reads.
struct Exact {
  __forceinline__ float2 forward(const Pass&, float2 sums, float2, int, int) const { return sums; }
};

// Added adds to what is there.
struct Added {
  __forceinline__ float2 backward(float2 sums, float2 old) const { return {old.x + sums.x, old.y + sums.y}; }
  __forceinline__ float2 forward(const Pass&, float2 sums, float2 old, int, int) const { return backward(sums, old); }
};

struct Linear {
  __forceinline__ float2 forward(const Pass&, float2 sums, float2, int, int) const { return tf32(sums); }
  __forceinline__ float2 backward(float2 gradient, float2) const { return tf32(gradient); }
};

// Rectified is ReLU and dropout. A unit is dropped if its 16 random bits are below Threshold, as in Plan.Dropout.
template <unsigned Salt, unsigned Threshold>
struct Rectified {
  float scale;
  __forceinline__ float2 forward(const Pass& pass, float2 sums, float2, int row, int column) const {
    const unsigned bits = Threshold > 0 ? mix(views()[row].key + Salt + column * GOLDEN) : 0;
    const unsigned threshold = pass.training ? Threshold : 0;
    const float by = pass.training ? scale : 1;
    return tf32(float2{sums.x < 0 || (bits & 0xffff) < threshold ? 0 : sums.x * by, sums.y < 0 || bits >> 16 < threshold ? 0 : sums.y * by});
  }
  __forceinline__ float2 backward(float2 gradient, float2 out) const {
    return tf32(float2{out.x > 0 ? gradient.x * scale : 0, out.y > 0 ? gradient.y * scale : 0});
  }
};

// affine multiplies a matrix by the patch of the input that starts at each of some steps. A patch's last few
// values may belong to the next; their weights are zero.
template <class M, int Steps, class In, class Out, class Activation>
__forceinline__ void affine(const Pass& pass, In in, Out out, Activation activation) {
  fill<Steps, M::units>(
      out,
      [&](auto& sums, int row, int step, int unit) {
        accumulate<M::depth, M::units>(sums, Along<In::stride, Steps == 1 || In::pitch % 2 == 0>{in.at(row, step, 0)},
                                       Along<M::stride, true, true>{M::at(pass.weights, unit, 0)});
      },
      [&](float2 sums, float2 old, int row, int step, int unit) {
        const float2 bias = as<float2>(M::bias(pass.weights, unit));
        return activation.forward(pass, {sums.x + bias.x, sums.y + bias.y}, old, row, step * M::units + unit);
      });
}

// propagate turns the input of an affine, whose patches span some steps, into the deltas of the layer that made it.
template <class M, int Steps, int Span, class In, class Delta, class Activation>
__forceinline__ void propagate(const Pass& pass, In in, Delta delta, Activation activation) {
  fill<Steps + Span - 1, In::pitch>(
      in,
      [&](auto& sums, int row, int step, int channel) {
#pragma unroll 1
        for (int tap = max(0, step + 1 - Steps); tap <= min(Span - 1, step); tap++) {
          accumulate<M::units, In::pitch>(sums, Along<Delta::stride, true>{delta.at(row, step - tap, 0)},
                                          Transposed<M::stride>{M::at(pass.weights, 0, tap * In::pitch + channel)});
        }
      },
      [&](float2 gradient, float2 out, int, int, int) { return activation.backward(gradient, out); });
}
