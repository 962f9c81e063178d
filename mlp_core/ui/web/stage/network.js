// The network: a map for each unit, a line for each weight, and + and − for its size.

const HEAD = matchMedia("(pointer: coarse)").matches ? 62 : 46; // pixels above the units, for each layer's buttons
const LARGEST_UNIT = 52;
const NEAR = 6; // pixels from a line that count as on it

class Diagram {
  columns = []; // of units: { layer, index, place, name, x, y, button, canvas }
  pointed = null; // the unit under the pointer or the keyboard
  line = null; // [source, unit] under the pointer
  head = make("div.head");
  lines = make("canvas.lines");
  units = make("div.units");
  tip = make("div.tip", { hidden: "" });

  constructor(stage) {
    this.stage = stage;
    this.card = new WeightCard(stage);
    this.board = make("div.board", {}, this.lines, this.units, this.tip, this.card.element);
    this.element = make("div.network", {}, this.head, this.board);
    this.lines.onpointermove = (event) => this.point(this.lineAt(event), event);
    this.lines.onpointerleave = () => this.point(null);
    this.lines.onclick = (event) => {
      const line = this.lineAt(event);
      if (line) this.open(line[1], line[0].index);
      else this.card.close();
    };
  }

  arrange() {
    const { scene, network } = this.stage;
    const form = JSON.stringify([scene.setup, scene.side, scene.member]);
    if (form !== this.form) {
      this.form = form;
      this.hidden = network.hidden; // runs ahead of the server, so that quick clicks all count
      this.pointed = this.line = this.card.unit = null;
      this.card.element.hidden = this.tip.hidden = true;
      this.build(scene, network);
    }
    this.position();
  }

  build(scene, { hidden, members, part }) {
    const resize = (label, sign, change, possible = true) => make("button.round", {
      "aria-label": label, title: label, "aria-disabled": !possible,
      onclick: () => {
        const wanted = change(this.hidden);
        if (possible && wanted.every(Boolean) && wanted.length <= scene.maxDepth) this.stage.act("resize", { hidden: (this.hidden = wanted) });
      },
    }, sign);
    refill(
      this.head,
      make("b", {}, (members > 1 ? `${part} ${scene.member ?? 1}` : "Network") + (scene.networks.length > 1 ? ` ${members > 1 ? "of " : ""}${"AB"[scene.side]}` : "")),
      resize("Remove a layer", "−", (now) => now.slice(0, -1), hidden.length > 0),
      make("span", {}, `${hidden.length || "no"} hidden layer${hidden.length > 1 ? "s" : ""}`),
      resize("Add a layer", "+", (now) => [...now, now.at(-1) ?? 4], hidden.length < scene.maxDepth),
      make("span.key.lab-muted", {}, ...["negative", "positive"].map((sign, at) => make("span", { style: `--colour:${scene.signColours[at]}` }, make("i.stroke"), sign))),
    );

    const shown = (width) => Array.from({ length: Math.min(width, scene.shownUnits) }, (_, index) => `unit ${index + 1}`);
    const [wider, narrower] = [(width) => scene.widths.find((w) => w > width), (width) => scene.widths.findLast((w) => w < width)];
    let place = 0;
    this.columns = [scene.inputs, ...hidden.map(shown), scene.outputs].map((names, layer) => names.map((label, index) => {
      const isHidden = layer > 0 && layer <= hidden.length;
      const name = isHidden ? `Layer ${layer}, ${label}` : `${layer ? "Output" : "Input"} ${label}`;
      const unit = { layer, index, label, name, place: place++, canvas: make("canvas") };
      const point = (pointed) => () => { this.pointed = pointed; this.stage.redraw(); };
      unit.button = make("button.unit", {
        "aria-label": name, onclick: () => layer && this.open(unit),
        onpointerenter: point(unit), onpointerleave: point(null), onblur: point(null),
        onfocus: () => unit.button.matches(":focus-visible") && point(unit)(),
      }, unit.canvas, isHidden ? "" : make(layer ? "span.after" : "span.before", {}, label));
      return unit;
    }));
    this.heads = this.columns.map((_, layer) => {
      const width = hidden[layer - 1];
      if (!width) return make("div.layer.lab-muted", {}, layer ? "outputs" : "inputs");
      const step = (next) => (now) => now.map((w, at) => (at === layer - 1 ? next(w) : w));
      return make("div.layer", {},
        resize(`Fewer units in layer ${layer}`, "−", step(narrower), width > 1),
        resize(`More units in layer ${layer}`, "+", step(wider), !!wider(width)),
        make("span.lab-muted", {}, width > scene.shownUnits ? `${scene.shownUnits} of ${width}` : `${width} unit${width > 1 ? "s" : ""}`));
    });
    refill(this.units, ...this.columns.flatMap((column, layer) => [this.heads[layer], ...column.map((unit) => unit.button)]));
  }

  position() {
    const { clientWidth: width, clientHeight: height } = this.board;
    const [left, right, gaps] = [this.stage.scene.inputs.length > 2 ? 36 : 18, 46, this.columns.length - 1];
    const row = Math.min((height - HEAD) / Math.max(...this.columns.map((column) => column.length)), 1.7 * LARGEST_UNIT);
    this.size = Math.floor(Math.min(LARGEST_UNIT, 0.84 * row, (0.55 * (width - left - right)) / (gaps + 0.55)));
    const gap = (width - left - right - this.size) / gaps;
    this.board.style.setProperty("--unit", `${this.size}px`);
    this.board.classList.toggle("crowded", gap < HEAD + 4);
    this.columns.forEach((column, layer) => {
      const x = left + this.size / 2 + layer * gap;
      this.heads[layer].style.left = `${x}px`;
      for (const unit of column) {
        Object.assign(unit, { x, y: (height + HEAD) / 2 + row * (unit.index - (column.length - 1) / 2) });
        Object.assign(unit.button.style, { left: `${x}px`, top: `${unit.y}px` });
      }
    });
  }

  open(unit, source) {
    if (this.frame) this.card.open(unit, this.columns[unit.layer - 1].map(({ label }) => label), source);
  }

  *connections() {
    for (const unit of this.columns.slice(1).flat()) for (const source of this.columns[unit.layer - 1]) yield [source, unit];
  }

  weight([source, unit]) {
    return this.frame.weights[unit.layer - 1][unit.index][source.index];
  }

  // Its control points are a third of the way along, so a line's height is a cubic in x.
  lineAt({ offsetX, offsetY }) {
    let [nearest, least] = [null, NEAR];
    for (const [source, unit] of this.frame ? this.connections() : []) {
      const t = (offsetX - source.x - this.size / 2) / (unit.x - source.x - this.size);
      const distance = Math.abs(source.y + (unit.y - source.y) * t * t * (3 - 2 * t) - offsetY);
      if (t >= 0 && t <= 1 && distance < least) [nearest, least] = [[source, unit], distance];
    }
    return nearest;
  }

  point(line, event) {
    this.line = line;
    this.tip.hidden = !line;
    this.lines.style.cursor = line ? "pointer" : "";
    if (line) Object.assign(this.tip.style, { left: `${event.offsetX}px`, top: `${event.offsetY}px` });
    this.stage.redraw();
  }

  draw(frame) {
    const { scene, network } = this.stage;
    const { pen } = blank(this.lines);
    const focus = this.pointed ?? this.card.unit;
    const thickest = this.size / 7;
    this.frame = frame;
    for (const [source, unit] of this.connections()) {
      const weight = frame ? this.weight([source, unit]) : 0;
      const strength = Math.tanh(Math.abs(weight) / 3);
      const pointed = this.line?.[0] === source && this.line[1] === unit;
      const dimmed = focus && focus !== source && focus !== unit;
      pen.strokeStyle = weight ? scene.signColours[+(weight > 0)] : GREY;
      pen.lineWidth = 0.8 + thickest * strength ** 1.5 + 1.5 * pointed;
      pen.globalAlpha = pointed ? 1 : (0.32 + 0.5 * strength) * (dimmed ? 0.25 : 1);
      const [from, to] = [source.x + this.size / 2, unit.x - this.size / 2];
      pen.lineCap = "butt";
      pen.beginPath();
      pen.moveTo(from, source.y);
      pen.bezierCurveTo((2 * from + to) / 3, source.y, (from + 2 * to) / 3, unit.y, to, unit.y);
      pen.stroke();
    }
    for (const unit of this.columns.flat()) {
      if (scene.truth) drawUnitCurve(unit, frame, scene, network);
      else paintMap(unit.canvas, scene.unitSide, frame ? unitTint(frame, scene, unit.place) : () => [[0, 0, 0], 0]);
      unit.button.classList.toggle("open", unit === this.card.unit);
    }
    if (this.line && frame) write(this.tip, `weight ${short(this.weight(this.line))}`);
    this.card.draw(frame);
  }
}
