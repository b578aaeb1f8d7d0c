// One scenario as a card: its name, plans for any of the drivers, and its events.
// A plan in stages, such as 6% up to 2030 and 3% after, is one row for each stage.

import { h } from "../dom.js";
import { eventRow } from "../parts/events.js";
import { byName, choiceField, listField, mistake, numberField, row, textField, timeField } from "../parts/fields.js";

const WAYS = [
  ["growth_pct", "grows"],
  ["values", "reaches"],
  ["hold", "stays"],
];

/** `drivers` come most telling first. `until` reads the forecast's end, where a stage with no time of its own ends. */
export function scenarioCard([title, plans], model, drivers, until) {
  const name = textField("Scenario", { value: title, quiet: true });
  const given = Object.entries(plans);
  const stages = given.filter(([, plan]) => !plan.event).flatMap(stagesOf);
  const ofDrivers = listField("driver", stages, (stage, at) =>
    stageRow(stage ?? { driver: drivers[at] }, drivers, model.categories),
  );
  const events = given.filter(([, plan]) => plan.event).map(([each, { event }]) => ({ name: each, ...event }));
  const ofEvents = listField("event", events, (event) =>
    eventRow(event, { known: model.events.map((each) => each.name) }),
  );
  const card = h(
    "div.field.scenario",
    { role: "group", ariaLabel: "Scenario" },
    name,
    drivers.length > 0 && ofDrivers,
    ofEvents,
  );

  function planOf(driver, [first, ...later]) {
    if (later.some(({ way }) => way !== first.way)) throw mistake(card, `“${driver}” has two kinds of plan.`);
    if (first.way === "hold") return { hold: true };
    if (first.way === "growth_pct" && !later.length) {
      if (first.time === undefined) return { growth_pct: first.figure };
      throw mistake(card, `Add “${driver}” again, with its growth after ${first.time}.`); // or the rate would run on
    }
    return {
      [first.way]: byName(
        card,
        [first, ...later].map(({ time, figure }) => [time ?? until(), figure]),
      ),
    };
  }

  function read() {
    if (!name.read()) throw mistake(name, "Give the scenario a name.");
    card.name = `scenarios.${name.read()}`;
    const planned = [...Map.groupBy(ofDrivers.read(), ({ driver }) => driver)].map(([driver, own]) => [
      driver,
      planOf(driver, own),
    ]);
    const happenings = ofEvents.read().map(({ name: each, ...event }) => [each, { event }]);
    return [name.read(), byName(card, [...planned, ...happenings])];
  }

  return Object.assign(card, { read, codes: [] });
}

function stagesOf([driver, plan]) {
  const [way, figures] = Object.entries(plan)[0] ?? [];
  if (typeof figures === "object")
    return Object.entries(figures).map(([time, figure]) => ({ driver, way, time, figure }));
  return [{ driver, way, figure: way === "hold" ? undefined : figures }];
}

function stageRow(stage, drivers, categories) {
  const driver = choiceField("Driver", drivers, { value: stage.driver, quiet: true });
  const way = choiceField("Plan", WAYS, { value: stage.way, quiet: true });
  const figure = numberField("Figure", { value: stage.figure });
  const time = timeField("Time", { value: stage.time, placeholder: "the end" });

  function follow() {
    figure.hidden = time.hidden = way.read() === "hold";
    [figure.firstChild.textContent, time.firstChild.textContent] =
      way.read() === "values" ? ["Value", "In"] : ["% a year", "Up to"];
  }

  function read() {
    if (way.read() === "hold") return { driver: driver.read(), way: "hold" };
    const typed = Object.hasOwn(categories, driver.read()) ? figure.control.value.trim() || undefined : figure.read();
    return typed !== undefined && { driver: driver.read(), way: way.read(), figure: typed, time: time.read() };
  }

  way.control.oninput = follow;
  follow();
  const element = row([driver, way, figure, time], read);
  element.classList.add("plan");
  return element;
}
