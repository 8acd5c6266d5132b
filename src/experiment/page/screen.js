// What all screens are made with. Text goes in through textContent alone.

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

// One of several answers, which the button below them confirms.
function addAnswer(text, action) {
  addChoice("radio", text, () => {
    $("#next").disabled = false;
    onPress("#next", action);
  });
}

// Shows the element with this text, or hides it if there is none.
function showText(selector, text) {
  Object.assign($(selector), { textContent: text, hidden: !text });
}

// For a sound that the listener may start only once.
function playOnce(name, whenEnded) {
  play(name, whenEnded);
  Object.assign($("#play"), { disabled: true, textContent: "Playing" });
  $("h1").focus();
}

function leaveFor(url, who) {
  location.assign(url.replaceAll("{id}", encodeURIComponent(who.identifier ?? who.listener)));
}

// The button back to the recruiting site, if the experimenter gave an address for this ending.
function offerExit(url, who) {
  $("#exit").hidden = !url;
  onPress("#exit", () => leaveFor(url, who));
}
