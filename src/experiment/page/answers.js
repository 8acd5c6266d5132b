// The answers as a CSV file, and its two ways out of the page.

const POST_PATIENCE_MS = 60_000;

// Listed words and names of stimuli start with a letter or digit, so no cell is a formula.
function answerRows() {
  const steps = stepsOf(record.listener);
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  const scores = design.headphones ? record.headphones.scores : [];
  return record.sheets.flatMap((sheet) => {
    const step = steps[sheet.step];
    return wordsOf(step).map((word, index) => ({
      listener: nameOf(record),
      listening: step.listening,
      stimulus: quoted(design.stimuli[step.stimulus].name),
      presentation: step.presentation,
      word: quoted(word),
      heard: Number(sheet.ticks.includes(word)),
      attended: sheet.attended,
      protocol: step.protocol,
      part: step.part,
      position: index + 1,
      plays: sheet.plays,
      time: sheet.time,
      experiment: design.id,
      session: record.session,
      number: record.listener,
      assigned: step.assigned || "",
      tmr_db: step.tmrDb,
      headphones: design.headphones ? headphoneOutcome() : "",
      headphone_score: scores.at(-1) ?? "",
      headphone_attempts: scores.length || "",
      consented: record.consented ?? "",
      prolific_study: asCell(record.prolificStudy),
      prolific_session: asCell(record.prolificSession),
    }));
  });
}

// One record always gives the same bytes, so a server can tell a repeated post.
function answerFile() {
  const rows = answerRows();
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.join(",")}\r\n`);
  return `\ufeff${lines.join("")}`;
}

function download() {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([answerFile()], { type: "text/csv" }));
  anchor.download = `listener-${nameOf(record)}${isFinished() ? "" : "-unfinished"}.csv`;
  anchor.click();
  return anchor.download;
}

// Resolves to what went wrong, or to null. Plain text needs no preflight request to another origin. A redirect
// is a failure, since it may drop the answers and still end in 200, as at a login page.
async function post() {
  try {
    const signal = AbortSignal.timeout(POST_PATIENCE_MS);
    const response = await fetch(online.postUrl, { method: "POST", body: answerFile(), redirect: "manual", signal });
    if (response.ok) return null;
    return `The server replied with ${response.status ? `status ${response.status}` : "a redirect"}.`;
  } catch {
    return "No reply came from the server.";
  }
}
