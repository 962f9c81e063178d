// The plane from above: each class's region, the borders between them, and the points.

const REGION_OPACITY = 0.42;
const scratch = document.createElement("canvas");

// The leading class's colour, paler where the lead is small.
function regionMap(leads, scene) {
  const colours = scene.colours.map(rgb);
  return paintMap(scratch, scene.regionSide, (place) => {
    let best = 0;
    for (let c = 1; c < leads.length; c++) if (leads[c][place] > leads[best][place]) best = c;
    return [colours[best], REGION_OPACITY * Math.tanh(leads[best][place] / 2)];
  });
}

// Marching squares: in each cell, join the places on its sides where the values pass 0.
function traceZero(pen, values, side, size) {
  const cell = size / (side - 1);
  for (let row = 0; row < side - 1; row++) {
    for (let column = 0; column < side - 1; column++) {
      const at = row * side + column;
      const above = (values[at] > 0) + (values[at + 1] > 0) + (values[at + side] > 0) + (values[at + side + 1] > 0);
      if (above % 4 === 0) continue;
      const corners = [[0, 0], [1, 0], [1, 1], [0, 1]].map(([x, y]) => [column + x, row + y, values[at + y * side + x]]);
      let crossings = 0;
      corners.forEach(([x, y, value], corner) => {
        const [nextX, nextY, next] = corners[(corner + 1) % 4];
        if (value > 0 === next > 0) return;
        const share = value / (value - next);
        pen[crossings++ % 2 ? "lineTo" : "moveTo"](cell * (x + share * (nextX - x)), cell * (y + share * (nextY - y)));
      });
    }
  }
}

function drawRegions(canvas, frame, scene, unit) {
  const { pen, width } = blank(canvas);
  if (!frame) return;
  if (unit) {
    pen.globalAlpha = 0.7;
    return stretch(pen, paintMap(scratch, scene.unitSide, unitTint(insideOf(frame, scene), scene, unit.place)), width);
  }
  const leads = leadsOf(memberOf(frame, scene), scene);
  stretch(pen, regionMap(leads, scene), width);
  pen.beginPath();
  for (const values of leads.slice(1)) traceZero(pen, values, scene.regionSide, width); // every border has one of these on a side
  Object.assign(pen, { lineWidth: 1.4, globalAlpha: 0.6 });
  pen.stroke();
  drawGate(pen, frame, scene, width);
}

// Training points are filled, and validation points are rings.
function drawPoints(canvas, scene, { train, validation, aside, cursor } = scene) {
  const { pen, width, ink } = blank(canvas);
  const paper = paperOf(canvas);
  const radius = clamp((width / 24) * (train.length + validation.length + 200) ** -0.25, 1.6, 4.2);
  const pixel = (value) => (width * (value / scene.reach + 1)) / 2;
  const dot = ([x, y], size, fill, stroke, lineWidth) => {
    Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth });
    pen.beginPath();
    pen.arc(pixel(x), pixel(-y), size, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  };
  pen.globalAlpha = 0.85;
  for (const value of [-4, 0, 4]) {
    pen.fillText(short(value), pixel(value) - 3, width - 4);
    pen.fillText(short(value), 4, pixel(-value) + 4);
  }
  pen.fillText("x", width - 10, width - 4);
  pen.fillText("y", 4, 12);
  pen.globalAlpha = 1;
  for (const point of aside) dot(point, radius / 2, GREY, GREY, 0.5);
  for (const point of train) dot(point, scene.truth ? 1.5 * radius : radius, scene.colours[point[2]], paper, 0.7);
  for (const point of validation) dot(point, radius - 0.3, paper, scene.colours[point[2]], 1.3);
  if (cursor) dot(cursor, 8, "transparent", ink, 2);
}
