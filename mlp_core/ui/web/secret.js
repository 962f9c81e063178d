// Takes the lecturer's secret out of the address, and so out of Back and any copied link, and hands it over.
export default function ({ setTriggerValue }) {
  const take = () => {
    if (!location.hash.startsWith("#secret=")) return;
    const link = location.hash;
    history.replaceState(history.state, "", location.pathname + location.search);
    setTriggerValue("link", link);
  };
  take();
  addEventListener("hashchange", take);
  return () => removeEventListener("hashchange", take);
}
