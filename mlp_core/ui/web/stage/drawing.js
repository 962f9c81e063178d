// What all parts of the Playground's stage draw with.

const GREY = "#8a8fa3";

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const short = (value) => (Math.abs(value) >= 1e4 ? value.toExponential(1) : String(+value.toPrecision(3))).replace("-", "−");

const paperOf = (canvas) => getComputedStyle(canvas.closest(".lab-stage")).backgroundColor;

// make("b.big", { title: "…" }, "text"). Text never becomes markup.
function make(name, attributes = {}, ...children) {
  const [kind, ...classes] = name.split(".");
  const element = document.createElement(kind);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element.setAttribute(key, value);
  }
  element.append(...children);
  return element;
}

// Changing a text node is cheaper than replacing it, which has the page's styles checked again.
function write(element, text) {
  if (element.textContent === text) return;
  if (text && element.firstChild) element.firstChild.data = text;
  else element.textContent = text;
}

// Replaces a box's content, and leaves the keyboard on the control of the same name.
function refill(box, ...children) {
  const name = (control) => control.getAttribute("aria-label") ?? control.textContent;
  const focused = box.contains(document.activeElement) && name(document.activeElement);
  box.replaceChildren(...children);
  if (focused) [...box.querySelectorAll("button")].find((button) => name(button) === focused)?.focus({ preventScroll: true });
}

// A cleared canvas, sharp on any screen, to draw on in CSS pixels.
function blank(canvas) {
  const [width, height, density] = [canvas.clientWidth, canvas.clientHeight, Math.min(devicePixelRatio, 2)];
  const [across, down] = [Math.round(width * density), Math.round(height * density)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.setTransform(density, 0, 0, density, 0, 0);
  pen.clearRect(0, 0, width, height);
  const { color, fontFamily } = getComputedStyle(canvas);
  Object.assign(pen, { globalAlpha: 1, lineCap: "round", lineJoin: "round", font: `12px ${fontFamily}`, textAlign: "left", fillStyle: color, strokeStyle: color });
  return { pen, width, height, ink: color };
}

// Fills a small square canvas. `tint` gives each place its [red, green, blue] and its opacity.
function paintMap(canvas, side, tint) {
  if (canvas.width !== side) canvas.width = canvas.height = side;
  const image = new ImageData(side, side);
  for (let place = 0; place < side * side; place++) {
    const [colour, opacity] = tint(place);
    for (let part = 0; part < 3; part++) image.data[4 * place + part] = colour[part];
    image.data[4 * place + 3] = 255 * opacity;
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// A map's outermost places lie on the edges of the plane, so half of each is cut off.
function stretch(pen, map, size) {
  pen.drawImage(map, 0.5, 0.5, map.width - 1, map.height - 1, 0, 0, size, size);
}

function trace(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

function onArrows(element, move) {
  element.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    move(...way);
  });
}
