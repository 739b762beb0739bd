// A selection or a typed text is previewed once it has rested this long.
const RESTING_MILLISECONDS = 250;
const resting = new Map();

export function whenAtRest(work) {
  clearTimeout(resting.get(work));
  resting.set(work, setTimeout(work, RESTING_MILLISECONDS));
}

// The markup of a preview, or of a notice that there is none. It never fails, so nothing stays busy.
export async function previewOf(address) {
  const answer = await fetch(address).catch(() => null);
  if (answer && answer.status <= 400) return answer.text();
  const cause = answer ? "The terminal that runs sitesift serve has the details" : "The server does not answer";
  return `<p class="notice bad" role="alert">No preview could be made. ${cause}.</p>`;
}
