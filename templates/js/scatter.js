// Two models' scores, RNA by RNA. It is drawn here because Plotly is ten times what a first screen may weigh.
"use strict";
{
  const { svg } = bench;
  const [SIDE, LEFT, TOP, RIGHT, INSET] = [330, 40, 12, 10, 9];
  const WIDTH = LEFT + SIDE + RIGHT;
  const [LINE, LETTERS_TO_A_LINE] = [15, 54];
  const STYLES = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "font-family", "font-size", "text-anchor"];

  const cross = (x, y) => svg("path", { class: "missing", d: `M${x - 3} ${y - 3}l6 6m0-6l-6 6` });

  // `rows` have an id, a link, the scores a and b, and whether both were predicted.
  bench.scatter = (rows, { titles, scoreName, range: [low, high], note }) => {
    const along = (value) => Number((INSET + ((SIDE - 2 * INSET) * (value - low)) / (high - low)).toFixed(1));
    const [x, y] = [(value) => LEFT + along(value), (value) => TOP + SIDE - along(value)];
    const node = svg("svg", { class: "scatter", role: "group", "aria-label": `${scoreName} of A against B, for each RNA` });
    const text = (kind, left, top, words) => node.appendChild(svg("text", { class: kind, x: left, y: top }, words));
    const rule = (kind, d) => node.append(svg("path", { class: kind, d }));

    for (let tick = 0; tick <= 4; tick++) {
      const value = low + ((high - low) * tick) / 4;
      rule("grid", `M${x(value)} ${TOP}v${SIDE}M${LEFT} ${y(value)}h${SIDE}`);
      text("middle", x(value), TOP + SIDE + 14, String(value));
      text("end", LEFT - 4, y(value) + 4, String(value));
    }
    rule("diagonal", `M${x(low)} ${y(low)}L${x(high)} ${y(high)}`);
    text("middle", LEFT + SIDE / 2, TOP + SIDE + 30, `B, ${scoreName}`);
    text("middle", -TOP - SIDE / 2, 10, `A, ${scoreName}`).setAttribute("transform", "rotate(-90)");

    const crowded = rows.length > 500;
    const points = node.appendChild(svg("g", { class: crowded ? "points crowded" : "points", "aria-hidden": true }));
    for (const { id, link, a, b, predicted } of rows) {
      const shape = predicted ? svg("circle", { cx: x(b), cy: y(a), r: crowded ? 2 : 3.5 }) : cross(x(b), y(a));
      const title = svg("title", {}, `${id}: A ${bench.number(a)}, B ${bench.number(b)}`);
      points.append(svg("a", { class: "point", href: link, tabindex: -1 }, title, shape)); // the table beside it serves the keyboard
    }

    let top = TOP + SIDE + 36;
    const write = (words, left = 4) => {
      for (const line of words.match(new RegExp(`\\S.{0,${LETTERS_TO_A_LINE - 1}}(?=\\s|$)|\\S{1,${LETTERS_TO_A_LINE}}`, "g"))) text("", left, top += LINE, line);
    };
    for (const words of [`A: ${titles[0]}`, `B: ${titles[1]}`, note]) write(words);
    if (titles.some((title) => title.endsWith("†"))) write("† trained on test RNAs");
    node.append(svg("circle", { cx: 10, cy: top + LINE - 4, r: 3.5 }));
    write("one test RNA; above the dashed line, A is better", 20);
    if (rows.some((row) => !row.predicted)) {
      node.append(cross(10, top + LINE - 4));
      write("not predicted by A or by B, which counts as 0", 20);
    }
    node.setAttribute("viewBox", `0 0 ${WIDTH} ${top + 6}`);
    return node;
  };

  // For bench.saveButtons. A file has no style sheet, and its points lead nowhere.
  bench.scatterOnPaper = (plot, paper) => {
    const copy = paper.appendChild(plot.cloneNode(true));
    for (const link of copy.querySelectorAll("a")) link.replaceWith(link.lastChild);
    bench.inlineStyles(copy.querySelectorAll("text, path, circle"), STYLES);
    const { width, height } = copy.viewBox.baseVal;
    const box = { x: -12, y: -12, width: width + 24, height: height + 24 };
    copy.prepend(svg("rect", { ...box, fill: "#fff" }));
    copy.setAttribute("viewBox", Object.values(box).join(" "));
    for (const side of ["width", "height"]) copy.setAttribute(side, 1.5 * box[side]);
    return new XMLSerializer().serializeToString(copy);
  };
}
