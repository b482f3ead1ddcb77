// Runs a kernel's threads as coroutines. A warp goes all the way to its next barrier before another starts, and
// warps and blocks take their turns in a random order, so a missing barrier changes the results.
#include <sys/mman.h>
#include <xmmintrin.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include "machine.h"
#include "settings.h"

constexpr unsigned long PAGE = 4096, STACK = 64 << 10;

static unsigned long pages(unsigned long size) { return (size + PAGE - 1) / PAGE * PAGE; }

char* guarded(unsigned long size) {
  char* start = static_cast<char*>(mmap(nullptr, pages(size) + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) + PAGE;
  mprotect(start, pages(size), PROT_READ | PROT_WRITE);
  memset(start, 0xff, pages(size));
  return start + (pages(size) - size) / 16 * 16;
}

void unguard(char* memory, unsigned long size) { munmap(memory - (pages(size) - size) / 16 * 16 - PAGE, pages(size) + 2 * PAGE); }

// swap_stacks saves the caller's registers on its stack, and returns on another. The library's swapcontext makes
// a system call, and is 50 times slower.
extern "C" void swap_stacks(void** from, void* to);
asm(R"(
  .text
  .hidden swap_stacks
swap_stacks:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
)");

namespace {

enum State { READY, AT_MMA, AT_BARRIER, PAUSED, ENDED };

struct Thread {
  void* stack;
  State state;
};

Machine machine;
Entry entry;
const unsigned long long* arguments;
std::mt19937 chance{std::random_device{}()};

struct Block {
  unsigned index, sharedBytes;
  std::vector<Thread> threads;
  std::unique_ptr<char[]> stacks;
  char* shared;
  bool any = false, verdict = false, ended = false;
  long long cycles = 0;

  Block(unsigned index, unsigned count, unsigned sharedBytes);
  ~Block() { unguard(shared, sharedBytes); }
  const char* advance();
};

Block* block;
void* scheduler;
// The lanes of a warp are visited in the order of lane ^ turn.
unsigned turn;
// The factors and sums of the warp in hand.
float left[16][8], right[8][8], sums[16][8];

// next hands on from one place to the warp's next lane that is ready, or else to the scheduler.
void next(void** from, unsigned warp, unsigned place) {
  for (; place < 32; place++) {
    Thread& thread = block->threads[machine.thread = warp * 32 + (place ^ turn)];
    if (thread.state == READY) return swap_stacks(from, thread.stack);
  }
  if (from != &scheduler) swap_stacks(from, scheduler);
}

void wait(State state) {
  Thread& thread = block->threads[machine.thread];
  thread.state = state;
  next(&thread.stack, machine.thread / 32, (machine.thread % 32 ^ turn) + 1);
}

void begin() {
  entry(&machine, arguments);
  wait(ENDED);
}

float cut(float x) { return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, x) & ~0x1fffu); }

// mma has the layout of mma.m16n8k8 for tf32, as NVIDIA's CUTLASS gives it.
void mma(float* sum, float a0, float a1, float a2, float a3, float b0, float b1) {
  const unsigned g = machine.thread % 32 / 4, t = machine.thread % 4;
  left[g][t] = cut(a0), left[g + 8][t] = cut(a1), left[g][t + 4] = cut(a2), left[g + 8][t + 4] = cut(a3);
  right[t][g] = cut(b0), right[t + 4][g] = cut(b1);
  wait(AT_MMA);
  sum[0] += sums[g][2 * t], sum[1] += sums[g][2 * t + 1], sum[2] += sums[g + 8][2 * t], sum[3] += sums[g + 8][2 * t + 1];
}

bool faulty;

void multiply() {
  using Row = float __attribute__((vector_size(32), aligned(4)));
  if (faulty) std::swap(left[3][2], left[3][6]);
  for (int i = 0; i < 16; i++) {
    Row row{};
    for (int k = 0; k < 8; k++) row += left[i][k] * *reinterpret_cast<Row*>(right[k]);
    *reinterpret_cast<Row*>(sums[i]) = row;
  }
}

bool barrier(bool any) {
  block->any |= any;
  wait(AT_BARRIER);
  return block->verdict;
}

// Each look at the clock finds it later by a chance amount, so that rounds end anywhere.
long long clock() { return block->cycles += chance() % (1 << 22) / (block->cycles == 0 ? 1 : 4) * (machine.thread == 0); }

Block::Block(unsigned index, unsigned count, unsigned sharedBytes)
    : index(index), sharedBytes(sharedBytes), threads(count), stacks(new char[count * STACK]), shared(guarded(sharedBytes)) {
  for (unsigned i = 0; i < count; i++) {
    // The stacks are staggered, or their tops would all meet in one set of the cache.
    void** top = reinterpret_cast<void**>(&stacks[(i + 1) * STACK - i % 32 * 576]) - 2;
    *top = reinterpret_cast<void*>(begin);
    threads[i] = {top - 6, READY};
  }
}

// advance runs every warp as far as it can go, and then opens the barrier if all have come to it.
const char* Block::advance() {
  block = this, machine.block = index, machine.shared = reinterpret_cast<float*>(shared), turn = chance() % 32;
  std::vector<unsigned> warps(threads.size() / 32);
  std::iota(warps.begin(), warps.end(), 0);
  std::shuffle(warps.begin(), warps.end(), chance);
  const auto count = [](auto from, auto to, State state) { return std::count_if(from, to, [=](Thread t) { return t.state == state; }); };
  const auto wake = [](auto from, auto to, State state) { std::for_each(from, to, [=](Thread& t) { t.state = t.state == state ? READY : t.state; }); };
  wake(threads.begin(), threads.end(), PAUSED);
  for (unsigned warp : warps) {
    for (const auto lanes = threads.begin() + 32 * warp;; wake(lanes, lanes + 32, AT_MMA)) {
      next(&scheduler, warp, 0);
      const auto arrived = count(lanes, lanes + 32, AT_MMA);
      if (arrived == 0) break;
      if (arrived < 32) return "only part of a warp reached an mma";
      multiply();
    }
  }
  const unsigned waiting = count(threads.begin(), threads.end(), AT_BARRIER), gone = count(threads.begin(), threads.end(), ENDED);
  if (waiting > 0 && gone > 0) return "only part of a block reached a barrier";
  if (waiting == threads.size()) {
    verdict = any, any = false;
    wake(threads.begin(), threads.end(), AT_BARRIER);
  }
  ended = gone == threads.size();
  return nullptr;
}

}  // namespace

const char* runBlocks(Entry kernel, const unsigned long long* given, unsigned blocks, unsigned threads, unsigned sharedBytes, bool together) {
  entry = kernel, arguments = given, faulty = setting("FAULT", 0) == 1;
  machine = {0, 0, nullptr, mma, barrier, [] { wait(PAUSED); }, clock};
  const unsigned control = _mm_getcsr(), flushToZero = 0x8040;
  _mm_setcsr(control | flushToZero);
  const char* fault = nullptr;
  std::vector<std::unique_ptr<Block>> running;
  for (long paused = 0; !fault && (blocks > 0 || !running.empty());) {
    while (blocks > 0 && (together || running.empty())) running.push_back(std::make_unique<Block>(--blocks, threads, sharedBytes));
    const auto chosen = running.begin() + chance() % running.size();
    // One block may get far ahead of the others.
    for (int turns = 1 + chance() % 64; turns > 0 && !fault && !(*chosen)->ended; turns--) {
      fault = (*chosen)->advance();
      paused = (*chosen)->threads[0].state == PAUSED ? paused + 1 : 0;
      if (paused > 0) break;
    }
    if (paused > 10000) fault = "the blocks are waiting for each other";
    if ((*chosen)->ended) running.erase(chosen);
  }
  _mm_setcsr(control);
  return fault;
}
