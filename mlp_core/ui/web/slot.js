// A place on the page for one part of the relay's replies. A click on anything with data-pick is
// reported back, and the arrow keys move among the buttons of anything with data-arrows.

// Change only what differs, so that focus, a half-made click and scrolling outlive an update.
function morph(old, fresh) {
  const nodes = [...fresh.childNodes];
  nodes.forEach((node, place) => {
    const was = old.childNodes[place];
    if (!was) old.append(node);
    else if (was.isEqualNode(node)) return;
    else if (was.nodeName !== node.nodeName || node instanceof Text) was.replaceWith(node);
    else {
      for (const name of was.getAttributeNames()) if (!node.hasAttribute(name)) was.removeAttribute(name);
      for (const { name, value } of node.attributes) if (was.getAttribute(name) !== value) was.setAttribute(name, value);
      morph(was, node);
    }
  });
  while (old.childNodes.length > nodes.length) old.lastChild.remove();
}

function moveFocus(event) {
  const buttons = [...(event.target.closest("[data-arrows]")?.children ?? [])];
  const across = buttons.filter((button) => button.offsetTop === buttons[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  if (!step || !buttons.length) return;
  event.preventDefault();
  buttons[buttons.indexOf(event.target) + step]?.focus();
}

export default function ({ data: name, parentElement, setTriggerValue }) {
  let box = parentElement.querySelector(".lab-slot");
  if (!box) {
    box = parentElement.appendChild(document.createElement("div"));
    box.className = "lab-slot";
    box.show = () => {
      const parts = (window.labPen?.isWiped() && window.labBlank) || window.labRelay?.answer?.parts;
      const html = parts?.[name] ?? "";
      if (html === box.given) return;
      const template = document.createElement("template");
      template.innerHTML = box.given = html;
      morph(box, template.content);
    };
  }
  box.onkeydown = moveFocus;
  box.onclick = (event) => {
    const picked = event.target.closest("[data-pick]");
    if (!picked) return;
    setTriggerValue("pick", picked.dataset.pick);
    const details = document.getElementById(picked.parentElement.getAttribute("aria-controls"));
    details?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
  box.show();
  addEventListener("lab-parts", box.show);
  return onLeaving(parentElement, () => removeEventListener("lab-parts", box.show));
}
