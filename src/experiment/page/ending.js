// The last screen: handing the answers over, the debrief, and the way back to the recruiting site. The answers stay
// in the browser's storage whatever happens here.

// The post of this visit to the page: {sending} or {problem}.
let delivery = {};

async function send() {
  const sender = record;
  delivery = { sending: true };
  showDone();
  const problem = await post();
  if (record?.session !== sender.session) return;
  delivery = { problem };
  if (!problem) record.sent = true;
  save();
  showDone();
  if (!problem && online.completionUrl && !design.debrief) leaveFor(online.completionUrl, record);
}

function deliveryState() {
  if (!online.postUrl) return "offline";
  if (record.sent) return "sent";
  return delivery.sending ? "sending" : "unsent";
}

function showDone() {
  const state = deliveryState();
  showTemplate("done", { ".problem": delivery.problem ?? "", ".document": design.debrief });
  for (const element of document.querySelectorAll("main [data-when]")) {
    element.hidden = !element.dataset.when.split(" ").includes(state);
  }
  $("main").dataset.delivery = state;
  // Nobody is led away while the only copy of their answers is in the browser.
  offerExit(state === "sent" ? online.completionUrl : "", record);
  onPress("#send", send);
  onPress("#download", () => {
    $(".detail").textContent = `Look for ${download()} among your downloads.`;
    offerExit(online.completionUrl, record);
  });
}
