// Hearing a mixture, and answering.

function showListen(step) {
  const then = step.answered ? "Then comes a list of words." : "You will hear them again before the list of words.";
  const task = step.practice ? "This short trial does not count. Catch as many words as you can." : null;
  const hearing = step.presentations > 1 ? `: hearing ${step.presentation} of ${step.presentations}` : "";
  const once = step.presentations === 1 ? " You will hear them only once." : "";
  showTemplate("listen", {
    h1: step.practice ? "Practice" : `Part ${step.part}${hearing}`,
    ".instruction": task ?? design.instructions[step.listening],
    ".detail": `Two stories play at the same time, and cannot be paused.${once} ${then}`,
  });
  const topic = step.assigned && design.stimuli[step.stimulus].topics[step.assigned - 1];
  showText(".assigned", topic ? `Follow the story about: ${topic}` : "");
  onPress("#play", () => {
    playOnce(step.practice ? "practice" : step.stimulus, advance);
    record.plays += 1;
    save();
  });
}

function showChecklist(step) {
  showTemplate("checklist");
  for (const word of wordsOf(step)) {
    const box = addChoice("checkbox", word, (ticked) => {
      record.ticks = record.ticks.filter((other) => other !== word).concat(ticked ? [word] : []);
      save();
    });
    box.checked = record.ticks.includes(word);
  }
  onPress("#next", () => (step.listening === "directed" ? advance() : finishSheet(step)));
}

function showFollowed(step) {
  showTemplate("followed");
  const topics = design.stimuli[step.stimulus].topics;
  for (const story of [...shuffled([1, 2], "topics", step.part), ""]) {
    addAnswer(story ? topics[story - 1] : "I could not keep to one story", () => finishSheet(step, story));
  }
}
