// Shows nothing. It hands the server's reply to the slots and the pen, and carries the pen's next
// request. Streamlit sends this file along with every reply, so it stays short.
export default function ({ data, setStateValue }) {
  const reply = JSON.parse(new TextDecoder().decode(data));
  const answer = reply.parts ? { number: reply.number, parts: reply.parts } : window.labRelay?.answer;
  const relay = (window.labRelay = { ...reply, answer, send: (text) => setStateValue("request", text) });
  for (const news of ["lab-reply", "lab-parts"]) dispatchEvent(new Event(news));
  return () => window.labRelay === relay && delete window.labRelay;
}
