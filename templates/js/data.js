// Loading on demand. Data comes as scripts, because a page opened from file:// may not fetch.
"use strict";
{
  const scripts = new Map();
  const delivered = new Map();

  bench.script = (path) => {
    if (!scripts.has(path)) {
      scripts.set(path, new Promise((onload, reject) => {
        const onerror = () => {
          document.querySelector("main").prepend(bench.element("p", { className: "notice" }, `Could not load ${path}.`));
          reject(new Error(`could not load ${path}`));
        };
        document.head.append(bench.element("script", { src: bench.root + path, onload, onerror }));
      }));
    }
    return scripts.get(path);
  };

  bench.deliver = ([path, value]) => delivered.set(path, value);

  bench.load = (path) => bench.script(path).then(() => delivered.get(path));
}
