// What every page shares. A view's state lives in the address's fragment, so each view has a link.
"use strict";
document.documentElement.classList.add("js");

const bench = {
  root: document.documentElement.dataset.root,

  // A plain anchor, as in "#length", is the state "at=length", so it outlasts a change of view.
  stateOf: (hash) => new URLSearchParams(hash.includes("=") || hash.length < 2 ? hash.slice(1) : `at=${hash.slice(1)}`),
  state: () => bench.stateOf(location.hash),

  // The fragment for the present view with some changes. An empty value removes its key; a list repeats it.
  link(changes) {
    const state = bench.state();
    for (const [key, value] of Object.entries(changes)) {
      state.delete(key);
      for (const item of [value].flat()) if (item !== "" && item !== null) state.append(key, item);
    }
    return `#${state}`;
  },

  // With `push`, Back returns to the view before.
  update(changes, { push = false } = {}) {
    history[push ? "pushState" : "replaceState"](null, "", bench.link(changes));
    dispatchEvent(new Event("hashchange"));
  },

  watch(render) {
    addEventListener("hashchange", render);
    render();
  },

  // An option may go by further names in an address.
  isChosenBy: (choice, name) => [choice.value, ...JSON.parse(choice.dataset.also ?? "[]")].includes(name),

  // Keeps a form and the fragment in step. Returns a function that gives the form's values.
  bind(form) {
    const defaults = Object.fromEntries(new FormData(form));
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", ({ target }) => bench.update({ [target.name]: target.value }));
    return () => {
      const state = bench.state();
      for (const [name, fallback] of Object.entries(defaults)) {
        const control = form.elements[name];
        if (control.type === "hidden") continue; // it has no choices
        const choices = control.options ?? (control instanceof RadioNodeList ? control : null);
        const wanted = state.get(name) ?? fallback;
        const value = choices ? [...choices].find((choice) => bench.isChosenBy(choice, wanted))?.value ?? fallback : wanted;
        if (choices || control.value !== value) control.value = value; // rewriting a text would move its caret
      }
      return Object.fromEntries(new FormData(form));
    };
  },

  // Children given as strings become text, never markup.
  element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  },

  save(fileName, blob) {
    const href = URL.createObjectURL(blob);
    bench.element("a", { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000); // the browser reads it after the click returns
  },

  // As Python prints it: a tie goes to the even digit, and zero has no sign.
  number(value, plus = "") {
    if (value === null) return "–";
    const isTie = Math.abs(value * 16) % 2 === 1; // no other tie at three digits is a binary fraction
    const text = Math.abs(isTie ? Math.round(value * 500) / 500 : value).toFixed(3);
    return (value < 0 && Number(text) ? "-" : plus) + text;
  },

  count: (n) => n.toLocaleString("en"),

  // A search ignores case, spaces and punctuation: "RNA FM" finds RNA-FM and rnafm.
  searchable: (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ""),

  // The items that have the whole query in one of their texts. If there are none, those that have each of its words somewhere.
  search(items, query, textsOf) {
    if (!query.trim()) return items;
    const texts = items.map((item) => textsOf(item).map(bench.searchable).join(" "));
    const having = (words) => items.filter((_, at) => words.every((word) => texts[at].includes(bench.searchable(word))));
    const whole = having([query]);
    return whole.length ? whole : having(query.split(/\s+/));
  },

  // A notice that the address asks for something unknown, with a button that takes it out.
  badLink(text, key, value) {
    const onclick = () => bench.update({ [key]: bench.state().getAll(key).filter((other) => other !== value) }, { push: true });
    return bench.element("p", { className: "notice" }, `${text} `, bench.element("button", { type: "button", onclick }, "Clear"));
  },
};
