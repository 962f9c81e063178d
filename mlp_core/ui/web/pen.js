// The canvas waits 200 ms after pen-up before it sends. Pressing its own send button skips the
// wait. Its toolbar is hidden, since edit mode would move strokes without changing their paths.
// The class names are private to streamlit-drawable-canvas: tests/browser/test_predict.py guards them.

const HIDE_TOOLBAR = new CSSStyleSheet();
HIDE_TOOLBAR.replaceSync(".dc-toolbar { display: none !important } .dc-canvas { outline: none !important }");

function canvasRoot(event) {
  const root = event.composedPath()[0].getRootNode?.();
  if (!root?.querySelector?.("canvas.upper-canvas")) return null;
  if (!root.adoptedStyleSheets.includes(HIDE_TOOLBAR)) root.adoptedStyleSheets.push(HIDE_TOOLBAR);
  return root;
}

export default function () {
  if (window.labPen) return;
  window.labPen = true;
  let drawingOn = null;
  // pointerover does not leave a shadow root when the pointer moves within it; pointermove does.
  window.addEventListener("pointermove", canvasRoot, true);
  window.addEventListener("pointerdown", (event) => { drawingOn = canvasRoot(event); }, true);
  const send = () => {
    const root = drawingOn;
    drawingOn = null;
    // The timeout lets the canvas finish the stroke first.
    if (root) setTimeout(() => root.querySelector('.dc-toolbar button[aria-label="Update the app with this drawing"]').click());
  };
  window.addEventListener("mouseup", send, true);
  window.addEventListener("touchend", send, true);
}
