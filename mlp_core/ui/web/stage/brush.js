// Painting points with a mouse, a finger or the keyboard. A stroke is sent when it ends.

const ERASER = -1;
const SPACING = 0.3; // between the points of a stroke, in the plane's own units
const SPRAY = 0.35;
const ERASER_REACH = 0.7;

class Brush {
  colour = 0;
  points = []; // all of them, with those that the server has yet to see
  stroking = false;
  cursor = [0, 0];
  tools = make("div.tools", { role: "group", "aria-label": "Brush" });

  constructor(stage) {
    this.stage = stage;
  }

  get active() {
    return this.stage.scene.painted !== null && this.stage.scene.surface === null;
  }

  arrange() {
    const { scene } = this.stage;
    // Until the server has answered the latest stroke, its points are older than ours.
    if (this.sent === JSON.stringify(scene.painted) || !scene.painted) this.sent = null;
    if (!this.stroking && !this.sent) this.points = scene.painted ?? [];
    if (this.colour >= scene.classes.length) this.colour = 0;
    const choice = (name, colour, label, ...content) => make(name, {
      "aria-label": label, title: label, "aria-pressed": this.active && colour === this.colour, style: `--colour:${scene.colours[colour]}`,
      onclick: () => {
        this.colour = colour;
        if (this.active) this.arrange();
        else this.stage.act("look", { surface: null }); // a drag turns the surface, so painting needs the regions
      },
    }, ...content);
    this.tools.hidden = scene.painted === null;
    refill(
      this.tools,
      ...scene.classes.map((name, colour) => choice("button.paint", colour, `Paint ${name}`)),
      choice("button", ERASER, "Erase", "Erase"),
      make("button", { onclick: () => { this.points = []; this.send(); } }, "Clear"),
      make("span.lab-muted", {}, this.points.length >= scene.maxPainted ? `Full: ${scene.maxPainted} points` : ""),
    );
  }

  dab([x, y], spray = 0) {
    const { reach, maxPainted } = this.stage.scene;
    const near = (value) => +clamp(value + spray * (2 * Math.random() - 1), -reach, reach).toFixed(2);
    if (this.colour === ERASER) this.points = this.points.filter((point) => Math.hypot(point[0] - x, point[1] - y) > ERASER_REACH);
    else if (this.points.length < maxPainted) this.points = [...this.points, [near(x), near(y), this.colour]];
  }

  send() {
    const text = JSON.stringify(this.points);
    if (text === (this.sent ?? JSON.stringify(this.stage.scene.painted))) return;
    this.sent = text;
    this.stage.act("paint", { points: this.points });
  }

  // What to draw in place of the scene's points, if anything.
  sketch(canvas) {
    const { scene } = this.stage;
    const cursor = this.active && canvas.matches(":focus-visible") && this.cursor;
    if (!this.stroking && !this.sent) return { ...scene, cursor };
    return { train: this.points.filter((point) => point[2] < scene.classes.length), validation: [], aside: [], cursor };
  }

  attach(canvas) {
    const show = () => drawPoints(canvas, this.stage.scene, this.sketch(canvas));
    const listen = (name, act) => canvas.addEventListener(name, (event) => { if (this.active) { act(event); show(); } });
    const placeOf = ({ clientX, clientY }) => {
      const [box, { reach }] = [canvas.getBoundingClientRect(), this.stage.scene];
      return [reach * ((2 * (clientX - box.left)) / box.width - 1), reach * (1 - (2 * (clientY - box.top)) / box.height)];
    };
    let last;
    listen("pointerdown", (event) => { this.stroking = true; this.dab((last = placeOf(event))); });
    listen("pointermove", (event) => {
      const place = placeOf(event);
      if (this.stroking && Math.hypot(place[0] - last[0], place[1] - last[1]) > SPACING) this.dab((last = place), SPRAY);
    });
    listen("lostpointercapture", () => { this.stroking = false; this.send(); });
    onArrows(canvas, (across, down) => {
      const { reach } = this.stage.scene;
      this.cursor = [clamp(this.cursor[0] + across / 2, -reach, reach), clamp(this.cursor[1] - down / 2, -reach, reach)];
    });
    listen("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.dab(this.cursor);
      this.send();
    });
    for (const name of ["focus", "blur"]) listen(name, () => {});
  }
}
