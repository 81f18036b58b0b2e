// Which sections of a page are shown: by its switches, by what the reader has opened, and by the address.
"use strict";
{
  // A part is shown when each switch that it names in a data attribute stands at that value.
  function connectSwitches(form) {
    const values = bench.bind(form);
    bench.watch(() => {
      const chosen = Object.entries(values());
      for (const part of document.querySelectorAll(chosen.map(([name]) => `[data-${name}]`).join())) {
        part.hidden = chosen.some(([name, value]) => name in part.dataset && part.dataset[name] !== value);
      }
    });
  }

  // The element that an address such as "#length" names.
  const linked = () => document.getElementById(bench.state().get("at"));

  // The state lists the sections that are not as the page has them. Those around the linked element are open too.
  function rememberSections(sections) {
    const usual = new Map(sections.map((section) => [section, section.open]));
    const byAddress = (section) => usual.get(section) !== bench.state().getAll("toggle").includes(section.id) || section.contains(linked());
    // A link may name a section without those around it.
    const named = bench.state().getAll("toggle");
    const around = sections.filter((one) => !one.open && !named.includes(one.id) && named.some((id) => one.contains(document.getElementById(id))));
    if (around.length) bench.update({ toggle: [...around.map((one) => one.id), ...named] });
    bench.watch(() => {
      for (const section of sections) section.open = byAddress(section);
    });
    const record = () => {
      if (sections.every((section) => section.open === byAddress(section))) return;
      bench.update({ at: "", toggle: sections.filter((section) => section.open !== usual.get(section)).map((section) => section.id) });
    };
    for (const section of sections) section.addEventListener("toggle", record);
  }

  document.querySelectorAll("form[data-switches]").forEach(connectSwitches);
  rememberSections([...document.querySelectorAll("main details[id]")]);
  // The browser may have scrolled before the sections were opened.
  let target = null;
  bench.watch(() => {
    if (linked() === target) return;
    target?.classList.remove("linked");
    target = linked();
    target?.classList.add("linked");
    target?.scrollIntoView();
  });
  document.getElementById(bench.state().getAll("toggle").at(-1))?.scrollIntoView();
}
