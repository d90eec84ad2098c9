// <form data-draft> keeps what is typed in this browser until the server confirms that it was saved.
const PREFIX = "draft:";
const TYPED = "textarea[name], select[name], input[name]:not([type=hidden], [type=password], [type=file])";

export const keyOf = (form, name = form.dataset.draft) =>
  `${PREFIX}${document.body.dataset.user}:${form.getAttribute("action") || location.pathname}:${name}`;
const isChoice = (field) => field.type === "checkbox" || field.type === "radio";
const nameOf = (field) => (isChoice(field) ? `${field.name}=${field.value}` : field.name);
const propertyOf = (field) => (isChoice(field) ? "checked" : "value");
const draftForm = (element) => element.closest?.("form[data-draft]");

function offerToDiscard(form) {
  const notice = document.getElementById("draft-notice").content.firstElementChild.cloneNode(true);
  notice.querySelector("button").addEventListener("click", () => {
    localStorage.removeItem(keyOf(form));
    form.reset();
    notice.remove();
  });
  form.prepend(notice);
  form.closest("details")?.setAttribute("open", "");
}

function keep(form) {
  const values = [...form.querySelectorAll(TYPED)].map((field) => [nameOf(field), field[propertyOf(field)]]);
  localStorage.setItem(keyOf(form), JSON.stringify(Object.fromEntries(values)));
}

const restored = new WeakSet();
function restore() {
  for (const form of document.querySelectorAll("form[data-draft]")) {
    if (restored.has(form)) continue;
    restored.add(form);
    const draft = JSON.parse(localStorage.getItem(keyOf(form)) ?? "{}");
    const changed = [...form.querySelectorAll(TYPED)].filter(
      (field) => nameOf(field) in draft && draft[nameOf(field)] !== field[propertyOf(field)],
    );
    for (const field of changed) field[propertyOf(field)] = draft[nameOf(field)];
    if (changed.length) offerToDiscard(form);
  }
}

document.addEventListener("input", ({ target }) => {
  if (draftForm(target)) keep(draftForm(target));
});

document.addEventListener("submit", ({ target, defaultPrevented }) => {
  if (draftForm(target) && !defaultPrevented) sessionStorage.submittedDraft = keyOf(target);
  if (target.matches("[data-forget-drafts]")) {
    for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  }
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { elt, verb } = detail.requestConfig;
  if (elt.matches("form[data-draft]") && verb !== "get" && !detail.isError) localStorage.removeItem(keyOf(elt));
});

// The page after a submission carries a success message only if the text was stored.
if (document.querySelector("[data-saved]")) localStorage.removeItem(sessionStorage.submittedDraft);
else if (document.querySelector("[data-error-detail]")) {
  // A refused form comes back with what was typed, and perhaps a newer revision to edit.
  for (const form of document.querySelectorAll("form[data-draft]")) {
    if (keyOf(form) === sessionStorage.submittedDraft) keep(form);
  }
}
sessionStorage.removeItem("submittedDraft");
restore();
document.addEventListener("htmx:afterSettle", restore);
