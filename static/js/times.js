// Rewrites <time data-format> in the reader's zone, and tells the server that zone for typed times.
const SECONDS = { year: 31557600, month: 2629800, day: 86400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en");

function ago(moment) {
  const seconds = (moment - Date.now()) / 1000;
  for (const [unit, size] of Object.entries(SECONDS)) {
    if (Math.abs(seconds) >= size) return relative.format(Math.trunc(seconds / size), unit);
  }
  return "just now";
}

function localise() {
  for (const element of document.querySelectorAll("time[data-format]")) {
    const moment = new Date(element.dateTime);
    // A bare day is the same day everywhere.
    const dayOnly = !element.dateTime.includes("T");
    const show = (options) => moment.toLocaleString([], dayOnly ? { dateStyle: "medium", timeZone: "UTC" } : options);
    const formats = {
      ago: () => (dayOnly && Math.abs(moment - Date.now()) < SECONDS.day * 1000 ? show() : ago(moment)),
      date: () => show({ dateStyle: "medium" }),
      datetime: () => show({ dateStyle: "medium", timeStyle: "short" }),
      time: () => show({ timeStyle: "medium" }),
    };
    element.textContent = formats[element.dataset.format]();
    element.title = show({ dateStyle: "full", timeStyle: "long" });
  }
}

document.cookie = `zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax`;
localise();
document.addEventListener("htmx:afterSwap", localise);
setInterval(localise, 60_000);
