// Runs once on every page: keeps the visitor's cookie, tells charts when the theme changes and,
// on a phone, brings a run into view when it is started.
export default function ({ data }) {
  if (data.cookie) document.cookie = data.cookie + (location.protocol === "https:" ? "; Secure" : "");
  const app = document.querySelector(".stApp");
  if (app && !app.themeWatcher) {
    app.themeWatcher = new MutationObserver(() => window.dispatchEvent(new Event("lab-theme")));
    app.themeWatcher.observe(app, { attributeFilter: ["class"] });
    app.addEventListener("click", (event) => {
      if (innerWidth <= 640 && event.target.closest(".st-key-start button")) {
        document.querySelector(".st-key-watch").scrollIntoView({ behavior: "smooth" });
      }
    });
  }
}
