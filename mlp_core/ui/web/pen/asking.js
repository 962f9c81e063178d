// Sends the drawing to the server, one request at a time. Each holds the whole drawing, so any may
// be skipped or lost but the last. benchmarks/classroom.py follows the same rules.

const QUICK_MS = 100; // a round trip that takes longer means a queue or a large network
const BACK_OFF = 3; // the rest after one, in times its excess
const LOST_MS = 10_000;

class Asking {
  number = Date.now(); // of the last request; they rise even across a reload
  underWay = null; // when it was sent
  changed = false; // since then
  urgent = false; // a stroke has ended since then, or was taken back
  roundTrip = 0; // the last one
  lastPaced = -Infinity; // when the last request that was not urgent was sent
  restUntil = 0; // after slow ones
  wipedAt = -1; // the last request before the canvas was emptied

  constructor(drawing) {
    this.drawing = drawing;
  }

  isWaiting() {
    return this.changed || Boolean(this.underWay);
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
    this.tell({ urgent: !window.labBlank });
  }

  tell({ urgent }) {
    this.changed = true;
    this.urgent ||= urgent;
    this.ask();
  }

  ask() {
    clearTimeout(this.timer);
    if (this.underWay || !this.changed || !window.labRelay) return;
    const { pause } = window.labRelay;
    const wait = Math.max(this.lastPaced + 1000 * pause, this.restUntil) - performance.now();
    if (this.urgent) this.send();
    else if (pause === undefined) return; // this page wants only finished strokes
    else if (wait > 0) this.timer = setTimeout(() => this.ask(), wait);
    else this.send();
  }

  send() {
    if (!window.labRelay) return;
    window.labRelay.send(JSON.stringify({ number: ++this.number, urgent: this.urgent, ...this.drawing() }));
    this.underWay = performance.now();
    if (!this.urgent) this.lastPaced = this.underWay;
    this.changed = this.urgent = false;
    clearTimeout(this.watchdog);
    this.watchdog = setTimeout(() => this.giveUp(), LOST_MS);
  }

  heard({ number, hurried }) {
    if (number === this.number && this.underWay) {
      const now = performance.now();
      const slowness = Math.min(now - this.underWay, this.roundTrip) - QUICK_MS; // one hiccup is no queue
      this.restUntil = now + BACK_OFF * slowness;
      this.roundTrip = now - this.underWay;
      this.changed ||= Boolean(hurried); // ask again, for what was left out
      this.underWay = null;
      clearTimeout(this.watchdog);
    } else if (number !== this.number && !this.underWay && (number || this.drawing().strokes.length)) {
      this.changed = this.urgent = true; // a new session, which has yet to see the drawing
    }
    this.ask();
  }

  // The request under way will get no reply: the connection broke, or its page was left.
  giveUp() {
    if (!this.underWay) return;
    this.underWay = null;
    this.tell({ urgent: true });
  }
}
