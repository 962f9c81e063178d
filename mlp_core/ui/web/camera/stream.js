// The camera itself: on or off, why it is not on, and its picture as a JPEG.

// A phone has a back camera, and a laptop gives the one it has.
const WANTED = { video: { facingMode: "environment", width: { ideal: 640 }, height: { ideal: 480 } } };
const QUALITY = 0.85;

function troubleOf({ name }) {
  if (["NotAllowedError", "SecurityError"].includes(name)) return window === top ? "refused" : "framed";
  return ["NotFoundError", "OverconstrainedError"].includes(name) ? "missing" : "busy";
}

class Stream {
  state = "off"; // or starting, live, or one of TROUBLES in camera.py
  turn = 0; // rises with each stop: a camera may be granted after the visitor has left
  still = document.createElement("canvas"); // the last frame that was taken

  constructor(onChange) {
    this.onChange = onChange;
  }

  async start(video) {
    this.stop(navigator.mediaDevices ? "starting" : "insecure");
    if (!navigator.mediaDevices) return;
    const { turn } = this;
    try {
      const media = await navigator.mediaDevices.getUserMedia(WANTED);
      const [track] = media.getVideoTracks();
      if (turn !== this.turn) return track.stop();
      Object.assign(this, { track, video, facesAway: track.getSettings().facingMode === "environment" });
      track.onended = () => this.stop("missing");
      await Object.assign(video, { srcObject: media, muted: true }).play();
      if (turn === this.turn) this.become("live");
    } catch (error) {
      if (turn === this.turn) this.stop(troubleOf(error));
    }
  }

  stop(state = "off") {
    this.turn++;
    this.track?.stop();
    this.become(state);
  }

  become(state) {
    this.state = state;
    this.onChange();
  }

  // In base64, with at most `side` pixels a side. Once the camera is off, the last frame again.
  frame(side) {
    const { still, video } = this;
    if (this.state === "live" && video.videoWidth) {
      const scale = Math.min(1, side / Math.max(video.videoWidth, video.videoHeight));
      Object.assign(still, { width: video.videoWidth * scale, height: video.videoHeight * scale });
      const context = Object.assign(still.getContext("2d"), { imageSmoothingQuality: "medium" });
      context.drawImage(video, 0, 0, still.width, still.height);
    }
    return still.toDataURL("image/jpeg", QUALITY).split(",")[1];
  }
}
