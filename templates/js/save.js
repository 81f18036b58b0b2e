// Saving a figure as SVG or PNG. A saved figure is always drawn for white paper.
"use strict";
{
  const { element } = bench;
  const PNG_SCALE = 3;
  const LONGEST_CANVAS_SIDE = 16_000; // browsers refuse much more

  bench.svg = (tag, attributes, ...children) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  };

  // A file cannot use the page's style sheet, so each shape takes its style along.
  bench.inlineStyles = (shapes, properties) => {
    const styled = [...shapes].map((shape) => {
      const style = getComputedStyle(shape);
      const wanted = properties.filter((name) => shape.tagName === "text" || !/^(font|text)/.test(name));
      return [shape, wanted.map((name) => [name, style.getPropertyValue(name)])];
    });
    for (const [shape, values] of styled) for (const [name, value] of values) shape.setAttribute(name, value);
  };

  async function asPng(svg) {
    const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
    await image.decode();
    const scale = Math.min(PNG_SCALE, LONGEST_CANVAS_SIDE / Math.max(image.width, image.height));
    const canvas = element("canvas", { width: image.width * scale, height: image.height * scale });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return new Promise((resolve) => canvas.toBlob(resolve));
  }

  const FORMATS = { svg: (svg) => new Blob([svg], { type: "image/svg+xml" }), png: asPng };

  // `draw` gives a figure's name and its SVG text. It gets an element to work in, which has the light theme's colours.
  async function save(draw, format) {
    const paper = element("div", { className: "on-white off-screen" });
    document.body.append(paper);
    try {
      const { name, svg } = await draw(paper);
      const stem = name.replace(/[^\p{L}\p{N}_.-]+/gu, "_").slice(0, 120).replace(/^[_.]+|[_.]+$/g, "");
      bench.save(`${stem}.${format}`, await FORMATS[format](svg));
    } finally {
      paper.remove();
    }
  }

  bench.saveButtons = (draw, verb = "Download") => element("span", { className: "save" }, ...Object.keys(FORMATS).map((format) =>
    element("button", { type: "button", onclick: () => save(draw, format) }, `${verb} ${format.toUpperCase()}`)));
}
