// Which expert owns which part of the plane.

const gateOf = (frame, scene) => (frame.gate ? mapsOf(frame, "gate", scene.gateSide, Int16Array) : []);

// Whether the chosen expert, if there is one, has the largest share at x, y from −1 to 1.
function isOwned(frame, scene, x, y) {
  const [own, last] = [gateOf(frame, scene)[scene.member - 1], scene.gateSide - 1];
  return !own || own[Math.round((last * (1 - y)) / 2) * scene.gateSide + Math.round((last * (1 + x)) / 2)] >= 0;
}

// The borders are dashed, and what is not the chosen expert's is veiled.
function drawGate(pen, frame, scene, size) {
  const [leads, side] = [gateOf(frame, scene), scene.gateSide];
  const own = leads[scene.member - 1];
  if (own) {
    const paper = paperOf(pen.canvas).match(/[\d.]+/g).map(Number);
    pen.globalAlpha = 1;
    stretch(pen, paintMap(scratch, side, (place) => [paper, own[place] < 0 ? 0.8 : 0]), size);
  }
  pen.save();
  pen.beginPath();
  for (const values of own ? [own] : leads.slice(1)) traceZero(pen, values, side, size);
  pen.setLineDash([size / 60, size / 20]); // it starts again in each cell
  Object.assign(pen, { lineWidth: size / 130, lineCap: "butt", globalAlpha: 0.9 });
  pen.stroke();
  pen.restore();
}

// Each expert's number, in the middle of its part. They lie above the points.
function numberExperts(box, frame, scene) {
  const side = scene.gateSide;
  const leads = frame && scene.surface === null ? gateOf(frame, scene) : [];
  if (box.children.length !== leads.length) box.replaceChildren(...leads.map((_, at) => make("b", {}, at + 1)));
  leads.forEach((values, at) => {
    const places = [...values.keys()].filter((place) => values[place] > 0);
    const middle = (along) => `${(100 * places.reduce((sum, place) => sum + along(place), 0)) / places.length / (side - 1)}%`;
    box.children[at].hidden = !places.length;
    Object.assign(box.children[at].style, { left: middle((place) => place % side), top: middle((place) => Math.floor(place / side)) });
  });
}
