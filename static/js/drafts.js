// <form data-draft> keeps what is typed in this browser until the server confirms that it was saved.
const PREFIX = "draft:";
const TYPED = "textarea[name], select[name], input[name]:not([type=hidden], [type=password], [type=file])";

export const keyOf = (form, name = form.dataset.draft) =>
  `${PREFIX}${document.body.dataset.user}:${form.getAttribute("action") || location.pathname}:${name}`;
const isChoice = (field) => field.type === "checkbox" || field.type === "radio";
const nameOf = (field) => (isChoice(field) ? `${field.name}=${field.value}` : field.name);
const propertyOf = (field) => (isChoice(field) ? "checked" : "value");
const draftForm = (element) => element.closest?.("form[data-draft]");

// What a field was shown with, by which the server tells an edit from a stale value.
const shownWith = (field) => field.form.elements[`was.${field.name}`];

function offerToDiscard(form, undo) {
  const notice = document.getElementById("draft-notice").content.firstElementChild.cloneNode(true);
  notice.querySelector("button").addEventListener("click", () => {
    localStorage.removeItem(keyOf(form));
    for (const [field, property, value] of undo) field[property] = value;
    notice.remove();
  });
  form.prepend(notice);
  form.closest("details")?.setAttribute("open", "");
}

// Of an edit, only the fields that were changed are kept, with the version that they were typed over.
function keep(form) {
  const draft = {};
  for (const field of form.querySelectorAll(TYPED)) {
    const was = shownWith(field);
    if (was?.value === field.value) continue;
    draft[nameOf(field)] = field[propertyOf(field)];
    if (was) draft[was.name] = was.value;
  }
  for (const read of form.querySelectorAll("[data-read]")) draft[`read.${read.dataset.read}`] = read.value;
  localStorage.setItem(keyOf(form), JSON.stringify(draft));
}

function fillFrom(draft, form) {
  const undo = [];
  const set = (field, property, value) => {
    undo.push([field, property, field[property]]);
    field[property] = value;
  };
  for (const field of form.querySelectorAll(TYPED)) {
    const typed = draft[nameOf(field)];
    if (typed === undefined || typed === field[propertyOf(field)]) continue;
    set(field, propertyOf(field), typed);
    const was = shownWith(field);
    // A draft that does not say what it was typed over must not pass for an edit of today's value.
    if (was) set(was, "value", draft[was.name] ?? "");
  }
  if (!undo.length) return;
  for (const read of form.querySelectorAll("[data-read]")) set(read, "value", draft[`read.${read.dataset.read}`] ?? read.value);
  offerToDiscard(form, undo);
}

const restored = new WeakSet();
function restore() {
  for (const form of document.querySelectorAll("form[data-draft]")) {
    if (restored.has(form)) continue;
    restored.add(form);
    fillFrom(JSON.parse(localStorage.getItem(keyOf(form)) ?? "{}"), form);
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
