"use strict";

const $ = (selector) => document.querySelector(selector);
const design = JSON.parse($("#design").textContent);

// The listener at work: {listener, session, started, step, plays, ticks, sheets}. It is saved at every change.
// `plays` and `ticks` belong to the list that comes next.
let record = null;

// Storage. Each listener's record outlives the browser; who is at work lasts as long as the tab.

const storageKey = (name) => `cocktail ${design.id} ${name}`;

function withStorage(action) {
  try {
    return action();
  } catch {
    $("#unsaved").hidden = false;
    return null;
  }
}

const load = (listener) => withStorage(() => JSON.parse(localStorage.getItem(storageKey(listener))));

function save() {
  withStorage(() => {
    localStorage.setItem(storageKey(record.listener), JSON.stringify(record));
    sessionStorage.setItem(storageKey("listener"), record.listener);
  });
}

// The session

function stepsOf(listener) {
  const { protocol, parts } = design.schedule[(listener - 1) % design.schedule.length];
  const practice = { practice: true, presentation: 1, answered: true };
  const steps = [{ show: showVolume }, { ...practice, show: showListen }, { ...practice, show: showChecklist }];
  const presentations = protocol === "twice" ? 2 : 3;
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

// Fisher and Yates's shuffle, on a Weyl sequence that starts from a hash of the labels.
function shuffled(items, ...labels) {
  const scramble = (x) => {
    x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return (x ^ (x >>> 16)) >>> 0;
  };
  let state = 0;
  for (const c of JSON.stringify([design.seed, record.listener, ...labels])) state = scramble(state + c.codePointAt(0));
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

function advance() {
  record.step += 1;
  save();
  render();
}

function finishSheet(step, attended = "") {
  if (!step.practice) {
    const { plays, ticks } = record;
    record.sheets.push({ step: record.step, attended, plays, ticks, time: new Date().toISOString() });
  }
  Object.assign(record, { plays: 0, ticks: [] });
  advance();
}

// Listed words and names of stimuli start with a letter or digit, so no cell is a formula.
function download() {
  const steps = stepsOf(record.listener);
  const lines = [
    "listener,listening,stimulus,presentation,word,heard,attended,protocol,part,position,plays,time,experiment,session",
  ];
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  for (const sheet of record.sheets) {
    const step = steps[sheet.step];
    wordsOf(step).forEach((word, index) => {
      const cells = [
        record.listener, step.listening, quoted(design.stimuli[step.stimulus].name), step.presentation,
        quoted(word), Number(sheet.ticks.includes(word)), sheet.attended, step.protocol, step.part, index + 1,
        sheet.plays, sheet.time, design.id, record.session,
      ];
      lines.push(cells.join(","));
    });
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
  link.download = `listener-${record.listener}${record.step + 1 < steps.length ? "-unfinished" : ""}.csv`;
  link.click();
  return link.download;
}

// Sound. Unlike an audio element, a buffer cannot be paused or moved by media keys.

let audio = null;
let playing = null;

function stop() {
  if (!playing) return;
  clearInterval(playing.timer);
  $("#silent").hidden = true;
  playing.source.onended = null;
  playing.source.stop();
  playing = null;
}

function play(name, whenEnded) {
  stop();
  audio ??= new AudioContext({ sampleRate: design.rateHz, latencyHint: "playback" });
  audio.resume();
  const bytes = atob($(`#sound-${name}`).textContent);
  const buffer = audio.createBuffer(1, bytes.length / 2, design.rateHz);
  const samples = buffer.getChannelData(0);
  for (let i = 0; i < samples.length; ++i) {
    samples[i] = ((bytes.charCodeAt(2 * i) << 16) | (bytes.charCodeAt(2 * i + 1) << 24)) / 2 ** 31;
  }
  const source = new AudioBufferSourceNode(audio, { buffer });
  source.connect(audio.destination);
  source.onended = () => {
    stop();
    whenEnded();
  };
  const started = audio.currentTime;
  const clicked = Date.now();
  const timer = setInterval(() => {
    $("progress").value = (audio.currentTime - started) / buffer.duration;
    $("#silent").hidden = audio.state === "running" || Date.now() - clicked < 3000;
  }, 200);
  playing = { source, timer };
  source.start();
}

// Screens. Text goes in through textContent alone.

function showTemplate(name, texts = {}) {
  stop();
  $("main").replaceChildren($(`template#${name}`).content.cloneNode(true));
  $("main").dataset.screen = name;
  for (const [selector, text] of Object.entries(texts)) $(`main ${selector}`).textContent = text;
  scrollTo(0, 0);
  $("h1").tabIndex = -1;
  $("h1").focus();
}

// The second click of a double click would land on the next screen.
function onPress(selector, action) {
  $(selector).onclick = (event) => event.detail > 1 || action();
}

function addChoice(type, text, onChange) {
  const label = document.createElement("label");
  const input = Object.assign(document.createElement("input"), { type, name: type, autocomplete: "off" });
  input.onchange = () => onChange(input.checked);
  label.append(input, text);
  $("fieldset").append(label);
  return input;
}

function begin(chosen) {
  record = chosen;
  save();
  render();
}

function showStart() {
  showTemplate("start", { ".instruction": design.instructions.welcome });
  $("#listener").focus();
  $("form").onsubmit = (event) => {
    event.preventDefault();
    const listener = $("#listener").valueAsNumber;
    const earlier = load(listener);
    if (earlier) return showResume(earlier);
    const session = `s${crypto.getRandomValues(new BigUint64Array(1))[0].toString(16).padStart(16, "0")}`;
    begin({ listener, session, started: Date.now(), step: 0, plays: 0, ticks: [], sheets: [] });
  };
}

function showResume(earlier) {
  const when = new Date(earlier.started).toLocaleString();
  showTemplate("resume", { ".instruction": `Listener ${earlier.listener} began in this browser at ${when}.` });
  onPress("#next", () => begin(load(earlier.listener)));
  onPress("#back", showStart);
}

function showVolume() {
  showTemplate("volume");
  onPress("#play", () => play("volume", () => ($("#next").disabled = false)));
  onPress("#next", advance);
}

function showListen(step) {
  const then = step.answered ? "Then comes a list of words." : "You will hear them again before the list of words.";
  const task = step.practice ? "This short trial does not count. Catch as many words as you can." : null;
  showTemplate("listen", {
    h1: step.practice ? "Practice" : `Part ${step.part}: hearing ${step.presentation} of ${step.presentations}`,
    ".instruction": task ?? design.instructions[step.listening],
    ".detail": `Two stories play at the same time, and cannot be paused. ${then}`,
  });
  onPress("#play", () => {
    play(step.practice ? "practice" : step.stimulus, advance);
    Object.assign($("#play"), { disabled: true, textContent: "Playing" });
    $("h1").focus();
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
    addChoice("radio", story ? topics[story - 1] : "I could not keep to one story", () => {
      $("#next").disabled = false;
      onPress("#next", () => finishSheet(step, story));
    });
  }
}

function showDone() {
  showTemplate("done");
  onPress("#download", () => ($(".detail").textContent = `Look for ${download()} among your downloads.`));
}

function render() {
  const step = record ? stepsOf(record.listener)[record.step] : { show: showStart };
  const part = step.part ? `, part ${step.part} of ${step.parts}` : "";
  $("#place").textContent = record ? `Listener ${record.listener}${part}` : "";
  $("footer").hidden = !record;
  $("details").open = false;
  $("#download-early").disabled = !record?.sheets.length;
  step.show(step);
}

document.title = $("#title").textContent = design.title;
onPress("#download-early", download);
onPress("#leave", () => {
  withStorage(() => sessionStorage.removeItem(storageKey("listener")));
  record = null;
  render();
});
// A second tab follows the first, and so cannot save older answers over newer ones.
addEventListener("storage", (event) => {
  if (!record || event.key !== storageKey(record.listener)) return;
  record = load(record.listener);
  render();
});
record = load(withStorage(() => sessionStorage.getItem(storageKey("listener"))));
render();
