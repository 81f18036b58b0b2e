// Moving about without losing the chosen view.
"use strict";
{
  // Following the link would put "#main" in place of the view.
  document.querySelector(".skip").addEventListener("click", (event) => {
    event.preventDefault();
    document.querySelector("main").focus();
  });

  // The menu of tasks closes as a menu does.
  const menu = document.querySelector("header .menu");
  addEventListener("click", ({ target }) => {
    if (menu && !menu.contains(target)) menu.open = false;
  });
  menu?.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });

  // A navigation's data-keeps lists the parts of the state that its links take along.
  bench.watch(() => {
    for (const navigation of document.querySelectorAll("[data-keeps]")) {
      const keeps = navigation.dataset.keeps.split(" ");
      const kept = new URLSearchParams([...bench.state()].filter(([key]) => keeps.includes(key)));
      for (const link of navigation.querySelectorAll("a")) {
        link.hash = link.ariaCurrent === "page" ? bench.state() : kept;
      }
    }
  });
}
