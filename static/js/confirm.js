// The form works without this. It repeats a pick in the summary, and takes the keyboard to the source.
const form = document.getElementById("confirming");
const panels = [...form.querySelectorAll("[data-part]")];
const picking = () => form.elements.picking.value;

function showPicks() {
  for (const panel of panels) {
    const picked = form.querySelector(`.line [name=${panel.dataset.part}]:checked`);
    if (picked) panel.querySelector(".picked .text").textContent = picked.value;
  }
}

// The line that is picked for the part, or else the one that the reader chose, or else the first.
function goToPick(part) {
  const line = document.getElementById(part)?.closest(".line");
  const radios = [...form.querySelectorAll(`.line [name=${part}]`)];
  const radio = radios.find(({ checked }) => checked) ?? radios.find((each) => line?.contains(each));
  (radio ?? radios[0])?.focus({ preventScroll: true });
  radio?.scrollIntoView({ block: "center" });
}

form.addEventListener("change", showPicks);

form.addEventListener("click", ({ target }) => {
  const panel = target.closest("[data-part]");
  if (panel) form.elements.picking.value = panel.dataset.part;
  // Arrow keys within the group click too, and must keep the focus there.
  else if (target.name === "picking" && !target.matches(":focus-visible")) goToPick(target.value);
  else if (target.id === "pick-none") form.querySelector(`.none[name=${picking()}]`).click();
});

const part = location.hash.slice(1);
if (panels.some(({ dataset }) => dataset.part === part)) form.elements.picking.value = part;
showPicks();
