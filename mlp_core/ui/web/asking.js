// Sends the drawing, or the camera's frame, to the server, one request at a time. Each holds all of
// it, so any may be skipped or lost but the last. benchmarks/classroom.py follows the same rules.

const LOST_MS = 10_000;
const RETRY_MS = 1000;

// The reply, or nothing if the line is broken or the page's endpoint has closed.
async function post(address, body) {
  try {
    const response = await fetch(address, { method: "POST", body, signal: AbortSignal.timeout(LOST_MS) });
    return response.ok && (await response.json());
  } catch {
    return null;
  }
}

class Asking {
  number = Date.now(); // of the last request; they rise even across a reload
  underWay = false;
  changed = false; // since it was sent
  urgent = false; // a stroke has ended since then, or was taken back
  pause = 0; // seconds between two requests that are not urgent, as the server advises
  lastPaced = -Infinity; // when the last of them was sent
  wipedAt = -1; // the last request before the canvas was emptied

  // `sender` is "pen" or "camera". `content` gives what to send, at the moment of sending.
  constructor(sender, content, isEmpty) {
    Object.assign(this, { sender, content, isEmpty });
  }

  // None while the page listens to another sender, or to no one.
  get relay() {
    return window.labRelay?.sender === this.sender ? window.labRelay : null;
  }

  // Whether the server has yet to answer the last request. A new session has seen none: its number is 0.
  isBehind() {
    const { relay } = this;
    return Boolean(relay && relay.number !== this.number && (relay.number || !this.isEmpty()));
  }

  isWaiting() {
    return this.changed || this.underWay || this.isBehind();
  }

  // Whether the latest answer is about strokes that are all gone.
  isWiped() {
    return window.labRelay?.answer?.number <= this.wipedAt;
  }

  // Where the page has the answer to an empty canvas at hand, the server may hear of it later.
  tellWiped() {
    this.wipedAt = this.number;
    this.urgent = false;
    dispatchEvent(new Event("lab-parts"));
    this.tell({ urgent: false });
  }

  tell({ urgent }) {
    this.changed = true;
    this.urgent ||= urgent;
    this.ask();
  }

  catchUp() {
    if (!this.underWay && this.isBehind()) this.tell({ urgent: true });
    else this.ask();
  }

  ask() {
    clearTimeout(this.timer);
    if (this.underWay || !this.changed || !this.relay) return;
    const wait = this.lastPaced + 1000 * this.pause - performance.now();
    if (this.urgent || wait <= 0) this.send(this.relay);
    else this.timer = setTimeout(() => this.ask(), wait);
  }

  async send(relay) {
    if (!this.urgent) this.lastPaced = performance.now();
    this.underWay = true;
    const reply = await post(relay.address, this.request());
    this.underWay = false;
    if (relay !== window.labRelay) return this.catchUp(); // the page has changed meanwhile
    if (!reply) return this.recover();
    this.pause = reply.pause;
    relay.hear(reply);
  }

  // A rerun answers too, and opens a new endpoint. One that is under way must not be cut short.
  recover() {
    if (document.querySelector(".stApp").dataset.testScriptState === "notRunning") this.handOver();
    this.timer = setTimeout(() => this.catchUp(), RETRY_MS);
  }

  // On Streamlit's own line, where no click that comes later can overtake it.
  handOver() {
    if (this.isWaiting()) this.relay?.handOver(this.request());
  }

  request() {
    const text = JSON.stringify({ number: ++this.number, urgent: this.urgent, ...this.content() });
    this.changed = this.urgent = false;
    return text;
  }
}
