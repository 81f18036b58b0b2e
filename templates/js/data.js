// Loading on demand. Data comes as scripts, because a page opened from file:// may not fetch.
"use strict";
{
  const { element } = bench;
  const loads = new Map();
  const delivered = new Map();

  // Its promise never rejects: after a failure it waits until another attempt succeeds.
  function startLoading(path, hasArrived) {
    const load = { failed: false };
    const notice = element("p", { className: "notice failed", role: "alert" },
      `Could not load ${path}. `, element("button", { type: "button", onclick: () => load.attempt() }, "Try again"));
    load.promise = new Promise((resolve) => {
      const onerror = () => {
        load.failed = true;
        document.querySelector("main").prepend(notice);
      };
      const onload = () => (hasArrived() ? resolve() : onerror());
      load.attempt = () => {
        load.failed = false;
        notice.remove();
        document.head.append(element("script", { src: bench.root + path, charset: "utf-8", onload, onerror }));
      };
    });
    load.attempt();
    return load;
  }

  bench.script = (path, hasArrived = () => true) => {
    if (!loads.has(path)) loads.set(path, startLoading(path, hasArrived));
    else if (loads.get(path).failed) loads.get(path).attempt();
    return loads.get(path).promise;
  };

  bench.deliver = ([path, value]) => delivered.set(path, value);

  // The value is JSON, gzipped and then in base 64.
  bench.unpack = ([path, text]) => {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    delivered.set(path, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  };

  bench.load = (path) => bench.script(path, () => delivered.has(path)).then(() => delivered.get(path));

  // One model's scores on a task's RNAs, as pages/explorer.py writes them.
  bench.loadScores = async (folder, number, scoring) => {
    const { distinct, places, unanswered } = await bench.load(`${folder}/scores-${number}-${scoring}.js`);
    return { scores: places.map((place) => distinct[place]), unanswered: new Set(unanswered) };
  };
}
