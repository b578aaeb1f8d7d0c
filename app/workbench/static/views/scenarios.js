// Scenarios side by side. Each edit asks for the forecast again, and the address holds the request.

import { remember, remembered } from "../address.js";
import { download, post, text } from "../api.js";
import { fill, h, rendered } from "../dom.js";
import { byName, choiceField, listField, mistake, readAll, timeField } from "../parts/fields.js";
import { oneAtATime } from "../parts/live.js";
import { actionButton, attempt } from "../parts/problems.js";
import { table } from "../parts/table.js";
import { modelName, number, percent, range, warnings } from "../parts/words.js";
import { scenarioCard } from "./scenario-editor.js";

const FEWEST_STEPS = 5;
const DOWNLOADS = { svg: "Picture", csv: "CSV" };

/** By model, so that a look at another tab loses nothing. */
const lastRequests = new Map();

export async function scenariosTab(model, signal) {
  const given = remembered() ?? lastRequests.get(model.id) ?? {};
  const rounds = Math.max(FEWEST_STEPS, ...model.evaluations.at(-1).by_horizon.map(({ horizon }) => horizon));
  const first = Object.values((await post("/forecast", { model: model.id, rounds }, { signal })).scenarios)[0];
  const groups = [...new Set(first.map((row) => row.group))];
  const drivers = [...new Set([...model.impacts.map(({ driver }) => driver), ...model.features])].filter((each) => model.features.includes(each));

  const until = timeField("Until", { name: "until", value: given.until ?? first.at(-1).time, codes: ["until_in_history", "horizon_too_far"] });
  const group = choiceField("Show", groups, { value: given.groups?.[0] });
  const fresh = (at) => [`Scenario ${at + 1}`, drivers.length ? { [drivers[0]]: {} } : {}];
  const scenarios = listField("scenario", Object.entries(given.scenarios ?? { "Recent trends": {} }), (each, at) => scenarioCard(each ?? fresh(at), drivers, until.read), {
    name: "scenarios",
    hint: drivers.length > 0 && "A driver with no plan follows its recent trend.",
  });
  const editor = h("form.editor", { onsubmit: (event) => event.preventDefault() }, h("div.fields", {}, until, groups.length > 1 && group), scenarios);
  const results = h("div");

  function read() {
    if (until.read() === undefined) throw mistake(until, "Type the last year or date to forecast.");
    return { ...readAll([until]), scenarios: byName(scenarios), groups: groups.length > 1 ? [group.read()] : undefined };
  }

  const draw = oneAtATime(async () => {
    const refused = await attempt(editor, async () => {
      const json = { model: model.id, ...read() };
      remember(read());
      lastRequests.set(model.id, read());
      const [forecast, charts] = await Promise.all([post("/forecast", json, { signal }), text("POST", "/charts/forecast", { json, signal })]);
      fill(results, [...rendered(charts).children], endings(forecast), warnings(forecast.warnings));
    });
    results.classList.toggle("stale", Boolean(refused));
  });
  editor.oninput = draw;
  await draw();

  const save = (format) => download("POST", "/forecast", { json: { model: model.id, ...read(), format } }, `${modelName(model)}.${format}`);
  const downloads = Object.entries(DOWNLOADS).map(([format, label]) => actionButton(label, () => save(format)));
  return h("div.split", {}, editor, h("div", {}, results, h("div.actions", {}, h("span.about", {}, "Download"), downloads)));
}

function endings({ scenarios, level }) {
  const ends = Object.entries(scenarios).map(([name, rows]) => ({ name, ...rows.at(-1) }));
  return table(ends, [["Scenario", (end) => end.name], [`In ${ends[0].time}`, (end) => number(end.value)], [`${percent(level)} interval`, range]], { label: "Where each scenario ends" });
}
