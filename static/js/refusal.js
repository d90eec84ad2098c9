// After a refusal, puts what was sent back into its form, and shows the reason there.
const refusal = document.getElementById("refusal");
const sent = JSON.parse(document.getElementById("refused-fields").textContent);

const pathOf = (address) => new URL(address, location.href).pathname;
const named = (form, name) => [...form.elements].filter((each) => each.name === name);
const isChoice = (field) => field.type === "checkbox" || field.type === "radio";
const isTyped = (field) => field.matches("textarea, select, input:not([type=hidden], [type=file], [type=password])");

function wasSent(form) {
  const targets = [form.getAttribute("action") ?? "", ...[...form.elements].map((each) => each.getAttribute("formaction"))];
  // Forms that share an address differ by this field.
  const action = form.querySelector("[type=hidden][name=action]");
  return (
    form.getAttribute("method") === "post" &&
    targets.some((target) => target !== null && pathOf(target) === pathOf(refusal.dataset.action)) &&
    (!action || action.value === sent.action?.[0])
  );
}

function refill(field) {
  const place = named(field.form, field.name).indexOf(field);
  const ticked = sent[field.name]?.includes(field.value) ? field.value : "";
  const value = isChoice(field) ? ticked : sent[field.name]?.[place];
  const was = sent[`was.${field.name}`]?.[place];
  // A field that was left alone shows what is stored now.
  if (value === undefined || value === was) return;
  if (isChoice(field)) field.checked = value !== "";
  else field.value = value;
  // An edit is still of the version that it was typed over, until the newer one has been shown.
  const shownWith = named(field.form, `was.${field.name}`)[place];
  if (shownWith && was !== undefined && !("clashed" in refusal.dataset)) shownWith.value = was;
}

// The form's own address may take no GET, and a reload should not send the form again.
history.replaceState(null, "", refusal.dataset.address);

// A form that submits itself must show what is stored.
const forms = [...document.forms].filter((form) => wasSent(form) && !("autosubmit" in form.dataset));
const fields = forms.flatMap((form) => [...form.elements].filter(isTyped));
fields.forEach(refill);

const form = fields.findLast((field) => field.name in sent)?.form;
if (form) {
  refusal.querySelector("[data-typed]")?.remove();
  form.closest("details")?.setAttribute("open", "");
  const dialog = form.closest("dialog");
  if (dialog) {
    const heading = form.querySelector("h2");
    if (heading) heading.after(refusal);
    else form.prepend(refusal);
    dialog.showModal();
  }
}
