// HTML from the server, in which a click on anything with data-pick is reported back.

// The keyboard stays on its button or, if that has gone, on the one that took its place.
function refill(box, html) {
  const buttons = () => [...box.querySelectorAll("[data-pick]")];
  const focused = box.querySelector("[data-pick]:focus");
  const place = buttons().indexOf(focused);
  box.innerHTML = html;
  if (!focused) return;
  const same = buttons().findLast((button) => button.dataset.pick === focused.dataset.pick);
  (same ?? buttons()[place] ?? buttons().at(-1))?.focus({ preventScroll: true });
}

export default function ({ data, parentElement, setTriggerValue }) {
  let box = parentElement.querySelector(".lab-clickable");
  if (!box) {
    box = parentElement.appendChild(document.createElement("div"));
    box.className = "lab-clickable";
  }
  if (box.given !== data) refill(box, (box.given = data));
  box.onkeydown = (event) => { // a part of an SVG is a button only by its role
    if (!["Enter", " "].includes(event.key) || event.target.role !== "button") return;
    event.preventDefault();
    setTriggerValue("pick", event.target.dataset.pick);
  };
  box.onclick = (event) => {
    const picked = event.target.closest("[data-pick]");
    if (!picked) return;
    const { left, top, width, height } = picked.getBoundingClientRect();
    const place = `${(event.clientX - left) / width},${(event.clientY - top) / height}`;
    setTriggerValue("pick", picked.matches(".lab-plane") ? place : picked.dataset.pick);
  };
}
