// A model: its result first, and the things to do with it as tabs.

import { Problem, get, path } from "../api.js";
import { h } from "../dom.js";
import { fold } from "../parts/fold.js";
import { reportButtons, reportParts } from "../parts/report.js";
import { modelName, moment } from "../parts/words.js";
import { farePlanTab } from "./fare-plan.js";
import { backToForm } from "./job.js";
import { predictTab } from "./predict.js";
import { scenariosTab } from "./scenarios.js";
import { trackingTab } from "./tracking.js";
import { versionsTab } from "./versions.js";

const TABS = [
  { slug: "", label: "Result", show: resultTab, suits: () => true },
  { slug: "scenarios", label: "Scenarios", show: scenariosTab, suits: (model) => model.time },
  { slug: "predict", label: "Predict", show: predictTab, suits: (model) => !model.time },
  { slug: "fare-plan", label: "Fare plan", show: farePlanTab, suits: (model) => model.time },
  { slug: "tracking", label: "Tracking", show: trackingTab, suits: (model) => model.time },
  { slug: "versions", label: "Versions", show: versionsTab, suits: () => true },
];

export async function modelView(signal, reference, slug = "") {
  // The card of a model that release 0.1.0 stored has none of the later fields.
  const model = {
    categories: {},
    events: [],
    elasticities: [],
    ...(await get(path`/models/${reference}`, {}, { signal })),
  };
  const tabs = TABS.filter((tab) => tab.suits(model));
  const chosen = tabs.find((tab) => tab.slug === slug);
  if (!chosen) throw new Problem({ status: 404, detail: "This model has no such view." });
  const links = tabs.map((tab) => {
    const href = path`#/models/${model.id}` + (tab.slug && `/${tab.slug}`);
    return h("a", { href, ariaCurrent: tab === chosen ? "page" : null }, tab.label);
  });
  const version = model.version && `version ${model.version}${model.current ? "" : ", not the one in use"}`;
  const about = [`${model.target}, by ${model.method}`, version, moment(model.created_at)].filter(Boolean).join(" · ");
  return {
    title: `${modelName(model)} · ${chosen.label}`,
    content: [
      h("h1", {}, modelName(model)),
      h("p.about", {}, about),
      h("nav.tabs", { ariaLabel: "Model" }, links),
      await chosen.show(model, signal),
    ],
  };
}

async function resultTab(model, signal) {
  const where = path`/models/${model.id}/report`;
  const { headline, charts, findings, figures, folds } = await reportParts(where, signal);
  const next = model.time && h("a.button.primary", { href: path`#/models/${model.id}/scenarios` }, "Try scenarios");
  const actions = h("div.actions", {}, next, reportButtons(where), backToForm(model, "Change the choices"));
  if (figures.length) folds.prepend(fold("The figures behind the chart", figures));
  // Rows and rows of series would push the findings out of sight.
  const later = charts.filter((each) => each.matches(".grid")).slice(1);
  if (later.length > 1) folds.prepend(fold("The other series", later));
  return [headline, charts.filter((each) => !folds.contains(each)), findings, actions, folds];
}
