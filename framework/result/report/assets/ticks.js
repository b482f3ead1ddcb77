"use strict";

// The ticks of the chart that zooms. Times are seconds since 1970, in UTC.

const minute = 60, day = 86400, month = 30.44 * day;

// multiples lists those of a step that lie in a range.
function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten.
function roundTicks(low, high) {
  const rough = (high - low) / 8, power = 10 ** Math.floor(Math.log10(rough));
  return multiples(power * [1, 2, 5, 10].find((m) => m * power >= rough), low, high);
}

// ratioTicks marks a logarithmic axis.
function ratioTicks(low, high) {
  const decades = Math.log10(high / low);
  return multiples(Math.ceil(decades / 8), Math.floor(Math.log10(low)), Math.log10(high))
    .flatMap((power) => (decades < 3 ? [1, 2, 5] : [1]).map((m) => m * 10 ** power))
    .filter((tick) => tick >= low && tick <= high);
}

// numberLabels drops the noise of floating point, and keeps all the digits that tell ticks apart.
function numberLabels(ticks) {
  return ticks.map((tick) => {
    const round = Number(tick.toPrecision(12)), size = Math.abs(round);
    return (size >= 1e6 || (size > 0 && size < 1e-4) ? round.toExponential() : String(round)).replaceAll("-", "−");
  });
}

// dateTicks marks up to about a number of round years, months, days or times of day.
function dateTicks(low, high, most, daily) {
  const least = (high - low) / most, date = (t) => new Date(1000 * t);
  const stepOf = (unit, counts) => counts.find((count) => count * unit >= least);
  const minutes = !daily && stepOf(minute, [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720]);
  if (minutes) return multiples(minutes * minute, low, high);
  const days = stepOf(day, [1, 2, 5, 7, 14]);
  if (days) {
    // Days count from the first of the month, and leave room before the next first.
    const hasRoom = (t) => date(t + (days - 1) * day).getUTCMonth() === date(t).getUTCMonth();
    return multiples(day, low, high).filter((t) => (date(t).getUTCDate() - 1) % days === 0 && hasRoom(t));
  }
  const months = stepOf(month, [1, 2, 3, 6, 12, 24, 60, 120, 240, 600]) ?? 1200;
  const monthOf = (t) => 12 * date(t).getUTCFullYear() + date(t).getUTCMonth();
  return multiples(months, monthOf(low), monthOf(high))
    .map((m) => Date.UTC(Math.floor(m / 12), m % 12) / 1000)
    .filter((t) => t >= low);
}

// dateLabels names what differs between ticks. The rest of the date goes under the first, and wherever it changes.
function dateLabels(ticks) {
  const parts = ticks.map((t) => {
    const [, dayOfMonth, monthName, year, time] = new Date(1000 * t).toUTCString().split(" ");
    return { day: Number(dayOfMonth), month: monthName, year, time: time.slice(0, 5) };
  });
  let write = (p) => [p.year, ""];
  if (parts.some((p) => p.month !== "Jan")) write = (p) => [p.month, p.year];
  if (parts.some((p) => p.day !== 1)) write = (p) => [`${p.day} ${p.month}`, p.year];
  if (parts.some((p) => p.time !== "00:00")) write = (p) => [p.time, `${p.day} ${p.month} ${p.year}`];
  const lines = parts.map(write);
  // A whole date is wider than the gap between ticks, so the first gives way to one that follows at once.
  if (lines.length > 1 && lines[0][1].length > 4 && lines[0][1] !== lines[1][1]) lines[0][1] = "";
  return lines.map(([upper, lower], i) => (lower && lower !== lines[i - 1]?.[1] ? `${upper}\n${lower}` : upper));
}
