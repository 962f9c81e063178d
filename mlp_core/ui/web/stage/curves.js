// The loss over the epochs: solid for training, dashed for validation, and faint where yet to come.

const NETWORK_COLOURS = ["#7c6cf0", "#9a9a1c"];
const MARGIN = { left: 48, right: 6, top: 9, bottom: 17 };

function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 1.6, 2, 3, 4, 6, 8, 10].find((times) => unit * times >= value);
}

function drawCurves(canvas, films, scene, now) {
  const { pen, width, height } = blank(canvas);
  const seen = films.flatMap((film) => film.frames.slice(0, now + 1).flatMap((frame) => frame.losses));
  const latest = films.flatMap((film) => film.frames.slice(0, now + 1).at(-1)?.losses ?? []);
  // A squared error can start far above 1, that of guessing, and would flatten all that follows.
  const top = roundUp(scene.truth ? Math.max(1, ...latest) : Math.max(0.75, ...seen));
  const x = (epoch) => MARGIN.left + ((width - MARGIN.left - MARGIN.right) * epoch) / scene.epochs;
  const y = (loss) => MARGIN.top + (height - MARGIN.top - MARGIN.bottom) * (1 - Math.min(loss / top, 100)); // a larger loss leaves at the top

  Object.assign(pen, { globalAlpha: 0.75, textAlign: "right", lineWidth: 1 });
  for (const loss of [0, top / 2]) pen.fillText(short(loss), MARGIN.left - 5, y(loss) + 4);
  pen.fillText(top < 100 ? `loss ${short(top)}` : short(top), MARGIN.left - 5, y(top) + 4);
  pen.fillText(`epoch ${scene.epochs}`, x(scene.epochs), height - 3);
  pen.textAlign = "center";
  for (const epoch of [0, scene.epochs / 2]) pen.fillText(short(epoch), x(epoch), height - 3);
  pen.globalAlpha = 0.14;
  for (const loss of [0, top / 2, top]) {
    trace(pen, [[x(0), y(loss)], [x(scene.epochs), y(loss)]]);
    pen.stroke();
  }
  films.forEach(({ frames }, side) => {
    if (!frames.length) return;
    const at = Math.min(now, frames.length - 1);
    pen.strokeStyle = pen.fillStyle = NETWORK_COLOURS[side];
    [[], [3, 4]].forEach((dashes, part) => {
      const line = frames.map((frame) => [x(frame.epoch), y(frame.losses[part])]);
      pen.setLineDash(dashes);
      for (const [points, globalAlpha] of [[line.slice(at), 0.2], [line.slice(0, at + 1), 1]]) {
        Object.assign(pen, { globalAlpha, lineWidth: 1.7 });
        trace(pen, points);
        pen.stroke();
      }
      pen.beginPath();
      pen.arc(...line[at], 2.8, 0, 2 * Math.PI);
      pen.fill();
    });
    pen.setLineDash([]);
  });
}
