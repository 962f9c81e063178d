// Shows nothing. It holds what the slots show for an empty canvas.
export default function ({ data, parentElement }) {
  const parts = (window.labBlank = JSON.parse(new TextDecoder().decode(data)));
  dispatchEvent(new Event("lab-parts"));
  return onLeaving(parentElement, () => {
    if (window.labBlank === parts) delete window.labBlank;
    dispatchEvent(new Event("lab-parts"));
  });
}
