// One logit as a surface above the plane, with the regions on the floor.

const FLOOR = 0.335; // half of the floor's side, and then the surface's height, in canvas widths
const HEIGHT = 0.44;
const FLATTEST = 1; // a logit that varies by less than this is not stretched to the full height

function drawSurface(canvas, frame, scene, { turn, tilt }) {
  const { pen, width, ink } = blank(canvas);
  if (!frame) return;
  const [side, shown] = [scene.surfaceSide, memberOf(frame, scene)];
  const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  const away = (x, y) => x * sin + y * cos;
  const project = (x, y, z) => [width * (0.5 + FLOOR * (x * cos - y * sin)), width * (0.76 - FLOOR * tilt * away(x, y) - HEIGHT * z)];

  const [corner, right, down] = [project(-1, 1, 0), project(1, 1, 0), project(-1, -1, 0)];
  pen.save();
  pen.transform(right[0] - corner[0], right[1] - corner[1], down[0] - corner[0], down[1] - corner[1], ...corner);
  stretch(pen, regionMap(leadsOf(shown, scene), scene), 1);
  drawGate(pen, frame, scene, 1);
  pen.restore();
  Object.assign(pen, { globalAlpha: 0.3, lineWidth: 1 });
  trace(pen, [corner, right, project(1, -1, 0), down, corner]);
  pen.stroke();
  pen.globalAlpha = 0.75;
  pen.fillText("x", ...project(0, -1.18, 0));
  pen.fillText("y", ...project(1.14, 0, 0));

  const [low, high] = shown.spans[scene.surface];
  const codes = mapsOf(shown, "surfaces", side, Uint8Array)[scene.surface];
  const scale = Math.min(1, (high - low) / FLATTEST) / 255;
  const vertex = (column, row) => [(2 * column) / (side - 1) - 1, 1 - (2 * row) / (side - 1), 0.12 + scale * codes[row * side + column]];
  const tiles = Array.from({ length: (side - 1) ** 2 }, (_, at) => {
    const [column, row] = [at % (side - 1), Math.floor(at / (side - 1))];
    return [vertex(column, row), vertex(column + 1, row), vertex(column + 1, row + 1), vertex(column, row + 1)];
  });
  const colour = rgb(scene.colours[scene.surface]);
  Object.assign(pen, { globalAlpha: 1, lineWidth: 0.5, strokeStyle: "#1d203055" });
  for (const tile of tiles.sort((a, b) => away(...b[0]) - away(...a[0]))) { // the far ones first
    const pale = clamp(0.85 - 0.75 * tile[0][2], 0, 1);
    const light = clamp(0.95 + 1.2 * (tile[1][2] - tile[0][2]), 0.7, 1.05);
    pen.fillStyle = `rgb(${colour.map((part) => light * (part + pale * (255 - part)))})`;
    pen.globalAlpha = isOwned(frame, scene, (tile[0][0] + tile[2][0]) / 2, (tile[0][1] + tile[2][1]) / 2) ? 1 : 0.25;
    trace(pen, tile.map((place) => project(...place)));
    pen.fill();
    pen.stroke();
  }
  Object.assign(pen, { fillStyle: ink, globalAlpha: 0.75 });
  pen.fillText(`${scene.classes[scene.surface]} logit: ${short(low)} to ${short(high)}`, 8, 16);
}

// A drag or an arrow key turns it.
function letTurn(canvas, stage) {
  const turn = (across, down) => {
    if (stage.scene.surface === null) return;
    stage.angle = { turn: stage.angle.turn + across / 90, tilt: clamp(stage.angle.tilt + down / 300, 0.05, 0.5) };
    stage.redraw();
  };
  let last;
  canvas.addEventListener("pointerdown", (event) => { last = event; canvas.setPointerCapture(event.pointerId); });
  canvas.addEventListener("pointermove", (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    turn(event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  });
  onArrows(canvas, (across, down) => turn(15 * across, 15 * down));
}
