// Shows nothing. It holds the server's latest reply, for the slots, the pen and the camera.
export default function ({ data, parentElement, setStateValue }) {
  const reply = JSON.parse(new TextDecoder().decode(data));
  const before = window.labRelay;
  if (!reply.address || reply.address !== before?.address) { // a new theme runs this again, with old news
    const relay = (window.labRelay = { answer: before?.answer });
    relay.hear = (news) => {
      Object.assign(relay, news, news.parts && { answer: news });
      for (const event of ["lab-reply", "lab-parts"]) dispatchEvent(new Event(event));
    };
    relay.hear(reply);
  }
  const handOver = (window.labRelay.handOver = (text) => setStateValue(reply.sender, text));
  return onLeaving(parentElement, () => window.labRelay?.handOver === handOver && delete window.labRelay);
}
