// Shows nothing. It holds some frames of the Playground's films, where the stage finds them.
export default function ({ data, key }) {
  const pieces = (window.labPieces ??= new Map());
  const piece = JSON.parse(new TextDecoder().decode(data));
  pieces.set(key, piece);
  window.dispatchEvent(new Event("lab-piece"));
  return () => pieces.get(key) === piece && pieces.delete(key);
}
