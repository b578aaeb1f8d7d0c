// How to forecast. Whatever is left alone is left out of the request, so the service's defaults decide.

import { h } from "../dom.js";
import { eventRow } from "../parts/events.js";
import { byName, choiceField, listField, numberField, readAll, row, textField, ticksField } from "../parts/fields.js";
import { numericColumns } from "./series-choices.js";

const AUTO = [undefined, "auto (recommended)"];
const DRIVERS = [
  [false, "Every column that can serve"],
  [true, "Only those that I tick"],
];
const ASKED_ELSEWHERE = ["target", "time", "group", "filter", "kind", "candidates", "repeats", "dataset_id"];

/** `series` reads the choices of what to forecast. Call `follow()` when they have changed. */
export function methodChoices(dataset, given, series) {
  const names = dataset.columns.map(({ name }) => name);
  const numeric = numericColumns(dataset);
  const others = (columns) => {
    const { target, time, group } = series();
    return columns.filter((name) => ![target, time, group].flat().includes(name));
  };

  const about = (name, hint, ...codes) => ({ name, hint, codes, value: given[name] });
  const name = textField("Name of the model", about("name", "A name used before gets its next version."));
  const method = choiceField("Method", [given.method ?? AUTO], about("method", undefined, "method_unsuited"));
  const settings = [
    name,
    method,
    textField("Holidays", about("holidays", "A country or region: US, US-IL, CN.", "unknown_holidays")),
    choiceField(
      "Per head of",
      [[undefined, "None"], ...numeric],
      about("per", "A population, for figures such as cars.", "per_not_positive"),
    ),
    numberField("Steps to test ahead", about("horizon", "How far the backtest reaches.")),
    numberField("Never below", about("floor")),
    numberField("Never above", about("ceiling", undefined, "bad_bounds")),
  ];
  // Naming a driver keeps the service from dropping it as a leak, so none is named unless the user wants that.
  const isTicking = choiceField("Drivers", DRIVERS, {
    value: Boolean(given.features),
    hint: "The columns that a scenario can move.",
  });
  const drivers = ticksField(
    "Use as drivers",
    names,
    given.features ?? [],
    about("features", undefined, "no_drivers", "driver_mostly_missing"),
  );
  const events = eventsField(given, () => Boolean(series().group));
  const effects = effectsField(given, () => others(numeric));
  const kept = keptField(given, [...settings, drivers, events, effects]);

  function follow() {
    name.control.placeholder = defaultName(series(), dataset.name);
    drivers.hidden = !isTicking.read();
    for (const box of drivers.boxes) box.parentElement.hidden = !others([box.value]).length;
  }

  function read() {
    return {
      ...Object.fromEntries(kept.read().map((key) => [key, given[key]])),
      ...readAll(settings),
      features: isTicking.read() ? others(drivers.read()) : undefined,
      events: events.read().length ? events.read() : undefined,
      effects: effects.read().length ? byName(effects) : undefined,
    };
  }

  return Object.assign(h("div", {}, h("div.fields", {}, settings, isTicking), drivers, events, effects, kept), {
    read,
    follow,
    isChosen: Object.keys(given).some((key) => !ASKED_ELSEWHERE.includes(key)),
    defaultName: () => name.control.placeholder,
    offer: (methods) => method.offer([AUTO, ...methods.filter((each) => each !== "auto")]),
  });
}

/** Not the target alone, which could make this the next version of a model that someone's program relies on. */
function defaultName({ target, filter = {} }, table) {
  const name = `${[target, ...Object.values(filter).flat()].join(", ")} from ${table?.replace(/\.\w+$/, "") ?? "a table"}`;
  return name
    .replace(/^\.|[/\\@\p{Cc}]/gu, " ")
    .slice(0, 200)
    .trim();
}

function eventsField({ events = [] }, isGrouped) {
  const bySeries = events.flatMap((event) => event.groups?.map((group) => ({ ...event, groups: [group] })) ?? event);
  const about = {
    label: "Events",
    name: "events",
    codes: ["bad_event"],
    hint: "A lockdown, a strike or a new line, past or planned.",
  };
  return listField("event", bySeries, (event) => eventRow(event, { inSeries: isGrouped() }), about);
}

function effectsField({ effects = {} }, drivers) {
  const hint =
    "−0.3 means that 10% more of the driver gives about 3% less in the long run. The table revises it, unless you " +
    "give or take 0. A bare + or - fixes only the direction.";
  const about = { label: "Known elasticities", name: "effects", hint };
  return listField("known elasticity", Object.entries(effects), (each) => effectRow(each ?? [], drivers()), about);
}

function effectRow([name, effect], drivers) {
  const driver = choiceField("Driver", drivers, { value: name });
  const elasticity = numberField("Elasticity", { name: "elasticity", value: effect?.elasticity ?? effect });
  const doubt = numberField("Give or take", { name: "sd", value: effect?.sd });
  return row([driver, elasticity, doubt], () => {
    const typed = elasticity.control.value.trim();
    return typed && [driver.read(), ["+", "-"].includes(typed) ? typed : readAll([elasticity, doubt])];
  });
}

/** Settings of an earlier job that have no field here. Dropping them unseen would make another model under its name. */
function keptField(given, fields) {
  const known = [...ASKED_ELSEWHERE, ...fields.map(({ name }) => name)];
  const keys = Object.keys(given).filter((key) => !known.includes(key));
  const codes = keys.length ? ["setting_without_effect"] : [];
  const element = ticksField("Other settings, kept from the earlier job", keys, keys, { codes });
  return Object.assign(element, { hidden: !keys.length });
}
