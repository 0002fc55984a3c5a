// Draws a canned query's chart above its rows, or says why it has none. See canned.py.
"use strict";

const CANNED_BLUE = "#1f5bc4";
// The palette's tenth colour is grey.
const CANNED_COLOURS = 9;

// A line between means of different cards would draw a change that never happened.
function numberStretches(rows, series) {
  const previous = new Map();
  rows.forEach((row, at) => {
    const before = previous.get(row[series]);
    row.stretch = before?.card_set === row.card_set ? before.stretch : at;
    previous.set(row[series], row);
  });
}

function cannedSpec(chart, rows) {
  const has = (column) => column in rows[0];
  const channel = (axis) => ({
    field: chart[`${axis}_column`],
    type: chart[`${axis}_type`],
    title: chart[`${axis}_column`].replaceAll("_", " "),
    // The query's own order.
    ...(chart[`${axis}_type`] === "ordinal" && { sort: null }),
  });
  const [x, y] = [channel("x"), channel("y")];
  const tooltip = Object.keys(rows[0]).map((field) => ({ field }));
  if (chart.mark === "bar") {
    const prefix = x.field.replace(/(best_)?mean$/, "");
    const layer = [{ mark: { type: "bar", color: CANNED_BLUE, opacity: 0.75 }, encoding: { x, tooltip } }];
    if (has(`${prefix}ci_low`)) {
      const interval = { x: { ...x, field: `${prefix}ci_low` }, x2: { field: `${prefix}ci_high` } };
      layer.push({ mark: { type: "rule", strokeWidth: 1.5 }, encoding: interval });
    }
    const labels = { ...y, title: null, axis: { labelLimit: Math.min(360, innerWidth / 2.5) } };
    return { encoding: { y: labels }, layer, height: { step: 22 } };
  }
  if (x.type === "temporal") Object.assign(x, { scale: { type: "utc" }, axis: { format: "%-d %b %Y", tickCount: 6 } });
  // Past the palette colours would repeat, so the others are grey dots.
  const named = [...new Set(rows.map((row) => row[chart.color_column]).reverse())].slice(0, CANNED_COLOURS);
  for (const row of rows) row.series = named.includes(row[chart.color_column]) ? row[chart.color_column] : "others";
  const hasOthers = rows.some((row) => row.series !== row[chart.color_column]);
  const scale = { domain: [...named, ...(hasOthers ? ["others"] : [])], scheme: "tableau10" };
  const color = { field: "series", scale, title: null, legend: { labelLimit: 300, orient: "bottom", columns: innerWidth < 700 ? 1 : 3 } };
  const layer = [{ mark: { type: "circle", size: 70, opacity: 0.9 }, encoding: { tooltip } }];
  if (has("card_set")) {
    numberStretches(rows, chart.color_column);
    layer.unshift({ transform: [{ filter: { field: "series", oneOf: named } }], mark: "line", encoding: { detail: { field: "stretch" } } });
  }
  return { encoding: { x, y, color }, layer, height: 320 };
}

async function showCannedQuery({ chart, fragment, whyEmpty }) {
  const form = document.querySelector("form.sql");
  if (fragment && !location.hash) form.action += `#${fragment}`;
  const empty = document.querySelector(".zero-results");
  if (empty) empty.textContent = `0 results. ${whyEmpty}`;
  const source = document.querySelector(".export-links a[href*=json]");
  if (!source || !chart.mark) return;

  const drawing = Object.assign(document.createElement("div"), { className: "canned-chart" });
  const other = Object.assign(document.createElement("details"), { className: "canned-other" });
  other.append(Object.assign(document.createElement("summary"), { textContent: "Chart it another way" }));
  const ofDatasetteVega = document.querySelector("div + table.rows-and-columns")?.previousElementSibling;
  if (ofDatasetteVega) other.append(ofDatasetteVega);
  document.querySelector(".table-wrapper").before(drawing, other);

  const address = new URL(source.href);
  address.searchParams.set("_shape", "objects");
  const { rows } = await (await fetch(address)).json();
  const unknown = [chart.x_column, chart.y_column].find((column) => rows.every((row) => row[column] === null));
  other.hidden = rows.length < 2 || unknown;
  if (unknown) {
    const advice = unknown.startsWith("cost") ? " To estimate costs from tokens, add `prices` to benchdb.yml." : "";
    drawing.textContent = `There is nothing to draw: no row has a value for ${unknown}.${advice}`;
    drawing.dataset.drawn = 0;
    return;
  }
  const size = { width: drawing.clientWidth, autosize: { type: "fit-x", contains: "padding" } };
  const spec = { data: { values: rows }, ...size, ...cannedSpec(chart, rows) };
  await vegaEmbed(drawing, spec, { actions: false, renderer: "canvas" });
  drawing.dataset.drawn = rows.length;
}
