// Setting the volume, and the headphone check. `record.headphones` holds the score of each finished attempt, and the
// choices of the one under way.

function showVolume() {
  showTemplate("volume", { ".sound": design.calibration, "#play": `Play the ${design.calibration}` });
  $(".goal").textContent = design.calibration === "voice" ? "clear and comfortable" : "as loud as a conversation";
  $("#failed").hidden = !design.headphones || record.headphones.scores.length === 0;
  onPress("#play", () => play("volume", () => ($("#next").disabled = false)));
  onPress("#next", advance);
}

const headphoneOutcome = () => (record.headphones.scores.at(-1) >= design.headphones.passMark ? "passed" : "failed");

function showHeadphones() {
  const { scores, choices } = record.headphones;
  if (scores.length === design.headphones.attempts) return showScreenedOut();
  if (choices.length > 0) return showHeadphoneTrial();
  showTemplate("headphones");
  onPress("#play", () => play("example", () => ($("#next").disabled = false)));
  onPress("#next", showHeadphoneTrial);
}

function showHeadphoneTrial() {
  const { scores, choices } = record.headphones;
  const order = shuffled(design.headphones.targets.keys(), "headphones", scores.length);
  const h1 = `Headphone check: ${choices.length + 1} of ${order.length}`;
  const answer = (choice) => {
    choices.push(choice);
    if (choices.length === order.length) finishAttempt(order);
    proceed();
  };
  showTemplate("noises", { h1 });
  onPress("#play", () =>
    playOnce(`headphones${order[choices.length]}`, () => {
      showTemplate("tone", { h1 });
      ["The first", "The second", "The third"].forEach((text, index) => addAnswer(text, () => answer(index + 1)));
    }),
  );
}

// A listener who may try again starts from the volume, since they may have changed to other equipment.
function finishAttempt(order) {
  const { targets, attempts, required } = design.headphones;
  const { scores, choices } = record.headphones;
  scores.push(order.filter((trial, index) => targets[trial] === choices[index]).length);
  record.headphones.choices = [];
  if (headphoneOutcome() === "failed" && scores.length < attempts) record.step -= 1;
  else if (headphoneOutcome() === "passed" || !required) record.step += 1;
}

function showScreenedOut() {
  showTemplate("screened-out");
  offerExit(online.screenedOutUrl, record);
}
