// The boxes on the fact list: select all, count, and send the selection with a dialog's form.
const boxes = () => [...document.querySelectorAll("input[form=bulk]")];
const ticked = () => boxes().filter((box) => box.checked);

function showCount({ target }) {
  const all = document.querySelector("[data-bulk-all]");
  if (!all) return;
  if (target === all) for (const box of boxes()) box.checked = all.checked;
  const count = ticked().length;
  all.checked = count > 0 && count === boxes().length;
  all.indeterminate = count > 0 && !all.checked;
  document.querySelector("[data-bulk-count]").textContent = count;
}

document.addEventListener("change", showCount);
// Boxes come back ticked after a refusal, or with the Back button.
addEventListener("pageshow", showCount);

document.addEventListener("formdata", ({ target, formData }) => {
  if (target.matches("[data-bulk-form]")) for (const box of ticked()) formData.append(box.name, box.value);
});
