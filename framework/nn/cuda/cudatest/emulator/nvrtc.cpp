// Stands in for NVRTC. A program must pass the real one, without a warning; g++ then compiles it for this CPU.
#include <dlfcn.h>
#include <nvrtc.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "settings.h"

#define REALLY(name) reinterpret_cast<decltype(&name)>(dlsym(dlopen(REAL, RTLD_NOW), #name))

struct _nvrtcProgram {
  nvrtcProgram real;
  std::string dir, log, image;
};

static std::string contents(const std::string& path) { return (std::stringstream() << std::ifstream(path).rdbuf()).str(); }

nvrtcResult nvrtcVersion(int* major, int* minor) { return REALLY(nvrtcVersion)(major, minor); }

const char* nvrtcGetErrorString(nvrtcResult result) { return REALLY(nvrtcGetErrorString)(result); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* into, const char* source, const char* name, int count, const char* const* headers, const char* const* names) {
  nvrtcProgram p = *into = new _nvrtcProgram{nullptr, SOURCES "/XXXXXX"};
  if (!mkdtemp(p->dir.data())) return NVRTC_ERROR_PROGRAM_CREATION_FAILURE;
  std::ofstream(p->dir + "/net.cpp") << source;
  for (int i = 0; i < count; i++) std::ofstream(p->dir + "/" + names[i]) << (strcmp(names[i], "ptx.cuh") ? headers[i] : "#include \"../device.h\"\n");
  return REALLY(nvrtcCreateProgram)(&p->real, source, name, count, headers, names);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* p) {
  std::filesystem::remove_all((*p)->dir);
  const nvrtcResult result = REALLY(nvrtcDestroyProgram)(&(*p)->real);
  delete *p;
  return result;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram p, int count, const char* const* options) {
  note("compile");
  const nvrtcResult result = REALLY(nvrtcCompileProgram)(p->real, count, options);
  size_t size;
  REALLY(nvrtcGetProgramLogSize)(p->real, &size);
  p->log.resize(size);
  REALLY(nvrtcGetProgramLog)(p->real, p->log.data());
  if (result != NVRTC_SUCCESS || size > 1) return result ? result : NVRTC_ERROR_COMPILATION;

  // A misaligned access is a fault on a GPU, so here it must be one too.
  const std::string command = "cd '" + p->dir + "' && g++ -std=c++17 -O1 -fno-strict-aliasing -fvisibility=hidden -shared -fPIC "
                              "-fsanitize=alignment,bounds -fsanitize-undefined-trap-on-error net.cpp -o net.so 2>log";
  const int status = system(command.c_str());
  p->log = contents(p->dir + "/log");
  const std::string library = contents(p->dir + "/net.so");
  size = library.size();
  p->image = std::string(reinterpret_cast<char*>(&size), sizeof size) + library;
  return status == 0 ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram p, size_t* size) { return *size = p->log.size() + 1, NVRTC_SUCCESS; }

nvrtcResult nvrtcGetProgramLog(nvrtcProgram p, char* log) { return memcpy(log, p->log.c_str(), p->log.size() + 1), NVRTC_SUCCESS; }

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram p, size_t* size) { return *size = p->image.size(), NVRTC_SUCCESS; }

nvrtcResult nvrtcGetCUBIN(nvrtcProgram p, char* image) { return memcpy(image, p->image.data(), p->image.size()), NVRTC_SUCCESS; }
