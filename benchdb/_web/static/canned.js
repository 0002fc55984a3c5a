// Draws a canned query's chart above its rows, or says why it has none. See canned.py.
"use strict";

const CANNED_BLUE = "#1f5bc4";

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
  const color = { field: chart.color_column, title: null, legend: { labelLimit: 300, orient: "bottom", columns: innerWidth < 700 ? 1 : 3 } };
  const layer = [{ mark: { type: "circle", size: 70, opacity: 0.9 }, encoding: { tooltip } }];
  if (has("card_set")) {
    numberStretches(rows, color.field);
    layer.unshift({ mark: "line", encoding: { detail: { field: "stretch" } } });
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
  other.hidden = rows.length < 2;
  const size = { width: drawing.clientWidth, autosize: { type: "fit-x", contains: "padding" } };
  const spec = { data: { values: rows }, ...size, ...cannedSpec(chart, rows) };
  await vegaEmbed(drawing, spec, { actions: false, renderer: "canvas" });
  drawing.dataset.drawn = rows.length;
}
