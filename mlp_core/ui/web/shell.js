// Runs once on every page: keeps the visitor's cookie and tells charts when the theme changes.
export default function ({ data }) {
  if (data.cookie) document.cookie = data.cookie + (location.protocol === "https:" ? "; Secure" : "");
  const app = document.querySelector(".stApp");
  if (app && !app.themeWatcher) {
    app.themeWatcher = new MutationObserver(() => window.dispatchEvent(new Event("lab-theme")));
    app.themeWatcher.observe(app, { attributeFilter: ["class"] });
  }
}
