// Curve fitting: the network's curve among the points, and what each unit adds to it.

const PART_COLOURS = ["#00a088", "#cf5fa5", "#b8a000", "#c0392b", "#1fa9d6", "#a9714b", "#ee7d1a", "#3b8fe8"]; // the signs' colours last
const FAR = 1e3; // times the height of the picture: a canvas leaves out a line that ends much further off

// A unit of the last hidden layer has the colour of its part.
function colourOf(unit, { hidden }) {
  return unit.layer > 0 && unit.layer === hidden.length ? PART_COLOURS[unit.index] : null;
}

// Heights from the left edge to the right one, of which ±reach fill the square.
function plot(pen, heights, size, reach, style) {
  Object.assign(pen, style);
  trace(pen, Array.from(heights, (height, at) => [(size * at) / (heights.length - 1), (size * (1 - clamp(height / reach, -FAR, FAR))) / 2]));
  pen.stroke();
}

// Of a layer too wide to show, only the part of the unit that is pointed at is drawn.
function drawFit(canvas, frame, scene, network, unit) {
  const { pen, width, ink } = blank(canvas);
  const line = (heights, strokeStyle, lineWidth, globalAlpha) => plot(pen, heights, width, scene.reach, { strokeStyle, lineWidth, globalAlpha });
  line([0, 0], ink, 1, 0.12);
  pen.setLineDash([4, 5]);
  line(scene.truth, ink, 1.3, 0.5);
  pen.setLineDash([]);
  if (!frame) return;
  const [units, parts] = ["units", "parts"].map((field) => listsOf(frame, field, scene.curvePlaces, Float32Array));
  const picked = unit && colourOf(unit, network) ? unit.index : null;
  parts.forEach((heights, index) => {
    if (index === picked) line(heights, PART_COLOURS[index], 3, 1);
    else if (network.hidden.at(-1) <= scene.shownUnits) line(heights, PART_COLOURS[index], 1.5, unit ? 0.2 : 0.85);
  });
  if (unit && picked === null && unit.layer <= network.hidden.length) line(units[unit.place], GREY, 3, 1);
  line(units.at(-1), ink, 2.2, 1);
}

// A unit's own answer along x, in its square.
function drawUnitCurve(unit, frame, scene, network) {
  const { pen, width, ink } = blank(unit.canvas);
  plot(pen, [0, 0], width, 1, { lineWidth: 1, globalAlpha: 0.15 });
  if (!frame) return;
  const heights = listsOf(frame, "units", scene.curvePlaces, Float32Array)[unit.place];
  const reach = unit.layer > network.hidden.length ? scene.reach : 1.2 * Math.max(1, ...heights.map(Math.abs));
  plot(pen, heights, width, reach, { strokeStyle: colourOf(unit, network) ?? ink, lineWidth: 2, globalAlpha: 1 });
}

function fitKey(scene) {
  const entry = (kind, name) => make("span", {}, make(`i.stroke.${kind}`), name);
  const parts = scene.networks.some(({ hidden }) => hidden.at(-1) <= scene.shownUnits) ? [entry("part", "units' parts")] : [];
  return make("span.fit-key.lab-muted", {}, entry("answer", "network"), ...parts, entry("truth", "true curve"));
}
