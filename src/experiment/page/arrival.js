// Who the listener is, from the link or from a form, and whether they consent. Nothing is stored until they have.

const LARGEST_NUMBER = 999_999;
const LONGEST_IDENTIFIER = 100;

// A recruiting site's preview may leave a placeholder, such as {{%PROLIFIC_PID%}}, which all would then share.
const isIdentifier = (text) => text !== "" && text.length <= LONGEST_IDENTIFIER && !/{{|}}|^%.*%$|^\${/.test(text);
const isNumber = (text) => /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= LARGEST_NUMBER;

// What the link says: {who, ask, problems}. `ask` names the form's fields for what it leaves open.
function readLink() {
  const parameters = new URLSearchParams(location.search);
  const [identifier, number, prolificStudy, prolificSession] = [
    online.idParameter, online.numberParameter, "STUDY_ID", "SESSION_ID",
  ].map((name) => parameters.get(name)?.trim());
  const link = { who: { prolificStudy, prolificSession }, ask: [], problems: [] };
  const doubt = (field, problem) => {
    link.ask.push(field);
    link.problems.push(problem);
  };
  if (identifier !== undefined) {
    if (isIdentifier(identifier)) link.who.identifier = identifier;
    else doubt("identifier", "The link does not hold your participant ID. Please type it.");
  }
  if (number !== undefined) {
    if (isNumber(number)) link.who.listener = Number(number);
    else doubt("listener", `The link's number, "${number}", is not from 1 to ${LARGEST_NUMBER}. Please type yours.`);
  }
  if (identifier === undefined && number === undefined) link.ask.push(online.completionUrl ? "identifier" : "listener");
  return link;
}

const link = readLink();

// The record to carry on with at once, if any.
const returningListener = () => (link.who.identifier ? load(nameOf(link.who)) : loadCurrent());

function begin(chosen) {
  record = chosen;
  proceed();
}

function showStart(ask = link.ask) {
  showTemplate("start", { ".instruction": design.instructions.welcome });
  showText("main [role=alert]", link.problems.join(" "));
  for (const input of document.querySelectorAll("main input")) {
    if (!ask.includes(input.id)) input.closest("p").remove();
  }
  $("main input")?.focus();
  $("#identifier")?.addEventListener("input", ({ target }) => {
    target.setCustomValidity(isIdentifier(target.value.trim()) ? "" : "Please type your participant ID.");
  });
  $("form").onsubmit = (event) => {
    event.preventDefault();
    const identifier = $("#identifier")?.value.trim() ?? link.who.identifier;
    const listener = $("#listener")?.valueAsNumber ?? link.who.listener ?? 1 + (hash(identifier) % LARGEST_NUMBER);
    const who = { ...link.who, identifier, listener };
    const earlier = load(nameOf(who));
    if (earlier) return identifier ? begin(earlier) : showResume(earlier);
    return design.consent ? showConsent(who) : begin(newRecord(who));
  };
}

function showResume(earlier) {
  const when = new Date(earlier.started).toLocaleString();
  showTemplate("resume", { ".instruction": `Listener ${earlier.listener} began in this browser at ${when}.` });
  onPress("#next", () => begin(load(earlier.listener)));
  onPress("#back", () => showStart(["listener"]));
}

function showConsent(who) {
  showTemplate("consent", { ".document": design.consent });
  // Another tab may have begun in the meantime.
  onPress("#next", () => begin(load(nameOf(who)) ?? newRecord({ ...who, consented: new Date().toISOString() })));
  onPress("#decline", () => {
    showTemplate("declined");
    offerExit(online.declinedUrl, who);
    onPress("#back", () => showStart());
  });
}
