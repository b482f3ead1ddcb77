"use strict";

function drawZoomable(box) {
  const { unit, log, times, series } = JSON.parse(box.querySelector("script").textContent);
  const first = times[0], last = times.at(-1);
  const narrowest = 4 * times.slice(1).reduce((least, t, i) => Math.min(least, t - times[i]), Infinity);
  const daily = times.every((t) => t % day === 0);
  const stamp = (t) => new Date(1000 * t).toISOString().slice(0, daily ? 10 : 16).replace("T", " ");
  const number = (v) => String(Number(v.toPrecision(5))).replace(/^-/, "−");
  const axis = { stroke: "#4d5766", font: "12px Arial, sans-serif", labelFont: "12px Arial, sans-serif", ticks: { show: false }, grid: { stroke: "#e6e9ed", width: 1 } };
  const size = () => ({ width: box.clientWidth, height: Math.max(260, Math.round(0.36 * box.clientWidth)) });
  // Until a date is pointed at, the legend reads the last one in view.
  const lastInView = (u) => times.findLastIndex((t) => t <= (u.scales.x.max ?? last) + 0.5);

  box.hidden = false;
  const chart = new uPlot({
    ...size(),
    hooks: { draw: [(u) => u.cursor.idx == null && u.setLegend({ idx: null })] },
    cursor: { drag: { x: false, y: false } },
    // The library would round a log scale out to whole powers of ten.
    scales: { y: log ? { distr: 3, range: (_, low, high) => [low / 1.02, high * 1.02] } : {} },
    axes: [
      {
        ...axis, size: 44,
        splits: (u, _, low, high) => dateTicks(low, high, u.bbox.width / uPlot.pxRatio / 52, daily),
        values: (_, ticks) => dateLabels(ticks),
      },
      {
        ...axis, label: unit, labelSize: 18, size: (_, labels) => 14 + 7 * Math.max(3, ...(labels ?? []).map((l) => l.length)),
        splits: (_, _axis, low, high) => (log && high > 8 * low ? ratioTicks(low, high) : roundTicks(low, high)),
        filter: (_, ticks) => ticks,
        values: (_, ticks) => numberLabels(ticks),
      },
    ],
    series: [
      { label: "date", value: (u, t) => stamp(t ?? times[lastInView(u)]) },
      ...series.map((s, i) => ({
        label: s.name, stroke: s.ink, width: i ? 1.2 : 2, dash: s.dashed ? [6, 3] : [], spanGaps: true, points: { show: false },
        value: (u, v, _series, at) => {
          const shown = at == null ? s.values.slice(0, lastInView(u) + 1).findLast((x) => x != null) : v;
          return shown == null ? "–" : number(shown);
        },
      })),
    ],
  }, [times, ...series.map((s) => s.values)], box);

  new ResizeObserver(() => box.clientWidth && requestAnimationFrame(() => chart.setSize(size()))).observe(box);
  const show = (middle, wanted) => {
    const span = Math.min(last - first, Math.max(wanted, narrowest));
    const from = Math.max(first, Math.min(last - span, middle - span / 2));
    chart.setScale("x", { min: from, max: from + span });
  };
  for (const button of box.querySelectorAll("button")) {
    button.onclick = () => {
      const { min, max } = chart.scales.x, { zoom = 1, pan = 0 } = button.dataset;
      show((min + max) / 2 + pan * (max - min), (max - min) * zoom);
    };
  }
  zoomOnDrag(chart, show);
}

// zoomOnDrag serves a mouse and a finger alike. The library's own drag knows only a mouse.
function zoomOnDrag(chart, show) {
  const area = chart.over, leastPixels = 8;
  const place = (event) => Math.max(0, Math.min(area.clientWidth, event.clientX - area.getBoundingClientRect().left));
  const shade = (from, to) => chart.setSelect({ left: Math.min(from, to), width: Math.abs(to - from), top: 0, height: area.clientHeight }, false);
  let start = null;
  area.onpointerdown = (event) => {
    if (!event.isPrimary || event.button) return;
    start = place(event);
    area.setPointerCapture(event.pointerId);
  };
  area.onpointermove = (event) => start != null && event.isPrimary && shade(start, place(event));
  area.onpointercancel = () => {
    start = null;
    shade(0, 0);
  };
  area.onpointerup = (event) => {
    if (start == null || !event.isPrimary) return;
    const end = place(event), dragged = Math.abs(end - start) >= leastPixels;
    if (dragged) {
      const from = chart.posToVal(start, "x"), to = chart.posToVal(end, "x");
      show((from + to) / 2, Math.abs(to - from));
    }
    // A finger cannot hover, so a tap places the cursor and a drag puts it away.
    if (event.pointerType !== "mouse") chart.setCursor(dragged ? { left: -10, top: -10 } : { left: end, top: event.offsetY });
    area.onpointercancel();
  };
}

document.querySelectorAll(".zoom").forEach(drawZoomable);

function makeSortable(box) {
  const body = box.querySelector("tbody"), rows = [...body.rows], headings = [...box.querySelectorAll("th")];
  const filter = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter the rows", ariaLabel: "Filter the rows" });
  filter.oninput = () => rows.forEach((row) => (row.hidden = !row.textContent.toLowerCase().includes(filter.value.toLowerCase())));
  box.parentNode.before(filter);
  headings.forEach((heading, column) => {
    const text = (row) => row.cells[column].textContent;
    const number = (row) => parseFloat(text(row).replace("−", "-").replace("<0.001", "0").replaceAll(",", ""));
    const sort = () => {
      const sign = heading.ariaSort === "descending" ? 1 : -1;
      headings.forEach((other) => (other.ariaSort = null));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const byText = (a, b) => sign * text(a).localeCompare(text(b), "en", { numeric: true });
      const byNumber = (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b));
      body.append(...[...rows].sort(heading.classList.contains("words") ? byText : byNumber));
    };
    Object.assign(heading, { tabIndex: 0, onclick: sort, onkeydown: (event) => event.key === "Enter" && sort() });
  });
}

document.querySelectorAll(".sortable").forEach(makeSortable);

// markOverflow says on which sides a strip goes on, for the style sheet to show.
function markOverflow(strip) {
  const box = strip.firstElementChild;
  const mark = () => {
    strip.classList.toggle("more-left", box.scrollLeft > 1);
    strip.classList.toggle("more-right", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
  };
  box.addEventListener("scroll", mark, { passive: true });
  const observer = new ResizeObserver(mark);
  for (const element of [box, ...box.children]) observer.observe(element);
}

document.querySelectorAll(".strip").forEach(markOverflow);

// Paper cannot be clicked, so all that is folded away is printed.
let folded = [];
addEventListener("beforeprint", () => (folded = [...document.querySelectorAll("details:not([open])")]).forEach((d) => (d.open = true)));
addEventListener("afterprint", () => folded.forEach((d) => (d.open = false)));
