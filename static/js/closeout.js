// The closeout's fields differ by step, so its draft is the whole form, which the server draws again.
import { keyOf } from "./drafts.js";

const form = () => document.getElementById("closeout");
const key = keyOf(form(), "closeout");
const notice = document.getElementById("resumed");
const address = new URLSearchParams(location.search);

function keep() {
  const fields = new URLSearchParams(new FormData(form()));
  fields.delete("csrfmiddlewaretoken");
  localStorage.setItem(key, fields);
}

function showStep(fields, step) {
  const values = Object.fromEntries([...fields.keys()].map((name) => [name, fields.getAll(name)]));
  // With `step` equal to `go`, the server adds no entry to the browser's history.
  return htmx.ajax("post", location.pathname, { target: form(), swap: "outerHTML", values: { ...values, step, go: step } });
}

document.addEventListener("input", keep);
document.addEventListener("htmx:afterSwap", () => localStorage.getItem(key) && keep());
document.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.xhr.status < 400 && !detail.xhr.getResponseHeader("HX-Push-Url")) return;
  form().querySelector("[aria-current=step]").focus();
  scrollTo(0, 0);
});
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  // A refused filing comes back as the form, with the reason in it.
  if (detail.isError && detail.serverResponse.includes('<form id="closeout"')) Object.assign(detail, { shouldSwap: true, isError: false });
});
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.xhr.getResponseHeader("HX-Redirect")) localStorage.removeItem(key);
});

notice.querySelector("button").addEventListener("click", () => {
  localStorage.removeItem(key);
  address.delete("step");
  location.assign(`${location.pathname}?${address}`);
});

const draft = localStorage.getItem(key);
if (draft) {
  const fields = new URLSearchParams(draft);
  // A draft that does not say what it was typed over must not pass for an edit of today's values.
  for (const { name } of form().querySelectorAll("[name^='was.']:not([name='was.status'])")) if (!fields.has(name)) fields.set(name, "");
  const cameBack = performance.getEntriesByType("navigation")[0].type !== "navigate";
  notice.hidden = cameBack;
  // Pressing a step of the still empty form would store that over the draft.
  form().inert = true;
  showStep(fields, address.get("step") ?? (cameBack ? "1" : fields.get("step"))).finally(() => (form().inert = false));
}
