// Three rules for every page: a number box takes a decimal comma, a double click is one press, and
// a main button waits while a number box holds no valid number.

const BUTTONS = ".stButton button, .stFormSubmitButton button, button[data-pick], button[data-stores]";
const REPEATABLE = '[class*="-repeatable"] button'; // see controls.repeatable
const MAIN = '[data-testid="stBaseButton-primary"], [data-stores]';
const DOUBLE_TAP_MS = 300; // a phone may not count its taps
const UNFOLDING_MS = 600; // until then, a box in a fold cannot take the focus
const THOUSANDS = /^-?[1-9]\d*\.\d{3}$/;
const COMMA_GROUPS = (10000).toLocaleString(navigator.language).includes(",");

const on = (name, listener) => addEventListener(name, listener, true); // before the page hears of it
const type = (text) => document.execCommand("insertText", false, text);
// Streamlit does not mark the boxes for whole numbers. A table's column may step by 1, but has no real limit.
const isWhole = (box) => Number.isInteger(Number(box.step)) && Number.isSafeInteger(Number(box.max));
const hasFraction = (box) => box.type === "number" && isWhole(box) && box.valueAsNumber % 1;

function complain(box) {
  const number = isWhole(box) ? "a whole number" : "a number";
  box.setCustomValidity(box.value === "" || hasFraction(box) ? `Type ${number}.` : `Type ${number} from ${box.min} to ${box.max}.`);
  box.reportValidity();
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// The box itself drops a comma, so that 39,5 would be 395. Here it becomes a point at once. It was
// a thousands mark if three digits follow, and then another mark or, as in English, nothing.
function takeCommas() {
  let mark = null; // the last that was typed into the box in focus
  const ungroup = (box) => {
    if (!THOUSANDS.test(box.value)) return;
    const digits = box.value.replace(".", "");
    box.select();
    type(digits);
  };
  const finish = ({ target }) => {
    const groups = mark && (isWhole(target) || (mark === "," && COMMA_GROUPS));
    if (groups && target === document.activeElement) ungroup(target);
    mark = null;
  };
  on("beforeinput", (event) => {
    if (event.target.type !== "number" || !/[.,]/.test(event.data ?? "")) return;
    event.preventDefault();
    for (const character of event.data.trim()) {
      if (".,".includes(character)) {
        if (mark) ungroup(event.target);
        mark = character;
      }
      type(character.replace(",", "."));
    }
  });
  on("keydown", (event) => ["Enter", "Tab"].includes(event.key) && finish(event));
  on("pointerdown", ({ target }) => target === document.activeElement || finish({ target: document.activeElement }));
  on("focusout", () => { mark = null; });
}

// The second click is dropped wherever it lands: by then a dialog or another button may be there.
function pressOnce() {
  let pressed = null; // by the last click
  const isSecond = ({ detail, target, timeStamp }) =>
    pressed && (detail > 1 || (pressed.button.contains(target) && timeStamp - pressed.time < DOUBLE_TAP_MS));
  const once = (target) => (target.closest?.(REPEATABLE) ? null : target.closest?.(BUTTONS));
  on("keydown", (event) => event.repeat && event.key === "Enter" && once(event.target) && swallow(event));
  on("click", (event) => {
    if (isSecond(event)) return swallow(event);
    const button = once(event.target);
    pressed = button && { button, time: event.timeStamp };
  });
}

// Streamlit keeps an invalid number from the server, which would go ahead with the one before it.
// A form checks its own boxes.
function waitForNumbers() {
  const isInvalid = (box) => !box.disabled && !box.closest('[data-testid="stForm"], [hidden]')
    && (box.value === "" || hasFraction(box) || box.validity.rangeUnderflow || box.validity.rangeOverflow);
  const check = (event) => {
    const box = event.target.closest?.(MAIN) && [...document.querySelectorAll('input[type="number"]')].find(isInvalid);
    if (!box) return;
    swallow(event); // at mousedown too, or an empty box would lose the focus and get its old number back
    if (event.type !== "click") return;
    const fold = box.closest("details:not([open])");
    fold?.querySelector("summary").click();
    setTimeout(() => {
      box.scrollIntoView({ block: "center" });
      complain(box);
    }, fold ? UNFOLDING_MS : 0);
  };
  // Streamlit would cut 2.5 down to 2 without a word.
  on("focusout", (event) => hasFraction(event.target) && swallow(event));
  on("keydown", (event) => {
    if (!["Enter", "Tab"].includes(event.key) || !hasFraction(event.target)) return;
    if (event.key === "Enter") swallow(event);
    complain(event.target);
  });
  on("mousedown", check);
  on("click", check);
  on("invalid", (event) => event.target.type === "number" && event.stopPropagation()); // Streamlit would cancel the message
  on("input", ({ target }) => target.type === "number" && target.setCustomValidity(""));
}

export default function () {
  if (window.labPresses) return;
  window.labPresses = true;
  takeCommas();
  waitForNumbers();
  pressOnce();
}
