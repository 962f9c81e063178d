// HTML from the server, in which a click on anything with data-pick is reported back.
export default function ({ data, parentElement, setTriggerValue }) {
  let box = parentElement.querySelector(".lab-clickable");
  if (!box) {
    box = parentElement.appendChild(document.createElement("div"));
    box.className = "lab-clickable";
  }
  if (box.given !== data) {
    const focused = box.querySelector(":focus")?.dataset.pick;
    box.innerHTML = box.given = data;
    if (focused) box.querySelector(`[data-pick="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
  box.onclick = (event) => {
    const picked = event.target.closest("[data-pick]");
    if (!picked) return;
    const { left, top, width, height } = picked.getBoundingClientRect();
    const place = `${(event.clientX - left) / width},${(event.clientY - top) / height}`;
    setTriggerValue("pick", picked.matches(".lab-plane") ? place : picked.dataset.pick);
  };
}
