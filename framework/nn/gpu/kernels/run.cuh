// The kernel. The generated source defines Net first.

// judge returns a sample's cross-entropy, and sets the slope of that in its margin, the log-odds of up.
__forceinline__ float judge(float margin, bool up, float& slope) {
  const float wrong = up ? -margin : margin;
  slope = up ? -sigmoid(wrong) : sigmoid(wrong);
  return fmaxf(wrong, 0) + log1pf(expf(-fabsf(wrong)));
}

// run carries each task on from where it stands, until it ends or has had some cycles. Each has teamSize blocks.
// A task's places are its shuffled training examples, and then those that it only judges.
extern "C" __global__ void __launch_bounds__(THREADS, 1) run(Task* tasks, unsigned teamSize, long long cycles) {
  const long long started = clock64();
  Team team{tasks + blockIdx.x / teamSize, blockIdx.x % teamSize, teamSize, 0};
  const Task& task = *team.task;
  const unsigned trainCount = task.trainCount, total = trainCount + task.validationCount, batch = max(task.batch, 1u), leap = teamSize * ROWS;
  const unsigned dropKey = task.dropKey;
  const Shuffle shuffle{trainCount, task.side, task.orderKey};
  const Example *train = global(task.train), *validation = global(task.validation);
  const float *table = global(task.table), rate = task.rate;
  float *vectors = global(task.vectors), *workspace = global(task.workspace) + (long long)team.rank * WORKSPACE, *margins = task.margins;
  unsigned long long steps = task.steps, trainLoss = 0, validationLoss = 0;
  unsigned from = task.done;

  // Padding is read, though it counts for nothing, so it must be finite.
  for (int i = 4 * thread(); i < SHARED; i += 4 * THREADS) as<float4>(sharedMemory() + i) = {};
  for (int i = 4 * thread(); i < WORKSPACE; i += 4 * THREADS) as<float4>(workspace + i) = {};
  __syncthreads();
  Pass pass{workspace, Net::weights(workspace)};
  stage(pass.weights, reinterpret_cast<float4*>(vectors));

  // Each of the first ROWS threads fetches its next example a pass ahead.
  Example next{};
  unsigned nextIndex = 0, fetched = total;
  const auto fetch = [&](unsigned first) {
    const unsigned place = (fetched = first) + thread();
    if (thread() >= ROWS || place >= total) return;
    nextIndex = place < trainCount ? shuffle(place) : place - trainCount;
    next = (place < trainCount ? train : validation)[nextIndex];
  };

  for (bool late = false; from < total && !late;) {
    pass.training = from < trainCount;
    // A batch too long for a team is taken in parts, between which the round may end.
    const unsigned begun = from / batch * batch, end = min(begun + batch, trainCount);
    const unsigned to = pass.training ? min(from + MOST_PASSES * ROWS, end) : min(from + 8 * leap, total);
    for (unsigned first = from + team.rank * ROWS; first < to; first += leap) {
      if (fetched != first) fetch(first);
      const bool present = thread() < ROWS && first + thread() < to, up = next.label > 0;
      const float weight = fabsf(next.label);
      if (thread() < ROWS) views()[thread()] = present ? View{next.start, next.shift, next.scale, mix(nextIndex ^ dropKey)} : View{-1};
      __syncthreads();
      fetch(first + leap < to ? first + leap : to + team.rank * ROWS);
      gather(table, Net::window(pass));
      Net::forward(pass);

      float slope = 0;
      float2* logits = reinterpret_cast<float2*>(Net::logits(pass).at(thread() % ROWS, 0, 0));
      if (present) {
        const float margin = logits->y - logits->x;
        if (margins) margins[first + thread()] = margin;
        // Whole numbers have the same sum in any order. A loss that could overflow it counts as infinite.
        const float units = judge(margin, up, slope) * weight * LOSS_UNITS;
        slope *= weight;
        if (!isfinite(margin) || units * total > 0x1p63f) atomicExch(&team.task->diverged, 1u);
        const unsigned long long loss = __float2ull_rn(units);
        trainLoss += pass.training ? loss : 0, validationLoss += pass.training ? 0 : loss;
      }
      if (!pass.training) continue;
      if (thread() < ROWS) *logits = tf32(float2{-slope, slope});
      __syncthreads();
      // A lone block adds up the passes as it goes. In a team each has a gradient, and adam adds them in the same order.
      const unsigned slot = teamSize == 1 ? 0 : (first - from) / ROWS;
      pass.gradient = vectors + (3ll + slot) * WEIGHTS, pass.first = teamSize > 1 || first == begun;
      Net::backward(pass);
    }
    if (pass.training && to == end) {
      if (teamSize > 1) team.meet(false);
      adam(team, reinterpret_cast<float4*>(vectors), pass.weights, teamSize == 1 ? 1 : (to - from + ROWS - 1) / ROWS, 1.0f / (end - begun), rate, ++steps);
    }
    late = team.meet(thread() == 0 && clock64() - started > cycles);
    if (pass.training && teamSize > 1) stage(pass.weights, reinterpret_cast<float4*>(vectors));
    from = to;
  }

  if (thread() < ROWS) atomicAdd(&team.task->losses[0], trainLoss), atomicAdd(&team.task->losses[1], validationLoss);
  if (team.rank == 0 && thread() == 0) team.task->done = from, team.task->steps = steps;
}
