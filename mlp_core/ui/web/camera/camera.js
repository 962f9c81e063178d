// The viewfinder. The camera is on only while it is on the page, in a tab that can be seen.
// On Data its frames go to the recorder, and elsewhere to the server, one after each answer.

const LEAST_PAUSE = 0.1; // seconds: quicker answers only flicker

let view = null; // the element, while it is on the page
let side; // of a frame
let frozen = false; // by the visitor. The last frame then stays the input, from page to page

class AskingForFrames extends Asking {
  // On Streamlit's line, every frame costs a rerun.
  handOver() {
    this.pause = RETRY_MS / 1000;
    super.handOver();
  }

  ask() {
    this.pause = Math.max(this.pause, LEAST_PAUSE);
    super.ask();
  }
}

const stream = new Stream(changed);
const isLive = () => stream.state === "live";
const isEmpty = () => !isLive() && !frozen;
const content = () => ({ frame: isEmpty() ? "" : stream.frame(side), moving: isLive() });
const asking = new AskingForFrames("camera", content, isEmpty);
const recorder = new Recorder(() => isLive() && stream.frame(side), showRecording);

function changed() {
  if (!view) return;
  const state = (view.dataset.state = frozen ? "frozen" : stream.state);
  const hadFocus = view.contains(document.activeElement);
  for (const part of view.querySelectorAll("[data-when]")) part.hidden = part.dataset.when !== state;
  if (hadFocus) view.querySelector("button[data-when]:not([hidden])")?.focus();
  view.classList.toggle("mirrored", !stream.facesAway);
  const { videoWidth, videoHeight } = view.querySelector("video");
  const shape = frozen ? stream.still.width / stream.still.height : videoWidth / videoHeight;
  if (shape) view.closest(".st-key-viewfinder")?.style.setProperty("--shape", shape);
  if (state !== "off" && state !== "starting") asking.tell({ urgent: !isLive() });
}

function showRecording() {
  const { burst } = recorder;
  const output = view?.querySelector("output");
  if (!output) return;
  output.textContent = burst ? `${burst.label} · ${burst.frames.length}` : "";
  view.style.setProperty("--recorded", burst ? burst.frames.length / MOST : 0);
  for (const button of document.querySelectorAll("[data-record]")) {
    button.ariaPressed = button.dataset.record === burst?.label;
  }
}

function startOrStop() {
  if (view && !frozen && !document.hidden) stream.start(view.querySelector("video"));
  else stream.stop();
}

function clicked({ target }) {
  if (target.closest(".pause")) {
    if (isLive()) stream.frame(side);
    frozen = !frozen;
  }
  if (target.closest("button")) startOrStop();
}

function heard() {
  if (!view) return;
  if (isLive()) asking.tell({ urgent: false });
  else asking.catchUp();
}

function leave() {
  view = null;
  recorder.connect(null);
  startOrStop();
}

addEventListener("lab-reply", heard);
addEventListener("visibilitychange", startOrStop);

export default function ({ data, parentElement, setTriggerValue }) {
  if (!parentElement.isConnected) return;
  let own = parentElement.querySelector(".lab-camera");
  side = data.side;
  if (own?.given !== data.html) {
    own?.remove();
    parentElement.insertAdjacentHTML("beforeend", data.html);
    view = own = Object.assign(parentElement.lastElementChild, { given: data.html, onclick: clicked });
    view.querySelector("video").onresize = changed; // a phone was turned
    view.append(stream.still);
    Object.assign(stream.still.dataset, { when: "frozen" });
    frozen &&= !view.matches(".records");
    startOrStop();
  }
  recorder.connect(view.matches(".records") && ((bursts) => setTriggerValue("bursts", bursts)), data.kept);
  return onLeaving(parentElement, () => view === own && leave());
}
