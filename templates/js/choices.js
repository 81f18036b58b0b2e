// A reader's choices follow every link within the site. A page that cannot apply one says so.
"use strict";
{
  const tabs = document.querySelector(".tabs"); // a task's pages have them
  const folderOf = (address) => new URL(".", address).href;
  const chosenScoring = () => ["slip", "canonical"].find((scoring) => scoring === bench.state().get("scoring"));
  const isLeakHere = (key) => !tabs || JSON.parse(tabs.dataset.leaks).includes(key);

  // Each task has its own mean and models, so those choices stay with it. The comparison calls its two models a and b.
  function choicesFor(address, own) {
    const state = bench.state();
    const everywhere = { scoring: chosenScoring(), without: isLeakHere(state.get("without")) && state.get("without") };
    if (!tabs || folderOf(address) !== folderOf(location.href)) return everywhere;
    const pair = state.has("a") || state.has("b") ? ["a", "b"].map((key) => document.querySelector(`select[name=${key}]`)?.value) : null;
    const [model, ...others] = pair ?? [state.get("model"), ...state.getAll("with")];
    return { ...everywhere, mean: state.get("mean"), ...(!own.has("model") && { model, with: others }) };
  }

  // What the link itself says comes first.
  function carry(link) {
    const written = link.dataset.href ?? link.getAttribute("href");
    const [, page, hash] = written.match(/^([^:#]*\.html|)(#.*|)$/) ?? [];
    if (page === undefined || link.matches(".skip") || (!page && hash.includes("="))) return;
    const state = !page || link.ariaCurrent === "page" ? new URLSearchParams(bench.link({ at: hash.slice(1) }).slice(1)) : bench.stateOf(hash);
    for (const [key, values] of Object.entries(page ? choicesFor(new URL(page, location.href), state) : {})) {
      if (!state.has(key)) for (const value of [values].flat()) if (value) state.append(key, value);
    }
    link.dataset.href = written;
    link.setAttribute("href", String(state) === String(bench.stateOf(hash)) ? written : `${page}#${state}`);
  }

  // A table may hold ten thousand links, so each is rewritten only as the reader reaches for it.
  for (const event of ["pointerover", "focusin", "click"]) {
    addEventListener(event, ({ target }) => target.closest?.("a[href]") && carry(target.closest("a[href]")), { capture: true });
  }

  // Whether a control on screen offers the value.
  const isOffered = (name, value) => [...document.querySelectorAll(`main [name=${name}]`)].some((control) =>
    control.offsetParent && [...(control.options ?? [control])].some((choice) => bench.isChosenBy(choice, value)));

  function* unapplied() {
    const [scoring, mean, without] = [chosenScoring(), ...["mean", "without"].map((key) => bench.state().get(key))];
    if (scoring && !isOffered("scoring", scoring)) yield `Your choice of ${scoring} scoring does not apply here.`;
    else if (scoring && !tabs) yield `Your choice of ${scoring} scoring applies here only beneath its switch. The other scores are exact.`;
    if (tabs && mean && mean !== tabs.dataset.usualMean && !isOffered("mean", mean)) yield "Your choice of mean does not apply here.";
    if (!without || isOffered("without", without)) return;
    yield isLeakHere(without)
      ? `Your choice to leave out leaked RNAs does not apply here: ${tabs ? "these scores are" : "unless it says otherwise, a score is"} over all test RNAs.`
      : `No test RNA of this task is known to have leaked to ${without === "*" ? "a model" : `“${without}”`}, so none is left out.`;
  }

  bench.watch(() => {
    document.querySelectorAll("nav a").forEach(carry);
    const sentences = document.querySelector("main :is(table, .part)") ? [...unapplied()] : [];
    document.getElementById("unapplied").replaceChildren(sentences.length ? bench.element("p", { className: "notice" }, sentences.join(" ")) : "");
  });
}
