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

  // The state lists the sections that are not as the page has them.
  function rememberSections(sections) {
    const usual = new Map(sections.map((section) => [section, section.open]));
    // A link may name a section without those around it.
    const named = bench.state().getAll("toggle");
    const around = sections.filter((one) => !one.open && !named.includes(one.id) && named.some((id) => one.contains(document.getElementById(id))));
    if (around.length) bench.update({ toggle: [...around.map((one) => one.id), ...named] });
    bench.watch(() => {
      const toggled = bench.state().getAll("toggle");
      const target = linked();
      for (const section of sections) section.open = usual.get(section) !== toggled.includes(section.id) || section.contains(target);
    });
    const record = () => {
      const toggle = sections.filter((section) => section.open !== usual.get(section)).map((section) => section.id);
      const target = linked();
      const asLinked = sections.every((section) => section.open === (usual.get(section) || section.contains(target)));
      if (target ? !asLinked : String(toggle) !== String(bench.state().getAll("toggle"))) bench.update({ toggle });
    };
    for (const section of sections) section.addEventListener("toggle", record);
  }

  // The element that an address such as "#length" names.
  const linked = () => document.getElementById(location.hash.slice(1));

  document.querySelectorAll("form[data-switches]").forEach(connectSwitches);
  rememberSections([...document.querySelectorAll("main details[id]")]);
  // The browser may have scrolled before the sections were opened.
  bench.watch(() => linked()?.scrollIntoView());
  document.getElementById(bench.state().getAll("toggle").at(-1))?.scrollIntoView();
}
