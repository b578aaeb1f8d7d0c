// What to forecast, and how. Whatever is left alone is left out of the request, so the service's defaults decide.

import { go } from "../address.js";
import { get, path, post } from "../api.js";
import { h } from "../dom.js";
import { eventRow } from "../parts/events.js";
import { byName, choiceField, listField, numberField, readAll, row, textField, ticksField } from "../parts/fields.js";
import { fold } from "../parts/fold.js";
import { form } from "../parts/problems.js";

const COMPARED = ["auto", "pso-bp", "miv-ssa-bp", "linear", "drift"];
const NONE = [undefined, "None"];

/** `given` is a spec to start from. `chart` goes between the series' columns and the other choices. */
export function jobForm(dataset, given, chart) {
  const names = dataset.columns.map(({ name }) => name);
  const numeric = dataset.columns.filter(({ type }) => !["text", "date"].includes(type)).map(({ name }) => name);
  const lastFigure = numeric.findLast((name) => ![given.time].flat().includes(name));
  const series = [
    choiceField("Forecast", numeric, { name: "target", value: numeric.includes(given.target) ? given.target : lastFigure }),
    choiceField("Over", [...jointTime(given.time, names), ...names, [null, "No time"]], {
      name: "time",
      value: given.time,
      codes: ["time_not_readable", "time_out_of_place"],
    }),
    choiceField("For each", [[undefined, "One series"], ...names], { name: "group", value: given.group, codes: ["repeated_time"] }),
  ];
  const others = (columns) => columns.filter((name) => !series.some((each) => [each.read()].flat().includes(name)));

  const name = textField("Name of the model", { name: "name", value: given.name, hint: "A name used before gets its next version." });
  const method = choiceField("Method", [[undefined, "auto (recommended)"]], { name: "method", codes: ["method_unsuited"] });
  const settings = [name, method, ...optionalFields(given, numeric)];
  const drivers = driversField(names, given.features);
  const ownDrivers = choiceField("Drivers", [[false, "Every column that can serve"], [true, "Only those that I tick"]], {
    value: Boolean(given.features),
    hint: "The columns that a scenario can move.",
  });
  const events = listField("event", (given.events ?? []).flatMap(oneForEachSeries), (event) => eventRow(event, { inSeries: Boolean(series[2].read()) }), {
    label: "Events",
    name: "events",
    hint: "A lockdown, a strike or a new line, past or planned.",
  });
  const effects = listField("known elasticity", knownEffects(given), (effect) => effectRow(effect, others(numeric)), {
    label: "Known elasticities",
    name: "effects",
    hint: "−0.3 means that 10% more of the driver gives 3% less in the long run. The table revises it, unless you give or take 0. A bare + or - fixes only the direction.",
  });
  const kept = keptField(given, [...series, ...settings, drivers, events, effects]);
  const lineUp = h("div");
  let candidates;

  function follow() {
    name.control.placeholder = defaultName(series[0].read(), dataset.name);
    drivers.hidden = !ownDrivers.read();
    for (const box of drivers.boxes) box.parentElement.hidden = !others(names).includes(box.value);
  }

  function read() {
    return {
      ...Object.fromEntries(kept.read().map((key) => [key, given[key]])),
      ...readAll([...series, ...settings]),
      features: ownDrivers.read() ? others(drivers.read()) : undefined,
      events: events.read().length ? events.read() : undefined,
      effects: effects.read().length ? byName(effects) : undefined,
    };
  }

  // The methods are those of the service's own description, which is slow to fetch, and so only fetched when wanted.
  let offered;
  const offerMethods = () =>
    (offered ??= get("/openapi.json").then(({ components }) => {
      const methods = components.schemas.JobRequest.properties.method.enum;
      method.offer([[undefined, "auto (recommended)"], ...methods.filter((each) => each !== "auto")], given.method);
      candidates = ticksField("Methods", methods, given.candidates?.map((each) => each.method ?? "auto") ?? COMPARED, { name: "candidates", codes: ["no_candidates"] });
      lineUp.append(candidates, h("button", { value: "compare" }, "Compare these methods"));
    }));
  if (given.method) method.offer([given.method]);

  const isChosen = Object.keys(given).some((key) => !["target", "time", "group"].includes(key));
  const folds = [
    fold("More choices", [h("div.fields", {}, settings, ownDrivers), drivers, events, effects, kept], isChosen),
    fold("Compare methods", [h("p.about", {}, "Each method forecasts rows that it has not seen, and is ranked by its error."), lineUp]),
  ];
  for (const each of folds) each.ontoggle = offerMethods;

  const start = h("div.actions", {}, h("button.primary", {}, "Make the forecast"));
  const [more, compare] = folds.map((each) => h("div.folds", {}, each));
  const element = form([h("div.fields.series", {}, series), chart, more, start, compare], async (button) => {
    const spec = { dataset_id: dataset.id, name: name.control.placeholder, ...read() };
    if (button?.value === "compare") {
      Object.assign(spec, { kind: "compare", method: undefined, candidates: candidates.read().map((each) => ({ method: each })) });
    }
    go(path`/jobs/${(await post("/jobs", spec)).id}`);
  });
  element.addEventListener("change", follow);
  follow();
  return Object.assign(element, { read, series: () => readAll(series) });
}

/** Not the target alone, which could make this the next version of a model that someone's program relies on. */
function defaultName(target, table) {
  const name = table ? `${target} from ${table.replace(/\.\w+$/, "")}` : `${target} from a table`;
  return name.replace(/^\.|[/\\@\p{Cc}]/gu, " ").slice(0, 200).trim();
}

/** Settings of an earlier job that have no field here. Dropping them unseen would make another model under its name. */
function keptField(given, fields) {
  const known = ["kind", "candidates", "repeats", "dataset_id", ...fields.map(({ name }) => name)];
  const keys = Object.keys(given).filter((key) => !known.includes(key));
  const element = ticksField("Other settings, kept from the earlier job", keys, keys, { codes: ["setting_without_effect"] });
  return Object.assign(element, { hidden: !keys.length, codes: keys.length ? element.codes : [] });
}

/** The time may be no one column: a spec names a year and a month, or the service has found such a pair. */
function jointTime(time, names) {
  if (Array.isArray(time)) return [[time, time.join(" and ")]];
  return time === null || names.includes(time) ? [] : [[undefined, "The date that its columns make"]];
}

function optionalFields(given, numeric) {
  const about = (name, hint, ...codes) => ({ name, hint, codes, value: given[name] });
  return [
    textField("Holidays", about("holidays", "A country or region, such as US, US-IL or CN.")),
    choiceField("Per head of", [NONE, ...numeric], about("per", "A population, for figures such as cars.")),
    numberField("Steps to test ahead", about("horizon", "How far the backtest reaches.")),
    numberField("Never below", about("floor")),
    numberField("Never above", about("ceiling", undefined, "bad_bounds")),
  ];
}

function driversField(names, given = []) {
  const about = { name: "features", codes: ["no_drivers", "too_many_drivers", "driver_mostly_missing"] };
  return ticksField("Use as drivers", names, given, about);
}

function oneForEachSeries(event) {
  return event.groups?.map((group) => ({ ...event, groups: [group] })) ?? event;
}

function knownEffects({ effects = {} }) {
  return Object.entries(effects).map(([driver, effect]) => ({ driver, ...(typeof effect === "string" ? { sign: effect } : effect) }));
}

function effectRow(effect = {}, drivers) {
  const driver = choiceField("Driver", drivers, { value: effect.driver });
  const elasticity = numberField("Elasticity", { name: "elasticity", value: effect.elasticity ?? effect.sign });
  const doubt = numberField("Give or take", { name: "sd", value: effect.sd });
  return row([driver, elasticity, doubt], () => {
    const typed = elasticity.control.value.trim();
    return typed && [driver.read(), ["+", "-"].includes(typed) ? typed : readAll([elasticity, doubt])];
  });
}
