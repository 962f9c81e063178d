// The frames that have arrived, as piece.js holds them. analysis/plane.py and curve.py describe their bytes.

function filmOf(network) {
  const pieces = [...(window.labPieces?.values() ?? [])].flat().filter((piece) => piece.film === network.film);
  const film = { frames: [], diverged: "" };
  for (const piece of pieces.sort((a, b) => a.first - b.first)) {
    if (piece.first !== film.frames.length) break;
    film.frames.push(...piece.frames);
    film.diverged ||= piece.diverged;
  }
  return film;
}

// One of a frame's fields as lists of numbers, each of this length.
function listsOf(frame, field, length, Numbers) {
  if (typeof frame[field] === "string") {
    const text = atob(frame[field]);
    const numbers = new Numbers(new Uint8Array(text.length).map((_, at) => text.charCodeAt(at)).buffer);
    frame[field] = Array.from({ length: numbers.length / length }, (_, at) => numbers.subarray(at * length, (at + 1) * length));
  }
  return frame[field];
}

const mapsOf = (frame, field, side, Numbers = Int8Array) => listsOf(frame, field, side ** 2, Numbers);

function leadsOf(frame, scene) {
  const lead = Float32Array.from({ length: 256 }, (_, code) => frame.lead_unit * Math.sinh((code - 128) / scene.leadSteps));
  const leads = mapsOf(frame, "leads", scene.regionSide).map((codes) => new Float32Array(codes).map((code) => lead[code + 128]));
  return leads.length > 1 ? leads : [leads[0], leads[0].map((value) => -value)];
}

// Of several networks, the plane shows the chosen member or the whole, and the diagram that member or the first.
const memberOf = (frame, scene) => frame?.members?.[scene.member - 1] ?? frame;
const insideOf = (frame, scene) => frame?.members?.[scene.member - 1] ?? frame?.members?.[0] ?? frame;

// How to colour the unit at this place in the frame's list: by sign or, for an output, by class.
function unitTint(frame, scene, place) {
  const maps = mapsOf(frame, "units", scene.unitSide);
  const [values, output] = [maps[place], place - (maps.length - scene.classes.length)];
  const colours = (output < 0 ? scene.signColours : [scene.colours[output], scene.colours[output]]).map(rgb);
  return (at) => [colours[+(values[at] > 0)], (0.92 * Math.abs(values[at])) / 127];
}
