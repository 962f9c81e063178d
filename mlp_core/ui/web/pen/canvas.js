// Makes streamlit-drawable-canvas show given strokes at once. Its `initial_drawing` would come from
// the server, too late: it wipes out whatever was drawn meanwhile. So the canvas's own module is
// called here, the way Streamlit calls it. tests/browser/test_pen.py guards the private names.

const LOOK_AGAIN_MS = 30;

// The toolbar's edit mode would move strokes without changing their points.
const NO_TOOLBAR = new CSSStyleSheet();
NO_TOOLBAR.replaceSync(".dc-toolbar { display: none !important } .dc-canvas { outline: none !important }");

class Canvas {
  loads = 0; // the canvas reloads only for a drawing that differs from the last one it was given

  // `onReset` is called whenever Streamlit has set the canvas up again, as for a new theme.
  constructor(root, mount, look, onReset) {
    Object.assign(this, { root, mount, look, watcher: new MutationObserver(onReset) });
    this.watcher.observe(root, { subtree: true, attributeFilter: ["data-pinned"] });
    root.adoptedStyleSheets = [NO_TOOLBAR];
  }

  // Waits for the canvas inside `pad`, which loads later than this file.
  static async within(pad, look, onReset) {
    while (pad.isConnected) {
      const root = pad.querySelector('[data-testid="stBidiComponentIsolated"]')?.shadowRoot;
      const script = document.querySelector('script[src*="streamlit_drawable_canvas"]');
      if (script && root?.querySelector("canvas.upper-canvas")) {
        return new Canvas(root, (await import(script.src)).default, look, onReset);
      }
      await new Promise((resolve) => setTimeout(resolve, LOOK_AGAIN_MS));
    }
  }

  show(strokes) {
    if (!this.root.isConnected) return;
    const { side, strokeWidth, strokeColor } = this.look;
    const style = { fill: null, stroke: strokeColor, strokeWidth, strokeLineCap: "round", strokeLineJoin: "round" };
    const objects = strokes.map(({ points }) => ({ type: "Path", path: smoothPath(points), ...style }));
    const data = {
      initialDrawing: { objects, loads: ++this.loads },
      drawingMode: "freedraw",
      canvasWidth: side,
      canvasHeight: side,
      strokeWidth,
      strokeColor,
      backgroundImageURL: null,
    };
    this.mount({ data, parentElement: this.root, setStateValue: () => {} });
    this.watcher.takeRecords();
  }
}

// As the canvas draws under the pen: curves from one step's middle to the next.
function smoothPath(points) {
  const curves = points.slice(1).map(([x, y], i) => ["Q", ...points[i], (points[i][0] + x) / 2, (points[i][1] + y) / 2]);
  const [x, y] = points.at(-1);
  return [["M", ...points[0]], ...curves, ["L", x + 0.01, y]]; // a tap needs some length to show
}
