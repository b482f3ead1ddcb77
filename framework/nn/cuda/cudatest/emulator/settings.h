// The variables that package cudatest documents.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <string>

inline long setting(const char* name, long usual) {
  const char* text = getenv((std::string("CUDA_EMULATED_") + name).c_str());
  return text && *text ? atol(text) : usual;
}

inline void note(const char* event, long first = 0, long second = 0) {
  const char* path = getenv("CUDA_EMULATED_LOG");
  if (FILE* log = path ? fopen(path, "a") : nullptr) {
    fprintf(log, "%s %ld %ld\n", event, first, second);
    fclose(log);
  }
}
