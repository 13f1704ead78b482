"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const DARK = data.palette[data.missingCode];
const SPREAD = 0.8;
const CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "autoScale2d", "toImage"]],
};

const output = () => data.outputs[byId("output").selectedIndex];
const row = () => byId("row").selectedIndex;

// Plotly reads its labels as a subset of HTML.
function plain(text) {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("\n", "<br>");
}

// The swarms that are ticked, each with the place of its line.
function shownSwarms() {
  const boxes = byId("features").querySelectorAll("input");
  const swarms = output().swarms.filter((_, i) => boxes[i].checked);
  let next = 0;
  return swarms.map((swarm) => {
    const place = next;
    next += swarm.height;
    return { ...swarm, place };
  });
}

function layout(lines, title, lineHeight) {
  const end = lines.reduce((total, line) => total + line.height, 0) || 1;
  return {
    height: 100 + lineHeight * end,
    margin: { l: 10, r: 10, t: 30, b: 50 },
    font: { family: "system-ui, sans-serif", size: 13, color: "#22252a" },
    showlegend: false,
    hovermode: "closest",
    xaxis: {
      title: { text: plain(title), font: { size: 14 } },
      tickformat: data.percent ? "~%" : "",
      zerolinecolor: "#a9adb3",
      showgrid: false,
      showline: true,
      ticks: "outside",
    },
    yaxis: {
      tickvals: lines.map((line) => line.place),
      ticktext: lines.map((line) => plain(line.label)),
      range: [end - 0.4, -0.6],
      automargin: true,
      fixedrange: true,
      zeroline: false,
    },
  };
}

function hoverText(swarm, i) {
  const cell = swarm.cells.length ? ` = ${swarm.cells[i]}` : "";
  const value = swarm.values[i] * (data.percent ? 100 : 1);
  const size = `${Number(value.toPrecision(3))}${data.percent ? "%" : ""}`;
  return plain(`row ${data.rows[i]}\n${swarm.label}${cell}\nSHAP value ${size}`);
}

function swarmTrace(swarm) {
  const order = data.drawOrder;
  const missing = order.map((i) => swarm.codes[i] === data.missingCode);
  return {
    mode: "markers",
    x: order.map((i) => swarm.values[i]),
    y: order.map((i) => swarm.place + SPREAD * swarm.offsets[i]),
    text: order.map((i) => hoverText(swarm, i)),
    hoverinfo: "text",
    marker: {
      size: order.length > 500 ? 4.5 : 7,
      color: order.map((i) => data.palette[swarm.codes[i]]),
      symbol: missing.map((is) => (is ? "x-thin" : "circle")),
      line: { color: DARK, width: missing.map(Number) },
      opacity: 1,
    },
  };
}

function levelKey(swarm) {
  const entries = swarm.key.map(
    ([level, color]) => `<span style="color:${color}">■</span> ${plain(level)}`,
  );
  return {
    text: entries.join("  "),
    xref: "paper",
    x: 0,
    y: swarm.place + data.keyOffset,
    yanchor: "top",
    xanchor: "left",
    showarrow: false,
    font: { size: 11 },
  };
}

// Shapes, unlike traces, can move without all the dots being drawn again.
function rings() {
  return shownSwarms().map((swarm) => ({
    type: "circle",
    xsizemode: "pixel",
    ysizemode: "pixel",
    xanchor: swarm.values[row()],
    yanchor: swarm.place + SPREAD * swarm.offsets[row()],
    x0: -6,
    x1: 6,
    y0: -6,
    y1: 6,
    line: { color: "#000", width: 2 },
  }));
}

function drawBeeswarm() {
  const swarms = shownSwarms();
  const view = layout(swarms, `SHAP value (${output().unit})`, 46);
  view.annotations = swarms.filter((swarm) => swarm.key.length).map(levelKey);
  view.shapes = rings();
  byId("beeswarm").style.height = `${view.height}px`;
  return Plotly.react("beeswarm", swarms.map(swarmTrace), view, CONFIG);
}

function note(text, x, y) {
  return { text, x, y, xanchor: "left", xshift: 6, showarrow: false };
}

function drawWaterfall() {
  const { labels, edges, texts, errors, colors, ends } = output().walks[row()];
  const last = labels.length - 1;
  const bars = {
    type: "bar",
    orientation: "h",
    base: edges.slice(0, -1),
    x: texts.map((_, i) => edges[i + 1] - edges[i]),
    y: texts.map((_, i) => i + 1),
    width: 0.66,
    marker: { color: colors },
    error_x: { array: errors, visible: errors.some(Boolean), color: DARK, thickness: 1 },
  };
  const joints = {
    mode: "lines",
    x: edges.flatMap((edge) => [edge, edge, null]),
    y: edges.flatMap((_, i) => [i, i + 1, null]),
    line: { color: DARK, width: 1 },
  };
  const marks = {
    mode: "markers",
    x: [edges[0], edges.at(-1)],
    y: [0, last],
    marker: { symbol: "diamond", size: 10, color: DARK },
  };
  const lines = labels.map((label, place) => ({ label, place, height: 1 }));
  const view = layout(lines, output().unit, 40);
  view.hovermode = false;
  view.xaxis.zeroline = view.yaxis.showgrid = false;
  view.annotations = [
    note(`<b>${ends[0]}</b>`, edges[0], 0),
    ...texts.map((text, i) => note(text, Math.max(edges[i], edges[i + 1] + errors[i]), i + 1)),
    note(`<b>${ends[1]}</b>`, edges.at(-1), last),
  ];
  byId("waterfall").style.height = `${view.height}px`;
  return Plotly.react("waterfall", [bars, joints, marks], view, CONFIG);
}

function featureBox(swarm, place) {
  const box = document.createElement("input");
  box.type = "checkbox";
  box.checked = place < data.displayed;
  const label = document.createElement("label");
  label.title = swarm.name;
  label.append(box, swarm.name);
  return label;
}

function showRow() {
  Plotly.relayout("beeswarm", { shapes: rings() });
  drawWaterfall();
}

function showOutput() {
  byId("features").replaceChildren(...output().swarms.map(featureBox));
  return Promise.all([drawBeeswarm(), drawWaterfall()]);
}

for (const { unit } of data.outputs) byId("output").add(new Option(unit));
for (const label of data.rows) byId("row").add(new Option(label));
byId("output-choice").hidden = data.outputs.length === 1;
byId("ramp").style.background =
  `linear-gradient(to right, ${data.palette.slice(0, data.shades)})`;
byId("output").addEventListener("change", showOutput);
byId("features").addEventListener("change", drawBeeswarm);
byId("row").addEventListener("change", showRow);
showOutput().then(() => {
  byId("beeswarm").on("plotly_click", ({ points }) => {
    byId("row").selectedIndex = data.drawOrder[points[0].pointIndex];
    showRow();
  });
});
