// Dropping files on the import form, sending a preview's tables, and choosing every draft at once.
const form = document.querySelector("[data-upload]");

function describe(input) {
  const files = [...input.files];
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  const { mostBytes, mostFiles } = form.dataset;
  let problem = "";
  if (files.length > mostFiles) problem = `That is more than ${mostFiles} files. Put them in a zip.`;
  if (bytes > mostBytes) problem = `That is more than ${Math.floor(mostBytes / 2 ** 20)} MB. Import it in parts.`;
  input.setCustomValidity(problem);
  const names = files.slice(0, 3).map((file) => file.name).join(", ");
  form.querySelector("[data-chosen]").textContent = problem || (files.length > 3 ? `${names} and ${files.length - 3} more` : names);
}

if (form) {
  const input = form.querySelector("[type=file]");
  const zone = form.querySelector(".dropzone");
  const button = form.querySelector("button");
  input.addEventListener("change", () => describe(input));
  // The whole window, for a file dropped beside the box would otherwise replace the page.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    input.files = event.dataTransfer.files;
    describe(input);
    if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
      input.value = "";
      form.querySelector("[data-chosen]").textContent = "A folder cannot be dropped. Zip it first.";
    }
  });
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "Reading…" }));
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: "Preview" }));
}

document.querySelector("[data-choose-all]")?.addEventListener("change", ({ target }) => {
  for (const box of target.form.querySelectorAll("[name=ids]")) box.checked = target.checked;
});

// A server takes only so many fields, so a table that nobody touched is not sent.
const isChanged = (field) =>
  field.type === "checkbox"
    ? field.checked !== field.defaultChecked
    : field.value !== (field.options ? (field.querySelector("[selected]") ?? field.options[0]).value : field.defaultValue);

document.addEventListener("formdata", ({ target, formData }) => {
  if (target.getAttribute("id") !== "choices") return;
  for (const table of document.querySelectorAll("[data-table]")) {
    const fields = [...table.querySelectorAll("[name]")];
    if (!fields.some(isChanged)) for (const field of fields) formData.delete(field.name);
  }
});
