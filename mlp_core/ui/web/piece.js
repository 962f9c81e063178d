// Shows nothing. It holds some frames of the Playground's films, where the stage finds them.
export default function ({ data, key, parentElement }) {
  const pieces = (window.labPieces ??= new Map());
  const piece = JSON.parse(new TextDecoder().decode(data));
  pieces.set(key, piece);
  window.dispatchEvent(new Event("lab-piece"));
  return onLeaving(parentElement, () => pieces.get(key) === piece && pieces.delete(key));
}
