// Toasts, copying, confirmation, menus, and the failures that htmx would otherwise swallow.
function toast(text, tone = "good") {
  const tray = document.getElementById("toasts");
  const notice = Object.assign(document.createElement("div"), { className: `notice ${tone}`, textContent: text });
  tray.replaceChildren(notice);
  setTimeout(() => notice.remove(), tone === "bad" ? 12_000 : 4000);
}

function reasonFor({ responseText, status }) {
  const page = new DOMParser().parseFromString(responseText, "text/html");
  return page.querySelector("[data-error-detail]")?.textContent ?? `The server answered ${status}. Try again.`;
}

document.addEventListener("toast", ({ detail }) => toast(detail.value));
document.addEventListener("htmx:responseError", ({ detail }) => toast(reasonFor(detail.xhr), "bad"));
document.addEventListener("htmx:sendError", () => toast("The server cannot be reached. What you typed is still here.", "bad"));
document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr } = event.detail;
  // An expired session redirects to the sign-in page, which must not be swapped into a panel.
  if (new URL(xhr.responseURL).pathname === document.body.dataset.signIn) {
    event.preventDefault();
    location.reload();
  }
});

// Blank filters only clutter an address that may be shared.
document.addEventListener("htmx:configRequest", ({ detail: { verb, formData } }) => {
  if (verb !== "get") return;
  for (const name of [...formData.keys()]) if (formData.getAll(name).every((value) => !value)) formData.delete(name);
});

async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.value ?? source.textContent);
    toast("Copied.");
  } catch {
    // Plain HTTP has no clipboard.
    if (source.select) source.select();
    else getSelection().selectAllChildren(source);
    toast("Selected. Copy it with your keyboard or menu.", "info");
  }
}

document.addEventListener("click", ({ target }) => {
  const copier = target.closest("[data-copy]");
  if (copier) copy(copier.dataset.copy ? document.querySelector(copier.dataset.copy) : copier.previousElementSibling);
  const opener = target.closest("[data-dialog]");
  if (opener) document.querySelector(opener.dataset.dialog).showModal();
  target.closest("[data-dialog-close]")?.closest("dialog").close();
  const toggle = target.closest("[data-toggle]");
  if (toggle) {
    const panel = document.getElementById(toggle.getAttribute("aria-controls"));
    toggle.ariaExpanded = !panel.toggleAttribute("hidden");
  }
  if (target.closest("[data-back]")) history.back();
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (opener || !menu.contains(target)) menu.open = false;
  }
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") document.querySelector("details.menu[open]")?.removeAttribute("open");
});

function ask(question, proceed) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = question;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "yes" && proceed();
  dialog.showModal();
}

let confirmed = null;
document.addEventListener(
  "submit",
  (event) => {
    const { target: form, submitter } = event;
    const question = submitter?.dataset.confirm ?? form.dataset.confirm;
    if (!question || confirmed === form) return;
    event.preventDefault();
    event.stopPropagation();
    ask(question, () => {
      confirmed = form;
      form.requestSubmit(submitter);
      confirmed = null;
    });
  },
  true,
);

document.addEventListener("htmx:confirm", (event) => {
  if (!event.detail.question) return;
  event.preventDefault();
  ask(event.detail.question, () => event.detail.issueRequest(true));
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("select, [type=checkbox], [type=radio]")) target.closest("form[data-autosubmit]")?.requestSubmit();
});
