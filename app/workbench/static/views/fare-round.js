// A fare round by its contract's formula, term by term.

import { remember, remembered } from "../address.js";
import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { byName, choiceField, listField, numberField, readAll, row, textField } from "../parts/fields.js";
import { fold } from "../parts/fold.js";
import { form } from "../parts/problems.js";
import { table } from "../parts/table.js";
import { money, points } from "../parts/words.js";

const LIMITS = {
  trigger: "The change is under the trigger, so the fare stays.",
  cap: "The cap holds the change back.",
  floor: "The floor holds the change up.",
  granted: "Less was granted than the rule allows.",
};

const change = (figure) => points(figure, 4);
const fare = (figure) => money(figure, 10);

export function fareRoundView(signal) {
  const given = remembered();
  const { rule = { weights: { "Consumer prices": 0.5, Wages: 0.5 } }, changes_pct: changes = {} } = given ?? {};
  const own = (label, name, more) => numberField(label, { name, value: given?.[name], ...more });
  const ofRule = (label, name, more) => numberField(label, { name: `rule.${name}`, value: rule[name], ...more });

  const terms = Object.entries(rule.weights).map(([index, weight]) => ({ index, weight, change: changes[index] }));
  const indices = listField("index", terms, indexRow, { label: "The formula's indices", name: "rule.weights" });
  const main = [
    own("Fare today", "fare", { required: true, codes: ["fare_not_positive"] }),
    ofRule("Constant, %", "constant_pct", { hint: "Negative for a productivity factor." }),
    own("Carried from earlier rounds, %", "carried_pct"),
  ];
  const limits = [
    own("Cap, %", "cap_pct"),
    own("Floor, %", "floor_pct"),
    own("Granted, %", "granted_pct", { codes: ["granted_above_allowed", "granted_below_floor"] }),
    ofRule("Round the fare to", "round_to", { hint: "The smallest coin, such as 0.05." }),
    ofRule("Trigger, %", "trigger_pct", { hint: "A smaller change is carried forward." }),
    choiceField(
      "The trigger tests",
      [
        [undefined, "The formula alone"],
        [true, "The formula and the balance"],
      ],
      {
        name: "rule.carried_counts_toward_trigger",
        value: rule.carried_counts_toward_trigger,
      },
    ),
  ];

  function read() {
    const figures = Object.entries(readAll([...main, ...limits]));
    const inRule = figures
      .filter(([name]) => name.startsWith("rule."))
      .map(([name, value]) => [name.slice("rule.".length), value]);
    const column = (key) =>
      byName(
        indices,
        indices.read().map((term) => [term.index, term[key]]),
      );
    return {
      ...Object.fromEntries(figures.filter(([name]) => !name.startsWith("rule."))),
      rule: { ...Object.fromEntries(inRule), weights: column("weight") },
      changes_pct: column("change"),
    };
  }

  const answer = h("div", { role: "status" });
  const more = fold(
    "Caps, triggers and rounding",
    h("div.fields", {}, limits),
    limits.some((each) => each.control.value && each.read()),
  );
  const element = form(
    [h("div.fields", {}, main), indices, h("div.folds", {}, more), h("button.primary", {}, "Work out the fare")],
    async () => {
      fill(answer);
      const request = read();
      remember(request);
      fill(answer, outcome(request, await post("/fare-adjustments", request, { signal })));
      answer.scrollIntoView({ block: "nearest" });
    },
  );
  if (given) element.onsubmit(new Event("submit"));
  const about = h(
    "p.about",
    {},
    "The fare that a contract's formula gives, in exact arithmetic, so that both parties get the same figure.",
  );
  return { title: "Fare round", content: [h("h1", {}, "Fare round"), about, element, answer] };
}

function indexRow(term = {}) {
  const fields = [
    textField("Index", { name: "index", value: term.index, required: true }),
    numberField("Weight", { name: "weight", value: term.weight, required: true }),
    numberField("Change, %", { name: "change", value: term.change, required: true }),
  ];
  return row(fields, () => readAll(fields));
}

function outcome(request, round) {
  const steps = [
    ...round.terms.map((term) => [`${term.index}: ${term.weight} × ${change(term.change_pct)}`, term.contribution_pct]),
    ["Constant", round.constant_pct],
    ["The formula", round.formula_pct],
    ["Allowed, with the balance carried in", round.allowed_pct],
    ["Applied", round.applied_pct],
    ["Carried to the next round", round.carried_pct],
  ];
  return [
    h(
      "p.headline",
      {},
      `The fare ${round.new_fare === request.fare ? "stays at" : `goes from ${fare(request.fare)} to`} ${fare(round.new_fare)}.`,
    ),
    round.limited_by && h("p", {}, LIMITS[round.limited_by]),
    h(
      "div.short",
      {},
      table(
        steps,
        [
          ["Step", ([step]) => step],
          ["Change", ([, figure]) => change(figure)],
        ],
        { label: "Steps" },
      ),
    ),
  ];
}
