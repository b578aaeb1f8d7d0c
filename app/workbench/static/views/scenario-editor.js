// One scenario as a card: its name, a plan for any of the drivers, and its events.

import { h } from "../dom.js";
import { eventRow } from "../parts/events.js";
import { byName, choiceField, listField, mistake, numberField, row, textField, timeField } from "../parts/fields.js";

const WAYS = [["growth_pct", "grows, % a year"], ["values", "reaches"], ["hold", "stays as it is"]];

/** `drivers` come most telling first. `until` reads the forecast's end, which is when a value is reached by default. */
export function scenarioCard([title, plans], drivers, until) {
  const name = textField("Scenario", { value: title, quiet: true });
  const given = Object.entries(plans);
  const ofDrivers = listField("driver", given.filter(([, plan]) => !plan.event), (plan, at) => planRow(plan ?? [drivers[at], {}], drivers, until));
  const events = given.filter(([, plan]) => plan.event).map(([each, { event }]) => ({ name: each, ...event }));
  const ofEvents = listField("event", events, (event) => eventRow(event, ""));
  const card = h("div.field.scenario", { role: "group", ariaLabel: "Scenario" }, name, drivers.length > 0 && ofDrivers, ofEvents);

  function read() {
    if (!name.read()) throw mistake(name, "Give the scenario a name.");
    card.name = `scenarios.${name.read()}`;
    const happenings = ofEvents.read().map(({ name: each, ...event }) => [each, { event }]);
    return [name.read(), byName(card, [...ofDrivers.read(), ...happenings])];
  }

  return Object.assign(card, { read, codes: [] });
}

function planRow([name, plan], drivers, until) {
  const [when, reached] = Object.entries(plan.values ?? {}).at(-1) ?? [];
  const driver = choiceField("Driver", drivers, { value: name, quiet: true });
  const way = choiceField("Plan", WAYS, { value: Object.keys(plan)[0], quiet: true });
  const figure = numberField("Figure", { value: plan.growth_pct ?? reached, quiet: true });
  const time = timeField("Reached in", { value: when, placeholder: "by the end", quiet: true });

  function follow() {
    figure.hidden = way.read() === "hold";
    time.hidden = way.read() !== "values";
  }

  function read() {
    if (way.read() === "hold") return [driver.read(), { hold: true }];
    if (figure.read() === undefined) return undefined;
    return [driver.read(), { [way.read()]: way.read() === "values" ? { [time.read() ?? until()]: figure.read() } : figure.read() }];
  }

  way.control.oninput = follow;
  follow();
  const element = row([driver, way, figure, time], read);
  element.classList.add("plan");
  return element;
}
