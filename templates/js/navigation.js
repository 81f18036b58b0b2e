// The skip link and the menu of tasks.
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
}
