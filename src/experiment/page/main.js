// Starts the page. The other scripts come before this one, in one element.

function render() {
  const step = record ? stepsOf(record.listener)[record.step] : { show: () => showStart() };
  const part = step.part ? `, part ${step.part} of ${step.parts}` : "";
  $("#place").textContent = record ? `Listener ${record.identifier ?? record.listener}${part}` : "";
  $("footer").hidden = !record;
  $("details").open = false;
  $("#download-early").disabled = !record?.sheets.length;
  step.show(step);
}

document.title = $("#title").textContent = design.title;
onPress("#download-early", download);
$("#leave").hidden = link.ask.length === 0;
onPress("#leave", () => {
  forgetCurrent();
  record = null;
  render();
});
// A second tab follows the first, and so cannot save older answers over newer ones.
addEventListener("storage", (event) => {
  if (!record || event.key !== storageKey(nameOf(record))) return;
  record = load(nameOf(record));
  render();
});
const returning = returningListener();
if (returning) begin(returning);
else render();
