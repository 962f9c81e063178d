// Records a burst of frames for as long as a button with data-record is held, by mouse, finger or key.

const FRAME_MS = 200;
const FEWEST = 5; // frames. So a click records too, and a double click is one burst
const MOST = 25; // more would be yet more of the same
const RESEND_MS = 5000;

class Recorder {
  burst = null; // that is being recorded
  held = false;
  unsent = []; // until the server says that it has them: Streamlit may drop a message for a later one
  lastId = Date.now();

  // `frame` gives a frame, or nothing if the camera is off.
  constructor(frame, onChange) {
    Object.assign(this, { frame, onChange });
    const on = (name, listener) => addEventListener(name, listener, true);
    const button = ({ target }) => target.closest?.("[data-record]");
    const isPress = ({ key }) => key === " " || key === "Enter";
    on("pointerdown", (event) => event.button || this.press(button(event)));
    on("keydown", (event) => {
      if (!isPress(event) || !button(event)) return;
      event.preventDefault();
      if (!event.repeat) this.press(button(event));
    });
    on("keyup", (event) => isPress(event) && button(event) && event.preventDefault()); // or it would click
    for (const name of ["pointerup", "pointercancel", "keyup"]) on(name, () => (this.held = false));
    addEventListener("blur", () => (this.held = false));
    on("contextmenu", (event) => button(event) && event.preventDefault()); // a phone's long press
    on("click", (event) => { // a screen reader's, which comes with no pointer and no key
      if (event.detail || !button(event)) return;
      this.press(button(event));
      this.held = false;
    });
  }

  press(button) {
    if (!button) return;
    const { record: label, set: dataset } = button.dataset;
    if (this.burst?.label !== label) {
      this.finish();
      this.burst = { id: ++this.lastId, dataset, label, frames: [] };
      this.timer = setInterval(() => this.take(), FRAME_MS);
      this.take();
    }
    this.held = true;
  }

  take() {
    const { frames } = this.burst;
    const frame = this.frame();
    if (frame) frames.push(frame);
    if (!frame || frames.length >= (this.held ? MOST : FEWEST)) this.finish();
    else this.onChange();
  }

  finish() {
    clearInterval(this.timer);
    if (this.burst?.frames.length) {
      this.unsent.push(this.burst);
      this.send();
    }
    this.burst = null;
    this.onChange();
  }

  send() {
    clearTimeout(this.resending);
    if (!this.unsent.length || !this.toServer) return;
    this.toServer([...this.unsent]);
    this.resending = setTimeout(() => this.send(), RESEND_MS);
  }

  // With each run of the page. `kept` is the id of the last burst that the server has dealt with.
  connect(toServer, kept = 0) {
    const isBack = !this.toServer;
    this.toServer = toServer;
    this.unsent = this.unsent.filter(({ id }) => id > kept);
    if (isBack) this.send();
  }
}
