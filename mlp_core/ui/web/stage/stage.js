// The stage: it plays the frames that Python computed, and passes the visitor's actions back.

const FRAME_MS = 1000 / 30;
const STACKED = matchMedia("(max-width: 980px)"); // as in playground.css: the network is below the plane

// One network's plane, with its name above and its scores below.
class Screen {
  title = make("button.title");
  picture = make("canvas");
  points = make("canvas.points", { tabindex: 0, role: "img" });
  numbers = make("div.numbers", { "aria-hidden": true });
  notice = make("div.notice", { role: "alert" });
  scores = ["training", "validation"].map(() => ({ score: make("b"), loss: make("span.lab-muted") }));

  constructor(stage, side) {
    this.title.onclick = () => stage.act("choose", { side });
    letTurn(this.points, stage);
    stage.brush.attach(this.points);
    const row = (name, { score, loss }) => make(`div.${name}`, {}, make("span", {}, make("i.dot"), `${name} `, score), make("span", {}, make("i.stroke"), loss));
    this.element = make("div.screen", { style: `--colour:${NETWORK_COLOURS[side]}` },
      this.title,
      make("div.plane", {}, this.picture, this.points, this.numbers, this.notice),
      make("div.scores", {}, row("training", this.scores[0]), row("validation", this.scores[1])));
  }

  arrange({ scene, brush }, side) {
    const name = `${"AB"[side]}: ${scene.networks[side].title}`;
    Object.assign(this.title, { textContent: name, title: name, hidden: scene.networks.length < 2, ariaPressed: side === scene.side });
    this.points.ariaLabel = brush.active ? "The plane. Arrow keys move the brush, and Enter paints."
      : scene.truth ? "The points, and the network's curve"
      : scene.surface === null ? "The points, and each class's region" : "A logit's surface. Arrow keys turn it.";
    this.points.dataset.use = brush.active ? "paint" : scene.surface === null ? "" : "turn";
    if (scene.surface === null) drawPoints(this.points, scene, brush.sketch(this.points));
    else blank(this.points);
  }

  draw({ scene, angle }, network, frame, unit, notice) {
    if (scene.truth) drawFit(this.picture, frame, scene, network, unit);
    else if (scene.surface === null) drawRegions(this.picture, frame, scene, unit);
    else drawSurface(this.picture, frame, scene, angle);
    numberExperts(this.numbers, frame, scene);
    write(this.notice, notice);
    this.scores.forEach(({ score, loss }, part) => {
      write(score, frame?.scores[part] ?? "–");
      write(loss, `loss ${!frame ? "–" : frame.losses[part] < 10 ? frame.losses[part].toFixed(3) : short(frame.losses[part])}`);
    });
  }
}

class Stage {
  scene = null;
  coming = null; // the next scene, which waits for its frames so that nothing flickers
  films = [];
  now = 0; // the frame
  playing = true;
  sought = null; // the frame that a link asks for, until it has arrived
  edit = null; // the latest weight that was set, until the server has answered
  angle = { turn: -0.45, tilt: 0.42 };
  brush = new Brush(this);
  diagram = new Diagram(this);
  screens = [0, 1].map((side) => new Screen(this, side));

  button = make("button.play", { "data-no-history": "", onclick: () => { this.play(!this.playing); this.reportPause(); } });
  time = make("input", {
    type: "range", min: 0, value: 0, "aria-label": "Time in training", "data-no-history": "",
    oninput: () => this.seek(+this.time.value),
    onchange: () => this.keyDown || this.reportPause(), // a held key changes it thirty times a second
    onkeydown: ({ key }) => { this.keyDown = key !== "Tab"; },
    onkeyup: () => { if (this.keyDown) this.reportPause(); this.keyDown = false; },
  });
  clock = make("span.clock");
  undo = make("button", { onclick: () => this.weigh(null) });
  keep = make("button.keep", { "data-stores": "", title: "Make a run of the network as it is now, and test it", onclick: () => this.keepFrame() });
  views = make("div.head");
  members = make("div.head.members", { hidden: "" });
  curves = make("canvas.curves", { role: "img", "aria-label": "The training and validation loss over the epochs" });
  obstacle = make("div.lab-note.obstacle");
  caption = make("p.caption");

  constructor(parent) {
    this.diagram.board.append(this.obstacle);
    this.element = parent.appendChild(make("div.lab-stage", {},
      make("div.transport", {}, this.button, this.time, this.clock, this.undo, this.keep),
      make("div.inside", {}, this.diagram.element, this.caption),
      make("div.outside", {}, this.views, make("div.screens", {}, ...this.screens.map((screen) => screen.element)), this.members, this.brush.tools, this.curves)));
    const leaving = new AbortController();
    const resized = new ResizeObserver(() => this.arrange());
    resized.observe(this.diagram.board);
    resized.observe(this.screens[0].picture);
    addEventListener("lab-theme", () => this.arrange(), { signal: leaving.signal });
    addEventListener("lab-piece", () => this.receive(), { signal: leaving.signal });
    this.unmount = () => {
      leaving.abort();
      resized.disconnect();
      cancelAnimationFrame(this.request);
      this.element.remove();
    };
  }

  get network() {
    return this.scene.networks[this.scene.side];
  }

  // The chosen network's frame: a diverged film stays at its last.
  get shownFrame() {
    return Math.min(this.now, this.films[this.scene.side].frames.length - 1);
  }

  // The last frame that can be shown so far, and whether more will come.
  extent(scene = this.scene, films = this.films) {
    const growing = films.filter((film, side) => !scene.networks[side].obstacle && !film.diverged && film.frames.length < scene.frames);
    const lengths = (some) => some.map((film) => film.frames.length);
    return { last: (growing.length ? Math.min(...lengths(growing)) : Math.max(1, ...lengths(films))) - 1, whole: !growing.length };
  }

  receive() {
    const scene = this.coming ?? this.scene;
    const films = scene.networks.map((network, side) => {
      const [arrived, held] = [filmOf(network), network.film === this.scene?.networks[side]?.film && this.films[side]];
      return held && (held.diverged || held.frames.length > arrived.frames.length) ? held : arrived;
    });
    const afresh = scene.setup !== this.scene?.setup;
    const { last, whole } = this.extent(scene, films);
    if (this.scene && !whole && last < (afresh ? 0 : this.now)) return;
    if (afresh) Object.assign(this, { now: 0, sought: scene.pausedAt, playing: scene.pausedAt === null, due: null });
    if (scene.networks[scene.side].film !== this.scene?.networks[this.scene.side].film) this.edit = null;
    Object.assign(this, { scene, films, now: clamp(this.sought ?? this.now, 0, Math.max(last, 0)) });
    if (this.coming) this.arrange();
    this.coming = null;
    this.redraw();
  }

  arrange() {
    const { scene } = this;
    if (!scene) return;
    const look = (label, surface, pressed) => make("button", { "aria-pressed": pressed, onclick: () => this.act("look", { surface }) }, label);
    const logit = (name, surface) => make("button.paint", {
      "aria-label": `Logit of ${name}`, title: `Logit of ${name}`, "aria-pressed": surface === scene.surface,
      style: `--colour:${scene.colours[surface]}`, onclick: () => this.act("look", { surface }),
    });
    if (scene.truth) refill(this.views, fitKey(scene));
    else refill(this.views,
      make("div.switch", {}, look("Regions", null, scene.surface === null), look("Logit surface", scene.surface ?? 0, scene.surface !== null)),
      ...(scene.surface === null ? [] : scene.classes.map(logit)));
    const { members, part } = this.network;
    const single = (member) => make("button", {
      "aria-label": member ? `${part} ${member}` : "All together", "aria-pressed": member === scene.member, onclick: () => this.act("single", { member }),
    }, member ?? "All");
    refill(this.members, make("span.lab-muted", {}, `${part}s`), make("div.switch", {}, single(null), ...Array.from({ length: members }, (_, at) => single(at + 1))));
    this.members.hidden = members < 2;
    this.element.dataset.networks = scene.networks.length;
    this.element.classList.toggle("painting", scene.painted !== null);
    this.element.classList.toggle("fitting", !!scene.truth);
    this.time.max = scene.frames - 1;
    const { edits, obstacle } = this.network;
    write(this.undo, `Undo ${edits.length} edit${edits.length > 1 ? "s" : ""}`);
    write(this.keep, scene.networks.length > 1 ? `Keep ${"AB"[scene.side]}` : "Keep");
    write(this.caption, scene.caption);
    write(this.obstacle, obstacle);
    this.obstacle.role = "alert";
    this.undo.hidden = !edits.length;
    this.keep.disabled = !!obstacle;
    this.brush.arrange();
    this.screens.forEach((screen, side) => { screen.element.hidden = side >= scene.networks.length; });
    scene.networks.forEach((_, side) => this.screens[side].arrange(this, side));
    this.diagram.arrange();
    this.draw();
  }

  play(playing) {
    const { last, whole } = this.extent();
    if (playing && whole && this.now >= last) this.now = 0;
    Object.assign(this, { playing, sought: null, due: null });
    this.redraw();
  }

  seek(frame) {
    this.now = this.time.value = clamp(frame, 0, this.extent().last);
    this.play(false);
  }

  // For the address, so that a link opens at this moment.
  reportPause() {
    this.act("pause", { setup: this.scene.setup, frame: this.playing ? null : this.now, edit: this.edit });
  }

  weigh(edit) {
    this.edit = edit;
    this.act("weigh", { setup: this.scene.setup, edit });
  }

  keepFrame() {
    this.play(false);
    this.act("keep", { setup: this.scene.setup, frame: this.shownFrame, edit: this.edit });
  }

  redraw() {
    this.stale = true;
    this.request ??= requestAnimationFrame((time) => this.tick(time));
  }

  // A slow screen leaves frames out, and a slow server is waited for.
  tick(time) {
    const { last, whole } = this.extent();
    this.request = null;
    if (this.playing && this.now >= last) Object.assign(this, { playing: !whole, due: null });
    else if (this.playing) {
      this.due ??= time + FRAME_MS / 2;
      const frames = clamp(Math.ceil((time - this.due) / FRAME_MS), 0, 3);
      this.due = Math.max(this.due + frames * FRAME_MS, time);
      this.now = Math.min(last, this.now + frames);
      this.stale ||= frames > 0;
      this.request = requestAnimationFrame((next) => this.tick(next));
    }
    if (this.stale || this.button.dataset.playing !== String(this.playing)) this.draw();
  }

  draw() {
    const { scene, films, now, diagram } = this;
    const frames = films.map(({ frames }) => frames[Math.min(now, frames.length - 1)]);
    const { last, whole } = this.extent();
    this.stale = false;
    drawCurves(this.curves, films, scene, now);
    diagram.draw(insideOf(frames[scene.side], scene));
    films.forEach((film, side) => {
      const [chosen, frame] = [side === scene.side, frames[side]];
      const unit = chosen ? diagram.pointed : null;
      const ending = now >= film.frames.length - 1 && film.diverged;
      const obstacle = (!chosen || STACKED.matches) && scene.networks[side].obstacle;
      this.screens[side].draw(this, scene.networks[side], frame, unit, obstacle || ending || frame?.warning || "");
    });

    const { epoch, step } = frames[scene.side] ?? { epoch: 0, step: 0 };
    write(this.clock, `Epoch ${epoch.toFixed(epoch < 10 ? 1 : 0)} of ${scene.epochs} · step ${step.toLocaleString("en")}`);
    Object.assign(this.time, { value: now, ariaValueText: this.clock.textContent });
    this.time.style.cssText = `--now:${(100 * now) / this.time.max}%;--ready:${(100 * last) / this.time.max}%`;
    this.button.ariaLabel = this.button.title = this.playing ? "Pause" : whole && now >= last ? "Play again" : "Play";
    this.button.dataset.playing = this.playing;
    Object.assign(this.element.dataset, { setup: scene.setup, film: this.network.film, frame: now, whole });
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const stage = parentElement.querySelector(".lab-stage")?.stage ?? new Stage(parentElement);
  const text = new TextDecoder().decode(data);
  stage.element.stage = stage;
  stage.act = (action, details) => setTriggerValue("action", { action, ...details });
  if (text !== stage.text) {
    stage.text = text;
    stage.coming = JSON.parse(text);
    stage.receive();
  }
  return onLeaving(parentElement, stage.unmount);
}
