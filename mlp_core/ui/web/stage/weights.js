// A card with one unit's weights and bias, to read and to set.

const SLIDER_REACH = 5;

class WeightCard {
  unit = null; // { layer, index, name }, with the index counted from 0
  rows = [];
  element = make("div.card", { role: "group", hidden: "", onkeydown: (event) => event.key === "Escape" && this.close() });

  constructor(stage) {
    this.stage = stage;
  }

  // `sources` names what the unit's weights come from, and `chosen` is the one that was clicked.
  open(unit, sources, chosen = 0) {
    const { scene, network } = this.stage;
    this.stage.play(false);
    this.unit = unit;
    this.rows = [...sources, "bias"].map((source, place) => {
      const isBias = place === sources.length;
      const min = network.convex && unit.layer > 1 && !isBias ? 0 : -scene.maxWeight;
      const label = isBias ? "Bias" : `Weight from ${source}`;
      const number = make("input", { type: "number", step: "any", required: "", min, max: scene.maxWeight, "aria-label": label });
      const slider = make("input", { type: "range", step: 0.05, min: Math.max(min, -SLIDER_REACH), max: SLIDER_REACH, "aria-label": `${label}, roughly` });
      const row = { number, slider, element: make("div", {}, make("span", {}, isBias ? "bias" : `from ${source}`), slider, number) };
      const send = () => {
        if (!number.reportValidity()) return;
        row.typed = false;
        this.stage.play(false);
        this.stage.weigh([this.stage.shownFrame, unit.layer, unit.index + 1, isBias ? 0 : place + 1, +number.value]);
      };
      number.readOnly = slider.disabled = network.members > 1;
      number.oninput = () => { row.typed = true; };
      slider.oninput = () => { row.typed = true; number.value = slider.value; };
      number.onchange = slider.onchange = send;
      return row;
    });
    const hints = [
      network.members > 1 ? "With one member, you can set them too." : "Training goes on from what you set.",
      network.convex && unit.layer > 1 && "Convex: no weight here is negative.",
      network.norm && unit.layer <= network.hidden.length && `${network.norm} rescales this sum.`,
      network.residual.includes(unit.layer) && `Residual: unit ${unit.index + 1} of the layer before is added to its answer.`,
    ];
    this.element.setAttribute("aria-label", `Weights of ${unit.name}`);
    this.element.replaceChildren(
      make("header", {}, make("b", {}, unit.name), make("button.round", { "aria-label": "Close", onclick: () => this.close() }, "×")),
      ...this.rows.map((row) => row.element),
      make("p.lab-muted", {}, hints.filter(Boolean).join(" ")),
    );
    this.element.hidden = false;
    this.element.classList.toggle("left", unit.layer > (network.hidden.length + 1) / 2); // away from the unit
    this.drawn = null;
    this.stage.redraw();
    this.rows[chosen].element.className = "chosen";
    this.rows[chosen][matchMedia("(pointer: coarse)").matches ? "slider" : "number"].focus({ preventScroll: true });
  }

  close() {
    if (this.element.contains(document.activeElement)) this.unit?.button.focus({ preventScroll: true });
    this.unit = null;
    this.element.hidden = true;
    this.stage.redraw();
  }

  draw(frame) {
    if (!this.unit || !frame || frame === this.drawn) return;
    this.drawn = frame;
    frame.weights[this.unit.layer - 1][this.unit.index].forEach((value, place) => {
      const row = this.rows[place];
      if (!row.typed) row.number.value = row.slider.value = value;
    });
  }
}
