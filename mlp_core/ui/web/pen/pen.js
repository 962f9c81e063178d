// The drawing belongs to the browser: strokes, Undo and Clear take effect here at once, and the
// server gets copies. It lasts from page to page, and through a reconnect or a reload.

const KEPT = "mlp-lab-drawing";
const LEAST_STEP = 1; // canvas pixels between two points
const TAP = 6; // canvas pixels that a tap may slip

let strokes = []; // each has its points, and an id that is higher than all before it
let cleared = []; // what Undo brings back, just after Clear
let moving = null; // the pointer that is down, and its stroke
let lastId = Date.now();
let taken = 0; // the id up to which the server has used strokes up
let pad, canvas, look;

const asking = new Asking("pen", () => ({ strokes, moving: Boolean(moving) }), () => !strokes.length);
const anew = (old) => old.map(({ points }) => ({ id: ++lastId, points }));
const repaint = () => moving || canvas?.show(strokes); // loading would cut off a stroke

function change(to) {
  strokes = to;
  if (strokes.length) asking.tell({ urgent: true });
  else asking.tellWiped();
  showState();
  setTimeout(repaint); // after the canvas has ended its own stroke
}

function showState() {
  pad.dataset.blank = !strokes.length;
  document.body.classList.toggle("lab-pen-down", Boolean(moving));
}

function undo() {
  change(cleared.length ? anew(cleared) : strokes.slice(0, -1));
  cleared = [];
  repaint();
}

function clear() {
  if (!strokes.length) return;
  cleared = strokes;
  change([]);
  repaint();
}

function placeOf(event) {
  const { left, top, width } = moving.surface.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top].map((far) => Math.round((10 * far * look.side) / width) / 10);
}

function penDown(event) {
  const surface = event.composedPath()[0];
  if (!surface.matches?.("canvas.upper-canvas")) return beforeOtherControls(event);
  if (!event.isPrimary || event.button) return;
  const stroke = { id: ++lastId, points: [] };
  moving = { pointer: event.pointerId, surface, points: stroke.points };
  stroke.points.push(placeOf(event));
  [strokes, cleared] = [[...strokes, stroke], []];
  showState();
}

function penMove(event) {
  if (event.pointerId !== moving?.pointer) return;
  const [x, y] = placeOf(event);
  const [lastX, lastY] = moving.points.at(-1);
  if (Math.hypot(x - lastX, y - lastY) < LEAST_STEP) return;
  moving.points.push([x, y]);
  if (!isTap(moving.points)) asking.tell({ urgent: false });
}

function penUp(event) {
  if (event.pointerId !== moving?.pointer) return;
  const box = isTap(moving.points) && boxAt(event);
  moving = null;
  change(box ? strokes.slice(0, -1) : strokes); // a tap on one of several digits leaves no dot,
  if (box) box.click(); // but chooses it
}

function isTap(points) {
  return points.every(([x, y]) => Math.hypot(x - points[0][0], y - points[0][1]) < TAP);
}

function boxAt({ clientX: x, clientY: y }) {
  return [...pad.querySelectorAll(".lab-boxes button")].find((box) => {
    const { left, right, top, bottom } = box.getBoundingClientRect();
    return left <= x && x <= right && top <= y && y <= bottom;
  });
}

// Another control may use the drawing, or leave the page: it must not overtake the last stroke.
function beforeOtherControls(event) {
  if (!moving && !event.target.closest?.(".lab-pen")) asking.handOver();
}

function heard() {
  const { relay } = asking;
  if (!relay || !pad.isConnected) return;
  if (relay.taken > taken) {
    taken = relay.taken;
    const used = strokes.filter(({ id }) => id <= taken);
    if (used.length === strokes.length) clear();
    else change(strokes.slice(used.length));
  }
  asking.catchUp();
}

function start() {
  window.labPen = asking;
  addEventListener("pointerdown", penDown, true);
  addEventListener("pointermove", penMove, true);
  addEventListener("pointerup", penUp, true);
  addEventListener("pointercancel", penUp, true);
  addEventListener("keydown", beforeOtherControls, true);
  addEventListener("lab-reply", heard);
  addEventListener("pagehide", () => sessionStorage.setItem(KEPT, JSON.stringify(strokes)));
  if (performance.getEntriesByType("navigation")[0].type === "reload") {
    strokes = anew(JSON.parse(sessionStorage.getItem(KEPT) ?? "[]"));
  }
}

export default async function ({ data, parentElement }) {
  const place = parentElement.closest(".st-key-pad"); // none, if the visitor has already left it
  if (!place || parentElement.querySelector(".lab-pen")) return;
  parentElement.insertAdjacentHTML("beforeend", data.buttons);
  parentElement.querySelector(".undo").onclick = undo;
  parentElement.querySelector(".clear").onclick = clear;
  [pad, look] = [place, data.look];
  if (!window.labPen) start();
  showState();
  heard();
  canvas = (await Canvas.within(pad, look, repaint)) ?? canvas;
  if (strokes.length) repaint();
}
