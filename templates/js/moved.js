// A link to a section that lives on another page goes on to it. The link with that section's id says where.
"use strict";
bench.watch(() => {
  const ids = [location.hash.slice(1), ...bench.state().getAll("toggle")];
  const link = ids.map((id) => document.getElementById(id)).find((one) => one?.matches("a[data-moved]"));
  if (!link) return;
  const state = bench.state();
  location.replace(state.size ? `${link.href.split("#")[0]}${bench.link({ toggle: link.id })}` : link.href);
});
