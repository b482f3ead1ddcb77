// All that is not plain CUDA C++. The emulator in package cudatest replaces this file, and no other.

// mma adds a 16×8 by 8×8 product to a warp's tile. Lane 4g + t gives two terms of rows g (top) and g + 8 (bottom)
// of the left factor, and the same two of column g of the right. It gets columns 2t and 2t + 1 of those rows.
__forceinline__ void mma(float (&sum)[4], float2 top, float2 bottom, float2 right) {
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
               : "r"(__float_as_uint(top.x)), "r"(__float_as_uint(bottom.x)), "r"(__float_as_uint(top.y)),
                 "r"(__float_as_uint(bottom.y)), "r"(__float_as_uint(right.x)), "r"(__float_as_uint(right.y)));
}

// tf32 rounds to the 10 bits of fraction that mma reads, which would otherwise cut off the rest.
__forceinline__ float tf32(float x) {
  unsigned bits;
#if __CUDA_ARCH__ >= 900
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
#else
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
#endif
  return __uint_as_float(bits);
}

__forceinline__ float* sharedMemory() {
  extern __shared__ float4 memory[];
  return reinterpret_cast<float*>(memory);
}

// global tells the compiler that a pointer is not into shared memory.
template <class T>
__forceinline__ T* global(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

// poll reads what another block writes.
__forceinline__ unsigned poll(const volatile unsigned* word) { return *word; }
