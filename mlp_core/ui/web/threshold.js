// A threshold that is dragged along its curves. Python sends what to show at every stop.

function show(box, place) {
  const { texts, dots, value } = box.stops[place];
  const slider = box.querySelector("input");
  slider.value = box.place = place;
  slider.ariaValueText = texts.threshold;
  for (const part of box.querySelectorAll("[data-text]")) part.textContent = texts[part.dataset.text];
  for (const chip of box.querySelectorAll("[data-stop]")) chip.ariaPressed = +chip.dataset.stop === place;
  for (const [name, [x, y]] of Object.entries(dots)) {
    const dot = box.querySelector(`[data-curve=${name}] circle`);
    dot.setAttribute("cx", x);
    dot.setAttribute("cy", y);
  }
  box.querySelector(".keep")?.toggleAttribute("disabled", value === 0); // the model as it is
}

function nearest(box, curve, { clientX, clientY }) {
  const { left, top, width, height } = curve.getBoundingClientRect();
  const [x, y] = [(100 * (clientX - left)) / width, (100 * (clientY - top)) / height];
  const gaps = box.stops.map(({ dots }) => dots[curve.dataset.curve]).map(([a, b]) => Math.hypot(a - x, b - y));
  return gaps.indexOf(Math.min(...gaps));
}

export default function ({ data, parentElement, setTriggerValue }) {
  let box = parentElement.querySelector(".lab-clickable");
  if (!box) {
    box = parentElement.appendChild(document.createElement("div"));
    box.className = "lab-clickable";
  }
  box.stops = data.stops;
  // The server's echo of an earlier move must not pull the threshold back.
  const isEcho = box.given === data.html && box.sent.has(data.at);
  if (box.given !== data.html) box.innerHTML = box.given = data.html;
  if (!isEcho) {
    box.sent = new Set([data.at]);
    show(box, data.at);
  }

  const send = (name) => {
    box.sent.add(box.place);
    setTriggerValue(name, box.stops[box.place].value);
  };
  const drag = (event) => box.held && show(box, nearest(box, box.held, event));
  box.onpointerdown = (event) => {
    box.held = event.target.closest("[data-curve]");
    box.held?.setPointerCapture(event.pointerId);
    drag(event);
  };
  box.onpointermove = drag;
  box.onpointerup = box.onpointercancel = () => {
    if (box.held) send("move");
    box.held = null;
  };
  box.oninput = (event) => show(box, +event.target.value);
  box.onchange = () => send("move");
  box.onclick = ({ target }) => {
    if (target.matches(".keep")) return send("keep");
    if (!target.dataset.stop) return;
    show(box, +target.dataset.stop);
    send("move");
  };
}
