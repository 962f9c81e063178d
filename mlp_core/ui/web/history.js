// One click is one step of the Back button. Streamlit adds a step whenever the server completes
// the address, so that Back would otherwise seem to do nothing, or show half of a change.
// What is marked data-no-history changes the address and makes no step.
export default function () {
  if (window.labHistory) return;
  window.labHistory = true;
  let acted = false;
  for (const name of ["click", "pointerup", "keydown"]) {
    addEventListener(name, ({ target }) => { acted = !target.closest?.("[data-no-history]"); }, true);
  }
  addEventListener("popstate", () => { acted = false; });
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    (acted ? push : history.replaceState.bind(history))(...entry);
    acted = false;
  };
}
