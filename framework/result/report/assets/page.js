"use strict";

function drawZoomable(box) {
  const { unit, log, times, series } = JSON.parse(box.querySelector("script").textContent);
  const first = times[0], last = times.at(-1), day = 86400;
  const daily = times.every((t) => t % day === 0);
  const stamp = (t) => new Date(1000 * t).toISOString().slice(0, daily ? 10 : 16).replace("T", " ");
  const number = (v) => String(Number(v.toPrecision(5))).replace(/^-/, "−");
  const tickFormat = (step) => uPlot.fmtDate(step >= 365 * day ? "{YYYY}" : step >= 28 * day ? "{MMM} {YYYY}" : step >= day ? "{D} {MMM}" : "{D} {MMM}\n{HH}:{mm}");
  const utc = (t) => uPlot.tzDate(new Date(1000 * t), "Etc/UTC");
  const axis = { stroke: "#4d5766", font: "12px Arial, sans-serif", labelFont: "12px Arial, sans-serif", ticks: { show: false }, grid: { stroke: "#e6e9ed", width: 1 } };
  const size = () => ({ width: box.clientWidth, height: Math.max(260, Math.round(0.36 * box.clientWidth)) });

  box.hidden = false;
  const chart = new uPlot({
    ...size(),
    tzDate: utc,
    // The library would round a log scale out to whole powers of ten.
    scales: { y: log ? { distr: 3, range: (_, low, high) => [low / 1.05, high * 1.05] } : {} },
    axes: [
      { ...axis, space: 70, size: daily ? 30 : 44, values: (_, ticks, _axis, _space, step) => ticks.map((t) => tickFormat(step)(utc(t))) },
      { ...axis, label: unit, labelSize: 18, size: 48, values: (_, ticks) => ticks.map((v) => (v == null ? "" : number(v).length > 6 && Math.abs(Math.log10(Math.abs(v))) > 3 ? v.toExponential(1) : number(v))) },
    ],
    series: [
      { label: "date", value: (_, t) => stamp(t ?? last) },
      ...series.map((s, i) => ({
        label: s.name, stroke: s.ink, width: i ? 1.2 : 2, dash: s.dashed ? [6, 3] : [], spanGaps: true,
        value: (_, v, _series, at) => {
          const shown = at == null ? s.values.findLast((x) => x != null) : v;
          return shown == null ? "–" : number(shown);
        },
      })),
    ],
  }, [times, ...series.map((s) => s.values)], box);

  new ResizeObserver(() => box.clientWidth && requestAnimationFrame(() => chart.setSize(size()))).observe(box);
  for (const button of box.querySelectorAll("button")) {
    button.onclick = () => {
      const { min, max } = chart.scales.x, { zoom = 1, pan = 0 } = button.dataset;
      const span = Math.min(last - first, Math.max((max - min) * zoom, times[1] - first));
      const from = Math.max(first, Math.min(last - span, (min + max - span) / 2 + pan * span));
      chart.setScale("x", { min: from, max: from + span });
    };
  }
}

document.querySelectorAll(".zoom").forEach(drawZoomable);

function makeSortable(box) {
  const body = box.querySelector("tbody"), rows = [...body.rows], headings = [...box.querySelectorAll("th")];
  const filter = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter the rows", ariaLabel: "Filter the rows" });
  filter.oninput = () => rows.forEach((row) => (row.hidden = !row.textContent.toLowerCase().includes(filter.value.toLowerCase())));
  box.before(filter);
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

// Paper cannot be clicked, so all that is folded away is printed.
let folded = [];
addEventListener("beforeprint", () => (folded = [...document.querySelectorAll("details:not([open])")]).forEach((d) => (d.open = true)));
addEventListener("afterprint", () => folded.forEach((d) => (d.open = false)));
