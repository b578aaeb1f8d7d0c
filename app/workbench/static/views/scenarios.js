// Scenarios side by side. Each edit asks for the scenario report again, and the address holds the request.

import { remember, remembered } from "../address.js";
import { download } from "../api.js";
import { fill, h } from "../dom.js";
import { byName, choiceField, listField, mistake, readAll, textField, timeField } from "../parts/fields.js";
import { datasetsThat, outlineOf } from "../parts/choices.js";
import { fold } from "../parts/fold.js";
import { oneAtATime } from "../parts/live.js";
import { actionButton, attempt } from "../parts/problems.js";
import { reportParts } from "../parts/report.js";
import { scenarioCard } from "./scenario-editor.js";

const MOST_PANELS = 3; // more would be small and slow to redraw, so one series is shown at first
const DOWNLOADS = { xlsx: "Workbook", png: "Picture", html: "Report", csv: "CSV" };
const PERIODS = [
  [undefined, "As in the table"],
  ["month", "Months"],
  ["quarter", "Quarters"],
  ["year", "Years"],
];
const MONTHS = Array.from({ length: 12 }, (_, at) => [
  at + 1,
  new Date(2001, at).toLocaleString("en", { month: "long" }),
]);
const EACH = {};
const TOTAL = { totals: true };

/** By model, so that a look at another tab loses nothing. */
const lastRequests = new Map();

export async function scenariosTab(model, signal) {
  const given = remembered() ?? lastRequests.get(model.id) ?? {};
  const [outline, datasets] = await Promise.all([
    outlineOf(model, signal),
    datasetsThat((has) => model.features.some(has), signal),
  ]);
  const { element, read } = editor(model, outline, datasets, given);
  const [results, details] = [h("div"), h("div")];

  const draw = oneAtATime(async () => {
    const refused = await attempt(element, async () => {
      const request = read();
      remember(request);
      lastRequests.set(model.id, request);
      const { headline, charts, figures, warnings, folds } = await reportParts("/forecast", signal, {
        ...request,
        model: model.id,
      });
      const opened = [...details.querySelectorAll("[open] > summary")].map((each) => each.textContent);
      for (const each of folds.children) each.open = opened.includes(each.firstChild.textContent);
      fill(results, headline, charts, figures, warnings);
      fill(details, folds);
    });
    for (const each of [results, details]) each.classList.toggle("stale", Boolean(refused));
  });
  element.oninput = draw;
  await draw();

  const save = (format) => download("POST", "/forecast", { json: { ...read(), model: model.id, format } });
  const downloads = Object.entries(DOWNLOADS).map(([format, label]) => actionButton(label, () => save(format)));
  const actions = h("div.actions", {}, h("span.about", {}, "Download"), downloads);
  return h("div.split", {}, element, h("div", {}, results, actions, details));
}

function editor(model, { groups, end }, datasets, given) {
  const pull = new Map(model.elasticities.map(({ driver, long_run: { value } }) => [driver, Math.abs(value)]));
  const drivers = model.features.toSorted((one, other) => (pull.get(other) ?? 0) - (pull.get(one) ?? 0));
  const until = timeField("Until", {
    name: "until",
    value: given.until ?? end,
    codes: ["until_in_history", "horizon_too_far"],
  });
  const shown = shownField(groups, given);
  const periods = typeof end === "string" && choiceField("Sum to", PERIODS, { name: "sum_by", value: given.sum_by });
  const yearStart = choiceField("The year starts in", MONTHS, { name: "year_start", value: given.year_start });
  const tables = datasets.filter(([id]) => id !== model.dataset_id);
  const extras = [
    drivers.length > 0 &&
      choiceField("Paths from a table", [[undefined, "None"], ...tables], {
        name: "scenario_table",
        value: given.scenario_table,
        codes: ["missing_column", "unknown_column"],
        hint: "A dataset with the time and any of the drivers. A column “scenario” names its scenarios.",
      }),
    textField("Title", { name: "title", value: given.title }),
    textField(`Unit of ${model.target}`, { name: "units", value: given.units }),
  ];

  const fresh = (at) => [`Scenario ${at + 1}`, drivers.length ? { [drivers[0]]: {} } : {}];
  const card = (each, at) => scenarioCard(each ?? fresh(at), model, drivers, until.read);
  const scenarios = listField("scenario", Object.entries(given.scenarios ?? { "Recent trends": {} }), card, {
    name: "scenarios",
    codes: ["bad_plan", "bad_event", "event_in_history", "event_needs_size"],
    hint: "The others are set against the first. A driver with no plan follows its recent trend.",
  });

  function read() {
    if (until.read() === undefined) throw mistake(until, "Type the last year or date to forecast.");
    yearStart.hidden = !periods || !periods.read() || periods.read() === "month";
    const fields = [until, periods, !yearStart.hidden && yearStart, ...extras].filter(Boolean);
    const plans = scenarios.read();
    const against = plans.length > 1 ? plans[0][0] : undefined;
    return {
      ...readAll(fields),
      ...shown?.read(),
      scenarios: byName(scenarios, plans),
      against,
      explain: shown?.read() !== EACH,
    };
  }

  const content = [
    h("div.fields", {}, until, shown, periods, yearStart),
    scenarios,
    h("div.folds", {}, fold("More choices", extras, Boolean(given.scenario_table))),
  ];
  return { element: h("form.editor", { onsubmit: (event) => event.preventDefault() }, content), read };
}

/** Each choice is the part of the request that it stands for. */
function shownField(groups, given) {
  if (groups.length < 2) return undefined;
  const singles = groups.map((group) => [{ groups: [group] }, group]);
  const single = singles.find(([, group]) => group === given.groups?.[0])?.[0];
  const usual = groups.length > MOST_PANELS && !given.until ? singles[0][0] : EACH;
  return choiceField("Show", [[EACH, "Each series"], [TOTAL, "Their total"], ...singles], {
    value: given.totals ? TOTAL : (single ?? usual),
  });
}
