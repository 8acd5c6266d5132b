// The steps that a listener goes through, and the orders that are drawn for them.

const PRESENTATIONS = { three_times: 3, twice: 2, once: 1 };

function stepsOf(listener) {
  const { protocol, parts } = design.schedule[(listener - 1) % design.schedule.length];
  const practice = { practice: true, presentation: 1, answered: true };
  const steps = [{ show: showVolume }];
  if (design.headphones) steps.push({ show: showHeadphones });
  steps.push({ ...practice, show: showListen }, { ...practice, show: showChecklist });
  const presentations = PRESENTATIONS[protocol];
  parts.forEach((part, index) => {
    for (let presentation = 1; presentation <= presentations; ++presentation) {
      const answered = protocol !== "twice" || presentation === 2;
      const step = { ...part, protocol, part: index + 1, parts: parts.length, presentation, presentations, answered };
      steps.push({ ...step, show: showListen });
      if (answered) steps.push({ ...step, show: showChecklist });
      if (answered && part.listening === "directed") steps.push({ ...step, show: showFollowed });
    }
  });
  return [...steps, { show: showDone }];
}

const isFinished = () => record.step + 1 === stepsOf(record.listener).length;

function scramble(x) {
  x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return (x ^ (x >>> 16)) >>> 0;
}

function hash(...labels) {
  let state = 0;
  for (const c of JSON.stringify([design.seed, ...labels])) state = scramble(state + c.codePointAt(0));
  return state;
}

// Fisher and Yates's shuffle, on a Weyl sequence that starts from a hash of the listener and the labels.
function shuffled(items, ...labels) {
  let state = hash(nameOf(record), ...labels);
  const order = [...items];
  for (let i = order.length - 1; i > 0; --i) {
    state = (state + 0x9e3779b9) >>> 0;
    const j = Math.floor((scramble(state) / 2 ** 32) * (i + 1));
    [order[i], order[j]] = [order[j], order[i]];
  }
  return order;
}

function wordsOf(step) {
  const words = step.practice ? design.practice : design.stimuli[step.stimulus].words;
  return shuffled(words, "words", step.part, step.presentation);
}

// Saves the record and shows its step. The answers go out as soon as they are complete.
function proceed() {
  save();
  render();
  if (isFinished() && online.postUrl && !record.sent) send();
}

function advance() {
  record.step += 1;
  proceed();
}

function finishSheet(step, attended = "") {
  if (!step.practice) {
    const { plays, ticks } = record;
    record.sheets.push({ step: record.step, attended, plays, ticks, time: new Date().toISOString() });
  }
  Object.assign(record, { plays: 0, ticks: [] });
  advance();
}
