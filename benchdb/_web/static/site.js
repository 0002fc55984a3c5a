// Draws each figure.chart from the JSON inside it. Names from runs reach Vega only as data
// values, never as parts of an expression or as field names.

const HEIGHT = 290;
const DAY_MS = 86400000;

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const literal = (field) => ({ field, type: "nominal", scale: null, legend: null });
const whenFocused = (focused, usual, dimmed) => ({
  value: { expr: `focus < 0 ? ${usual} : datum.line === focus ? ${focused} : ${dimmed}` },
});
const SCORE = {
  type: "quantitative",
  scale: { domain: [-3, 103], nice: false },
  axis: { title: null, values: [0, 25, 50, 75, 100], domain: false },
};

function styledPoints(chart) {
  return chart.points.map((point) => {
    const { name, model, harness, colour, shape, dashes } = chart.lines[point.line];
    const tip = { title: name, ...point.tip };
    return { ...point, colour, shape, dashes, tip, label: harness ? name : model };
  });
}

function symbols(size) {
  return {
    name: "points",
    mark: { type: "point", filled: true, size, tooltip: { expr: "datum.tip" }, aria: false },
    encoding: {
      y: { field: "mean", ...SCORE },
      color: literal("colour"),
      shape: literal("shape"),
      opacity: whenFocused(1, 1, 0.12),
      href: { field: "href" },
    },
  };
}

function errorBars(opacity) {
  return {
    mark: { type: "rule", strokeWidth: 1.5, aria: false },
    encoding: {
      y: { field: "low", ...SCORE },
      y2: { field: "high" },
      color: literal("colour"),
      opacity: whenFocused(0.6, opacity, 0),
    },
  };
}

// Positions are whole numbers: days since 1970, or places in the order of batches.
function timeAxis(chart, first, last, width) {
  const step = Math.ceil((last - first + 1) / Math.max(2, Math.floor(width / (chart.batches && last < 6 ? 70 : 115))));
  const values = [];
  for (let position = last; position >= first; position -= step) values.unshift(position);
  return {
    values,
    title: null,
    grid: false,
    labelLimit: Math.max(60, (width - 40) / values.length - 10),
    labelFlush: false,
    labelExpr: chart.batches
      ? "batches[datum.value]"
      : `utcFormat(datum.value * ${DAY_MS}, '%-d %b %Y')`,
  };
}

function markLayers(chart, width, first, last) {
  if (!chart.marks.length) return [];
  const labelled = [];
  const marks = chart.marks.map((mark) => {
    // The change happened somewhere between this step and the one before.
    const earlier = chart.points.map((point) => point.x).filter((x) => x < mark.x);
    const x = mark.kind === "note" ? mark.x : (mark.x + (earlier.length ? Math.max(...earlier) : mark.x - 1)) / 2;
    const left = ((x - first + 0.5) / (last - first + 1)) * width;
    const isChange = !["stack", "note"].includes(mark.kind);
    // A label that would overprint another is left to the mark's tooltip and the list below.
    const neighbours = labelled.filter((other) => other.isChange === isChange);
    const label = [mark.label, mark.label[0], ""].find((text) =>
      neighbours.every((other) => !text || Math.abs(left - other.left) > 4 * (text.length + other.label.length)),
    );
    if (label) labelled.push({ left, isChange, label });
    return {
      ...mark,
      x,
      label,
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
      { type: "text", fontWeight: 600, fontSize: 11, y: { expr: "datum.isChange ? -22 : -8" } },
      { text: { field: "label" } },
    ),
  ];
}

function seriesSpec(chart, width) {
  const points = styledPoints(chart);
  const first = Math.min(...points.map((point) => point.x));
  const last = Math.max(...points.map((point) => point.x));
  const room = width / (last - first + 1);
  const count = chart.lines.length;
  // Where there is room, equal scores stand side by side instead of hiding one another.
  const isSparse = room / count >= 5;
  const gap = isSparse ? Math.min(13, (0.5 * room) / count) / room : 0;
  for (const point of points) point.x += gap * (point.line - (count - 1) / 2);

  const perLine = { color: literal("colour"), detail: [{ field: "line" }, { field: "stretch" }] };
  const band = {
    mark: { type: "area", aria: false },
    encoding: {
      ...perLine,
      y: { field: "low", ...SCORE, stack: null },
      y2: { field: "high" },
      opacity: whenFocused(0.16, chart.bands ? 0.14 : 0, 0),
    },
  };
  const line = {
    mark: { type: "line", strokeWidth: count > 12 ? 1 : 1.7, strokeJoin: "round", aria: false },
    encoding: {
      ...perLine,
      y: { field: "mean", ...SCORE },
      strokeDash: literal("dashes"),
      opacity: whenFocused(1, count > 12 ? 0.5 : 0.85, 0.1),
    },
  };
  const hasBands = chart.bands && points.every((point) => point.stretch === 0);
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
      ...(chart.bands || !isSparse ? [band] : []),
      ...(hasBands && points.length > 8 ? [] : [errorBars(isSparse || chart.bands ? 0.4 : 0)]),
      ...markLayers(chart, width, first, last),
      line,
      symbols(isSparse ? 95 : Math.max(20, Math.min(55, room * 2.5))),
    ],
  };
}

// Names a point where there is room beside it. The legend and tooltips name the rest.
function placeNames(points, across, width) {
  // In a crowd, a name could pass for its neighbour's.
  if (points.length > 12) return [];
  const inner = width - 40;
  const centre = (point) => [across(point.x) * inner, (point.mean / 100) * (HEIGHT - 60)];
  const taken = points.map(centre).map(([x, y]) => ({ left: x - 6, right: x + 6, y }));
  const isFree = (box) =>
    box.left >= 0 &&
    box.right <= inner &&
    taken.every((other) => Math.abs(other.y - box.y) > 11 || other.right < box.left || other.left > box.right);
  return points.flatMap((point) => {
    const [x, y] = centre(point);
    const length = 6.5 * point.label.length;
    const box = [
      { left: x + 9, right: x + 9 + length, y: y - 11, align: "left", dx: 9 },
      { left: x - 9 - length, right: x - 9, y: y - 11, align: "right", dx: -9 },
    ].find(isFree);
    if (box) taken.push(box);
    return box ? [{ ...point, align: box.align, dx: box.dx }] : [];
  });
}

function costSpec(chart, width) {
  const points = styledPoints(chart);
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
    encoding: { y: { field: "mean", ...SCORE } },
  });
  const [low, high] = scale.domain.map((cost) => (isLogarithmic ? Math.log(cost) : cost));
  const across = (cost) => ((isLogarithmic ? Math.log(cost) : cost) - low) / (high - low);
  const names = {
    data: { values: placeNames([...frontier, ...points.filter((p) => !p.on_frontier)], across, width) },
    mark: { type: "text", align: { expr: "datum.align" }, dx: { expr: "datum.dx" }, dy: 11, fontSize: 11, color: colour("--ink"), aria: false },
    encoding: { y: { field: "mean", ...SCORE }, text: { field: "label" } },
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
      errorBars(0.28),
      names,
      symbols(120),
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
      height: HEIGHT,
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

// Leaves empty fields out of the address that people share.
for (const form of document.forms) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) {
      if (value === "" && name !== "variant") formData.delete(name);
    }
  });
}

// Going back must show the filters of the page, and not those typed just before leaving it.
addEventListener("pageshow", (event) => event.persisted && [...document.forms].forEach((form) => form.reset()));

// The browser leaves a cell where it is if any part of it shows.
document.querySelector("#heat-map")?.addEventListener("focusin", ({ target }) => {
  if (target.matches("a:focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
});

const openMenus = () => document.querySelectorAll(".menu[open]");
document.addEventListener("click", (event) => {
  for (const menu of openMenus()) menu.open = menu.contains(event.target);
});
document.addEventListener("keydown", (event) => {
  for (const menu of event.key === "Escape" ? openMenus() : []) {
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
});
