// What passes between a kernel that has been compiled for the CPU and the emulator that runs it.
#pragma once

struct Machine {
  // These describe the thread that is running.
  unsigned thread, block;
  float* shared;
  void (*mma)(float* sum, float a0, float a1, float a2, float a3, float b0, float b1);
  bool (*barrier)(bool any);
  void (*pause)();
  long long (*clock)();
};

// Entry runs one thread of a kernel.
using Entry = void (*)(Machine*, const unsigned long long* arguments);

// runBlocks returns what went wrong, or null.
const char* runBlocks(Entry entry, const unsigned long long* arguments, unsigned blocks, unsigned threads, unsigned sharedBytes, bool together);

// guarded returns memory that is full of NaNs, and that ends where a page that cannot be touched begins.
char* guarded(unsigned long size);
void unguard(char* memory, unsigned long size);
