// A table from the server that may change while it is in use. It reports clicks and ticks.

const ANSWER_MS = 5000; // for so long, ticks stand against a server that has not caught up

const boxes = (box) => [...box.querySelectorAll("input[value]")];
const ticks = (box) => boxes(box).filter((tick) => tick.checked).map((tick) => tick.value).join();

function show(box) {
  if (box.held || box.shown === box.given) return;
  const focused = box.querySelector(":focus")?.dataset.name;
  box.innerHTML = box.shown = box.given;
  if (focused) box.querySelector(`[data-name="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  if (ticks(box) === box.sent?.ticks) box.sent = null;
  if (Date.now() - box.sent?.time < ANSWER_MS) {
    for (const tick of boxes(box)) tick.checked = box.sent.ticks.split(",").includes(tick.value);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  let box = parentElement.querySelector(".lab-sheet");
  if (!box) {
    box = parentElement.appendChild(document.createElement("div"));
    box.className = "lab-sheet";
  }
  box.given = data;
  show(box);
  box.onpointerdown = () => { box.held = true; }; // a click is lost if its button is replaced
  box.onpointerup = box.onpointerleave = () => setTimeout(() => { box.held = false; show(box); }, 50);
  box.onclick = ({ target }) => {
    const button = target.closest("button[data-name]");
    if (button) setTriggerValue("pick", button.dataset.name);
  };
  box.onchange = ({ target }) => {
    if (!target.hasAttribute("value")) for (const tick of boxes(box)) tick.checked = target.checked;
    box.sent = { ticks: ticks(box), time: Date.now() };
    setTriggerValue("pick", `ticks:${box.sent.ticks}`); // all of them, so that the latest will do
  };
}
