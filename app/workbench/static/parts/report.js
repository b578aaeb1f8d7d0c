// A report inside the workbench. It is the service's own page, so both always say the same and draw the same.

import { download, text, url } from "../api.js";
import { h, rendered } from "../dom.js";
import { fold } from "./fold.js";
import { actionButton } from "./problems.js";
import { setting } from "./words.js";

const AS_PAGE = { format: "html" };

/** Its headline and findings, its first charts and the figures after them, and its other sections, folded. */
export async function reportParts(where, signal, json) {
  const page = rendered(await text(json ? "POST" : "GET", where, { query: AS_PAGE, json, signal }));
  for (const code of page.querySelectorAll("dt.warning + dd code")) code.replaceWith(setting(code.textContent));
  const findings = page.querySelector("main > dl");
  findings?.remove();
  const warnings = page.querySelector("dt.warning + dd");
  const all = sections(page.querySelector("main"));
  const isChart = (element) => element.matches("figure, :has(figure)");
  const lead = all.find(({ content }) => content.some(isChart)) ?? all[0];
  const others = all.filter((each) => each !== lead);
  const afterCharts = lead.content.findLastIndex(isChart) + 1;
  return {
    headline: [...page.querySelectorAll("header :is(.synthetic, .headline)")],
    findings,
    warnings: warnings && h("div.warnings", {}, [...warnings.cloneNode(true).childNodes]),
    charts: lead.content.slice(0, afterCharts),
    figures: lead.content.slice(afterCharts),
    folds: h(
      "div.folds",
      {},
      others.map(({ title, content }) => fold(title, content)),
    ),
  };
}

export function reportButtons(where) {
  const save = () => download("GET", where, { query: AS_PAGE });
  return [h("a.button", { href: url(where) }, "Open the report"), actionButton("Download the report", save)];
}

/** What follows each h2, however the page wraps it for printing. */
function sections(main) {
  const unwrapped = (element) => (element.querySelector("h2") ? [...element.children].flatMap(unwrapped) : [element]);
  const found = [];
  for (const element of unwrapped(main)) {
    if (element.matches("h2") || !found.length) found.push({ title: element.textContent, content: [] });
    if (!element.matches("h2")) found.at(-1).content.push(element);
  }
  return found;
}
