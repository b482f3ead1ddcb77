// Stands in for libcuda. It refuses what the real one is documented to refuse, and runs kernels only when
// something waits for them.
#include <cuda.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "machine.h"
#include "settings.h"

struct CUctx_st {};
struct CUstream_st {};
struct CUfunc_st {
  Entry entry;
  unsigned mostShared = 48 << 10;
};

namespace {

struct Launch {
  Entry entry;
  unsigned long long arguments[3];
  unsigned blocks, threads, shared;
  bool cooperative;
  CUstream stream;
};

std::mutex mutex;
CUctx_st context;
thread_local CUcontext current;
std::map<CUdeviceptr, size_t> allocations;
size_t allocated;
std::vector<Launch> launches;
// A kernel's fault lasts until the context is taken again, which a real process cannot do.
CUresult broken;

#define ENTER                                                   \
  std::lock_guard<std::mutex> lock(mutex);                      \
  if (current != &context) return CUDA_ERROR_INVALID_CONTEXT;   \
  if (broken) return broken

long processors() { return setting("PROCESSORS", 8); }
long mostShared() { return setting("SHARED", 232448); }
size_t capacity() { return setting("MEMORY", 8l << 30); }
int occupancy(size_t shared) { return std::min(2ul, mostShared() / std::max(shared, 1ul)); }

CUresult finish() {
  for (; !launches.empty(); launches.pop_back()) {
    const Launch& l = launches.back();
    if (setting("FAULT", 0) == 2) {
      broken = CUDA_ERROR_ILLEGAL_ADDRESS;
    } else if (const char* fault = runBlocks(l.entry, l.arguments, l.blocks, l.threads, l.shared, l.cooperative)) {
      fprintf(stderr, "emulator: %s\n", fault);
      broken = CUDA_ERROR_LAUNCH_FAILED;
    }
  }
  return broken;
}

// touch is what precedes any copy.
CUresult touch(CUdeviceptr at, size_t size) {
  const auto after = allocations.upper_bound(at);
  if (after == allocations.begin() || at + size > std::prev(after)->first + std::prev(after)->second) return CUDA_ERROR_INVALID_VALUE;
  return finish();
}

CUresult launch(CUfunction f, unsigned blocks, unsigned threads, bool flat, unsigned shared, CUstream stream, void** arguments, bool cooperative) {
  ENTER;
  if (!flat || blocks == 0 || threads % 32 != 0 || shared > f->mostShared) return CUDA_ERROR_INVALID_VALUE;
  if (cooperative && blocks > processors() * occupancy(shared)) return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
  const auto argument = [&](int i, auto type) -> unsigned long long { return *static_cast<decltype(type)*>(arguments[i]); };
  for (const Launch& earlier : launches) {
    if (earlier.stream == stream) note("queued");
  }
  launches.push_back({f->entry, {argument(0, 0ull), argument(1, 0u), argument(2, 0ll)}, blocks, threads, shared, cooperative, stream});
  note("launch", blocks / argument(1, 0u), argument(1, 0u));
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuInit(unsigned) { return processors() == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }

CUresult cuDriverGetVersion(int* version) { return *version = CUDA_VERSION, CUDA_SUCCESS; }

CUresult cuGetErrorString(CUresult error, const char** text) {
  return *text = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "an illegal memory access was encountered" : "the emulator refused", CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }

CUresult cuDeviceGetName(char* name, int size, CUdevice) { return snprintf(name, size, "emulated GPU"), CUDA_SUCCESS; }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return *value = setting("CAPABILITY", 90) / 10, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return *value = setting("CAPABILITY", 90) % 10, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return *value = processors(), CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return *value = mostShared(), CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH: return *value = 1, CUDA_SUCCESS;
    default: return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* into, CUdevice) {
  const char* lock = getenv("CUDA_EMULATED_LOCK");
  if (lock && flock(open(lock, O_CREAT | O_RDWR | O_CLOEXEC, 0600), LOCK_EX | LOCK_NB) != 0) return CUDA_ERROR_DEVICE_UNAVAILABLE;
  return *into = &context, broken = CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext given) { return current = given, CUDA_SUCCESS; }

CUresult cuCtxSynchronize() {
  ENTER;
  return finish();
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  ENTER;
  return *total = capacity(), *free = capacity() - std::min(allocated, capacity()), CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* at, size_t size) {
  ENTER;
  if (size == 0) return CUDA_ERROR_INVALID_VALUE;
  if (allocated + size > capacity()) return CUDA_ERROR_OUT_OF_MEMORY;
  allocated += allocations[*at = reinterpret_cast<CUdeviceptr>(guarded(size))] = size;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr at) {
  ENTER;
  // The product ignores this result, so a mistake must be louder.
  if (allocations.count(at) == 0) abort();
  const CUresult result = finish();
  unguard(reinterpret_cast<char*>(at), allocations[at]);
  allocated -= allocations[at];
  allocations.erase(at);
  return result;
}

CUresult cuMemsetD8(CUdeviceptr at, unsigned char value, size_t size) {
  ENTER;
  if (const CUresult refusal = touch(at, size)) return refusal;
  return memset(reinterpret_cast<void*>(at), value, size), CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
  ENTER;
  if (const CUresult refusal = touch(to, size)) return refusal;
  note("upload", size);
  return memcpy(reinterpret_cast<void*>(to), from, size), CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
  ENTER;
  if (const CUresult refusal = touch(from, size)) return refusal;
  return memcpy(to, reinterpret_cast<void*>(from), size), CUDA_SUCCESS;
}

// An image is a size and then a shared library.
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  ENTER;
  size_t size;
  memcpy(&size, image, sizeof size);
  // It stays open, so that no later library has the same name.
  const int file = memfd_create("kernel", MFD_CLOEXEC);
  if (write(file, static_cast<const char*>(image) + sizeof size, size) != ssize_t(size)) return CUDA_ERROR_INVALID_IMAGE;
  *module = static_cast<CUmodule>(dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW));
  return *module ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  ENTER;
  *function = new CUfunc_st{reinterpret_cast<Entry>(dlsym(module, (std::string("enter_") + name).c_str()))};
  return (*function)->entry ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  ENTER;
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > mostShared()) return CUDA_ERROR_INVALID_VALUE;
  return function->mostShared = value, CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int, size_t shared) {
  ENTER;
  return *blocks = occupancy(shared), CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  ENTER;
  note("stream");
  return *stream = new CUstream_st, flags == CU_STREAM_DEFAULT ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuLaunchKernel(CUfunction f, unsigned x, unsigned y, unsigned z, unsigned threadsX, unsigned threadsY, unsigned threadsZ, unsigned shared,
                        CUstream stream, void** arguments, void** extra) {
  return launch(f, x, threadsX, y * z * threadsY * threadsZ == 1 && !extra, shared, stream, arguments, false);
}

CUresult cuLaunchCooperativeKernel(CUfunction f, unsigned x, unsigned y, unsigned z, unsigned threadsX, unsigned threadsY, unsigned threadsZ,
                                   unsigned shared, CUstream stream, void** arguments) {
  return launch(f, x, threadsX, y * z * threadsY * threadsZ == 1, shared, stream, arguments, true);
}
