// A table from rows and [heading, cell of a row] pairs. The first `names` columns hold text, the rest figures.

import { h } from "../dom.js";

export function table(rows, columns, { names = 1, label } = {}) {
  const shown = columns.filter(Boolean);
  const kind = (tag, at) => (at < names ? `${tag}.name` : tag);
  const head = h(
    "tr",
    {},
    shown.map(([heading], at) => h(kind("th", at), { scope: "col" }, heading)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      shown.map(([, cell], at) => h(kind("td", at), {}, cell(row))),
    ),
  );
  return h("div.scroll", {}, h("table", { ariaLabel: label }, h("thead", {}, head), h("tbody", {}, body)));
}
