// Runs once on every page: keeps the visitor's cookie, tells charts when the theme changes, names files
// that are too large, and reruns after a reconnect.
// On a phone, it closes the page list after a tap and brings a started run into view.

const CLAIM_MS = 60_000; // long enough for every tab to see the cookie, which alone lasts
const FRAMED = window !== top; // here a browser may refuse all cookies, and so the claim lasts too

// Tabs opened together are each offered a token, and the first to claim its own wins. IndexedDB
// runs one transaction at a time across tabs; navigator.locks is missing on plain http.
function claim(offered) {
  const [key, lifetime] = FRAMED ? ["framed", Infinity] : ["visitor", CLAIM_MS];
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("mlp-lab");
    opening.onerror = reject;
    opening.onupgradeneeded = () => opening.result.createObjectStore("claims");
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("claims", "readwrite");
      const claims = transaction.objectStore("claims");
      let first = { token: offered, time: Date.now() };
      claims.get(key).onsuccess = ({ target: { result: earlier } }) => {
        if (earlier && first.time - earlier.time < lifetime) first = earlier;
        else claims.put(first, key);
      };
      transaction.oncomplete = () => resolve(first.token);
      transaction.onabort = reject;
      opening.result.close();
    };
  });
}

async function keepCookie({ name, address, usual, inFrame, token, agreed }, setStateValue) {
  const read = () => document.cookie.match(`(?:^|; )${name}=([0-9a-f]{32})(?:;|$)`)?.[1];
  const secure = location.protocol === "https:";
  let chosen = read();
  const claimed = chosen || agreed ? null : await claim(token).catch(() => null);
  if (!chosen) {
    chosen = claimed ?? token;
    document.cookie = `${name}=${chosen}; ${usual}${secure ? "; Secure" : ""}`;
    if (FRAMED) document.cookie = `${name}=${chosen}; ${inFrame}`;
  }
  if (!agreed) setStateValue("answer", { token: chosen, lasts: Boolean(read() || (FRAMED && claimed)) });
  const query = [secure && "secure", FRAMED && "framed"].filter(Boolean).join("&");
  window.labRenewal ??= fetch(`${address}?${query}`, { method: "POST" }).catch(() => { window.labRenewal = null; });
}

// Streamlit does this only in browsers whose name it knows for a phone's, so it has the first turn.
function closePageList() {
  const open = '[data-testid="stSidebar"][data-collapsed="false"]';
  setTimeout(() => document.querySelector(`${open} [data-testid="stSidebarCollapseButton"] button`)?.click(), 50);
}

// After a restart or a long sleep the session is a new one, which ignores fragments until it has run.
function rerunAfterReconnect(app, setStateValue) {
  const rerun = () => app.dataset.testConnectionState === "CONNECTED" && setStateValue("reconnected", Date.now());
  new MutationObserver(rerun).observe(app, { attributeFilter: ["data-test-connection-state"] });
}

// A box that empties itself after taking several files would take the reason for a refusal along.
function nameOversizeFiles(event, megabytes) {
  if (!event.target.closest('[data-testid="stFileUploader"]')) return;
  const files = [...((event.dataTransfer ?? event.target).files ?? [])];
  const names = files.filter(({ size }) => size > megabytes * 1e6).map(({ name }) => name);
  document.querySelector(".lab-oversize")?.remove();
  if (files.length < 2 || !names.length) return;
  const note = document.querySelector(".stApp").appendChild(document.createElement("div"));
  Object.assign(note, { className: "lab-oversize", role: "alert" });
  const close = Object.assign(document.createElement("button"), { textContent: "OK", onclick: () => note.remove() });
  note.append(`Left out, as larger than ${megabytes} MB: ${names.join(", ")}`, close);
}

export default function ({ data, setStateValue }) {
  if (data.cookie) keepCookie(data.cookie, setStateValue);
  const app = document.querySelector(".stApp");
  if (app && !app.themeWatcher) {
    app.themeWatcher = new MutationObserver(() => window.dispatchEvent(new Event("lab-theme")));
    app.themeWatcher.observe(app, { attributeFilter: ["class"] });
    rerunAfterReconnect(app, setStateValue);
    for (const name of ["change", "drop"]) app.addEventListener(name, (event) => nameOversizeFiles(event, data.megabytes), true);
    app.addEventListener("click", (event) => {
      if (event.target.closest('[data-testid="stSidebarNavLink"]')) closePageList();
      if (innerWidth <= 640 && event.target.closest(".st-key-start button")) {
        document.querySelector(".st-key-watch").scrollIntoView({ behavior: "smooth" });
      }
    });
  }
}
