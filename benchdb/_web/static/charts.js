// Draws each figure.chart from the JSON inside it. Names from runs reach Vega only as data
// values, never as parts of an expression or as field names.

const DAY_MS = 86400000;

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const literal = (field) => ({ field, type: "nominal", scale: null, legend: null });
const whenFocused = (focused, usual, dimmed) => ({
  value: { expr: `focus < 0 ? (${usual}) : datum.line === focus ? ${focused} : (${dimmed})` },
});

// Without bounds the scale follows the data. Several lines' intervals may be cut off at its ends.
function valueChannel(chart) {
  const ends = (point) => (chart.lines.length === 1 ? [point.low, point.high] : [point.mean]);
  const values = [...chart.points.flatMap(ends), ...chart.limits.map((limit) => limit.value)];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const [low, high] = chart.bounds || [least, most];
  const margin = (high - low) * (chart.bounds ? 0.03 : 0.15) || Math.abs(high) * 0.2 || 1;
  const domain = [chart.bounds || least < 0 ? low - margin : Math.max(0, low - margin), high + margin];
  const ticks = chart.bounds ? { values: (chart.is_small ? [0, 0.5, 1] : [0, 0.25, 0.5, 0.75, 1]).map((share) => low + share * (high - low)) } : { tickCount: chart.is_small ? 3 : 5 };
  return {
    type: "quantitative",
    scale: { domain, nice: false, zero: false, clamp: true },
    axis: { title: null, domain: false, format: chart.is_share ? ".0%" : ",.4~r", ...ticks },
  };
}

function styledPoints(chart) {
  const points = chart.points.map((point) => {
    const { name, colour, shape, is_faint } = chart.lines[point.line];
    return { ...point, colour, shape: shape || "circle", is_faint, name, tip: { title: name, ...point.tip } };
  });
  return points.sort((a, b) => b.is_faint - a.is_faint);
}

function symbols(y, size) {
  return {
    name: "points",
    mark: { type: "point", filled: true, size: { expr: `datum.is_faint ? 30 : ${size}` }, tooltip: { expr: "datum.tip" }, aria: false },
    encoding: {
      y: { field: "mean", ...y },
      color: literal("colour"),
      shape: literal("shape"),
      opacity: whenFocused(1, "datum.is_faint ? 0.45 : 1", 0.12),
      href: { field: "href" },
    },
  };
}

function errorBars(y, opacity) {
  return {
    mark: { type: "rule", strokeWidth: 1.5, aria: false },
    encoding: {
      y: { field: "low", ...y },
      y2: { field: "high" },
      color: literal("colour"),
      opacity: whenFocused(0.6, `datum.is_faint ? 0 : ${opacity}`, 0),
    },
  };
}

function limitLayers(chart, y) {
  const layer = (mark, more) => ({
    data: { values: chart.limits },
    mark: { ...mark, color: colour("--warn"), aria: false },
    encoding: { x: null, y: { field: "value", ...y }, ...more },
  });
  const label = layer({ type: "text", align: "left", dx: 2, dy: 8, fontSize: 11 }, { x: { value: 0 }, text: { field: "label" } });
  return chart.limits.length ? [layer({ type: "rule", strokeDash: [5, 3] }), label] : [];
}

// Positions are days since 1970, or places in the order of batches.
function timeAxis(chart, first, last, width) {
  const longest = Math.max(...(chart.batches || ["10 Mar 2026"]).map((label) => label.length));
  const room = Math.max(2, Math.floor(width / (7.5 * longest + 25)));
  const step = Math.ceil((last - first + 1) / room);
  let values = [];
  for (let position = last; position >= first; position -= step) values.unshift(position);
  const isLong = !chart.batches && last - first > 365;
  if (isLong) {
    const months = [3, 6, 12, 24, 60].find((span) => span * 30 >= step) ?? 120;
    const starts = Array.from({ length: Math.ceil(last / 30 / months) + 1 }, (_, at) => Date.UTC(1970, at * months) / DAY_MS);
    values = starts.filter((day) => first <= day && day <= last);
  }
  return {
    values,
    title: null,
    grid: false,
    labelFlush: true,
    labelExpr: chart.batches ? "batches[datum.value]" : `utcFormat(datum.value * ${DAY_MS}, '${isLong ? "%b %Y" : "%-d %b %Y"}')`,
  };
}

function markLayers(chart, width, first, last) {
  if (!chart.marks.length) return [];
  const labelled = [];
  // The latest marks are labelled first.
  const marks = chart.marks.toReversed().map((mark) => {
    // The change happened somewhere between this step and the one before.
    const earlier = chart.points.map((point) => point.x).filter((x) => x < mark.x);
    const x = mark.kind === "note" ? mark.x : (mark.x + (earlier.length ? Math.max(...earlier) : mark.x - 1)) / 2;
    const left = ((x - first + 0.5) / (last - first + 1)) * width;
    const isChange = !["stack", "note"].includes(mark.kind);
    // A label that would overprint another is left to the mark's tooltip and the list below.
    const neighbours = labelled.filter((other) => other.isChange === isChange);
    const whole = (chart.is_small && mark.short) || mark.label;
    const align = left + 4 * whole.length > width - 40 ? "right" : "center";
    const centre = (text) => left - (align === "right") * 3.5 * text.length;
    const label = [whole, whole[0], ""].find((text) =>
      neighbours.every((other) => !text || Math.abs(centre(text) - other.left) > 4.5 * (text.length + other.label.length)),
    );
    if (label) labelled.push({ left: centre(label), isChange, label });
    return {
      ...mark,
      x,
      label,
      align,
      colour: colour({ drop: "--bad", rise: "--good", incident: "--warn" }[mark.kind] || "--soft"),
      isChange,
      dashes: isChange ? [5, 3] : [1, 3],
    };
  });
  const layer = (mark, encoding) => ({
    data: { values: marks },
    mark: { ...mark, tooltip: { expr: "datum.tip" }, aria: false },
    encoding: { color: literal("colour"), ...encoding },
  });
  return [
    layer({ type: "rule", strokeWidth: 1.5 }, { strokeDash: literal("dashes") }),
    layer(
      { type: "text", fontWeight: 600, fontSize: 11, align: { expr: "datum.align" }, y: { expr: "datum.isChange ? -22 : -8" } },
      { text: { field: "label" } },
    ),
  ];
}

function seriesSpec(chart, width) {
  const points = styledPoints(chart);
  const y = valueChannel(chart);
  const first = Math.min(...points.map((point) => point.x));
  const last = Math.max(...points.map((point) => point.x));
  const room = width / (last - first + 1);
  const count = chart.lines.length;
  // Where there is room, equal scores stand side by side instead of hiding one another.
  const isSparse = room / count >= 5;
  const gap = isSparse ? Math.min(13, (0.5 * room) / count) / room : 0;
  for (const point of points) point.x += gap * (point.line - (count - 1) / 2);

  const hasBand = count === 1 && points.length > 8 && points.every((point) => point.stretch === 0);
  const perLine = { color: literal("colour"), detail: [{ field: "line" }, { field: "stretch" }] };
  const band = {
    mark: { type: "area", aria: false },
    encoding: {
      ...perLine,
      y: { field: "low", ...y, stack: null },
      y2: { field: "high" },
      opacity: whenFocused(0.16, hasBand ? 0.14 : 0, 0),
    },
  };
  const line = {
    mark: { type: "line", strokeWidth: 1.7, strokeJoin: "round", aria: false },
    encoding: {
      ...perLine,
      y: { field: "mean", ...y },
      opacity: whenFocused(1, "datum.is_faint ? 0 : 0.85", "datum.is_faint ? 0 : 0.1"),
    },
  };
  return {
    data: { values: points },
    params: [{ name: "batches", value: chart.batches || [] }],
    encoding: {
      x: {
        field: "x",
        type: "quantitative",
        scale: { domain: [first - 0.5, last + 0.5], nice: false, zero: false },
        axis: timeAxis(chart, first, last, width),
      },
    },
    layer: [
      ...(hasBand || !isSparse ? [band] : []),
      ...(hasBand ? [] : [errorBars(y, isSparse || count === 1 ? 0.4 : 0)]),
      ...limitLayers(chart, y),
      ...markLayers(chart, width, first, last),
      line,
      symbols(y, isSparse && !chart.is_small ? 95 : points.length < 3 * count ? 80 : Math.max(30, Math.min(55, room * 2.5))),
    ],
  };
}

// Names a point where there is room beside it. The legend and tooltips name the rest.
function placeNames(points, across, y, width) {
  const inner = width - 40;
  const [low, high] = y.scale.domain;
  const centre = (point) => [across(point.x) * inner, ((high - point.mean) / (high - low)) * 240];
  const named = points.filter((point) => !point.is_faint);
  const taken = named.map(centre).map(([x, y]) => ({ left: x - 6, right: x + 6, y }));
  const isFree = (box) =>
    box.left >= 0 &&
    box.right <= inner &&
    taken.every((other) => Math.abs(other.y - box.y) > 11 || other.right < box.left || other.left > box.right);
  return named.flatMap((point) => {
    const [x, y] = centre(point);
    const length = 6.3 * point.name.length;
    // Nothing lies above and to the left of a point on the frontier.
    const box = [-12, 12, -24, 24]
      .flatMap((dy) => [
        { left: x - 9 - length, right: x - 9, y: y + dy, align: "right", dx: -9, dy },
        { left: x + 9, right: x + 9 + length, y: y + dy, align: "left", dx: 9, dy },
      ])
      .find(isFree);
    if (box) taken.push(box);
    return box ? [{ ...point, align: box.align, dx: box.dx, dy: box.dy }] : [];
  });
}

function costSpec(chart, width) {
  const points = styledPoints(chart);
  const y = valueChannel(chart);
  const costs = points.map((point) => point.x);
  const [cheapest, dearest] = [Math.min(...costs), Math.max(...costs)];
  const isLogarithmic = cheapest > 0 && dearest / cheapest > 15;
  const frontier = points.filter((point) => point.on_frontier).sort((a, b) => a.x - b.x);
  const scale = isLogarithmic
    ? { type: "log", domain: [cheapest / 1.5, dearest * 1.5], nice: false }
    : { domain: [0, dearest * 1.12 || 1], nice: false };
  const onFrontier = (mark) => ({
    data: { values: frontier },
    mark: { ...mark, aria: false },
    encoding: { y: { field: "mean", ...y } },
  });
  const [low, high] = scale.domain.map((cost) => (isLogarithmic ? Math.log(cost) : cost));
  const across = (cost) => ((isLogarithmic ? Math.log(cost) : cost) - low) / (high - low);
  const names = {
    data: { values: placeNames([...frontier, ...points.filter((p) => !p.on_frontier)], across, y, width) },
    mark: { type: "text", align: { expr: "datum.align" }, dx: { expr: "datum.dx" }, dy: { expr: "datum.dy" }, fontSize: 11, color: colour("--ink"), aria: false },
    encoding: { y: { field: "mean", ...y }, text: { field: "name" } },
  };
  const title = `Cost per run, US dollars${isLogarithmic ? " (logarithmic scale)" : ""}`;
  const tickCount = Math.floor(width / 110);
  return {
    data: { values: points },
    encoding: {
      x: { field: "x", type: "quantitative", scale, axis: { title, format: "$~r", tickCount, grid: false } },
    },
    layer: [
      ...(frontier.length
        ? [
            onFrontier({ type: "line", interpolate: "step-after", strokeDash: [4, 4], strokeWidth: 1.2, color: colour("--soft") }),
            onFrontier({ type: "point", size: 330, strokeWidth: 1, color: colour("--soft") }),
          ]
        : []),
      errorBars(y, 0.28),
      names,
      symbols(y, 120),
    ],
  };
}

async function draw(figure) {
  const chart = JSON.parse(figure.querySelector(".chart-data").textContent);
  const drawing = figure.querySelector(".drawing");
  const width = drawing.clientWidth;
  const spec = { series: seriesSpec, cost: costSpec }[chart.kind](chart, width);
  const soft = colour("--soft");
  figure.embedded?.finalize();
  figure.embedded = await vegaEmbed(
    drawing,
    {
      ...spec,
      params: [...(spec.params || []), { name: "focus", value: -1 }],
      width,
      height: chart.is_small ? 150 : 290,
      padding: 3,
      autosize: { type: "fit", contains: "padding" },
      background: "transparent",
      config: {
        font: getComputedStyle(figure).fontFamily,
        view: { stroke: null },
        axis: {
          labelColor: soft,
          labelFontSize: 12,
          labelPadding: 6,
          titleColor: soft,
          titleFontSize: 12,
          titleFontWeight: 400,
          titlePadding: 8,
          gridColor: colour("--line"),
          domainColor: colour("--line"),
          ticks: false,
        },
      },
    },
    // With ast, Vega interprets its expressions, so the page's policy can forbid eval.
    { renderer: "svg", actions: false, ast: true },
  );
  figure.embedded.view.addEventListener("pointerover", (_, item) => focus(figure, item?.datum?.line));
  figure.dataset.drawn = width;
}

function focus(figure, line) {
  figure.embedded?.view.signal("focus", line ?? -1).runAsync();
}

for (const figure of document.querySelectorAll("figure.chart")) {
  let drawn = Promise.resolve();
  let lastWidth;
  const redraw = () => (drawn = drawn.then(() => draw(figure)));
  new ResizeObserver(() => {
    if (figure.clientWidth !== lastWidth) redraw();
    lastWidth = figure.clientWidth;
  }).observe(figure);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  figure.addEventListener("pointerleave", () => focus(figure));
  figure.querySelectorAll(".legend [data-line]").forEach((entry) => {
    for (const event of ["pointerenter", "focusin"]) {
      entry.addEventListener(event, () => focus(figure, Number(entry.dataset.line)));
    }
    for (const event of ["pointerleave", "focusout"]) {
      entry.addEventListener(event, () => focus(figure));
    }
  });
}
