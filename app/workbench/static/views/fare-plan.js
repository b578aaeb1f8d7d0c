// Riders and revenue under each of several fare changes, and the change that meets a revenue target.

import { remember, remembered } from "../address.js";
import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { outlineOf } from "../parts/choices.js";
import { choiceField, mistake, numberField, numbersField, readAll, timeField } from "../parts/fields.js";
import { form } from "../parts/problems.js";
import { table } from "../parts/table.js";
import { decimals, money, number, percent, points, range, signed, warnings } from "../parts/words.js";

const SOURCES = {
  table: "comes from the table",
  prior: "comes from published studies, since the table cannot tell",
  both: "comes from the table and published studies together",
  stated: "was stated at training",
  request: "is the one that you gave",
};
const NOT_A_DRIVER = "the fare";

export async function farePlanTab(model, signal) {
  const given = remembered();
  const { end } = await outlineOf(model, signal);
  const about = (name, more) => ({ name, value: given?.[name], ...more });
  const likely = model.features.find((name) => /fare|tari/i.test(name)) ?? NOT_A_DRIVER;
  const fare = choiceField("The fare is", [...model.features, [NOT_A_DRIVER, "Not in the model"]], {
    name: "fare",
    value: given?.fare ?? likely,
  });
  const own = [
    numberField("Fare today", about("current_fare", { hint: "If the model has none, or only an index." })),
    numberField("Your own elasticity", about("elasticity", { hint: "Such as −0.3, in place of the model's." })),
  ];
  const fields = [
    fare,
    numbersField(
      "Changes to weigh, %",
      about("changes_pct", { value: given?.changes_pct ?? [0, 5, 10], required: true }),
    ),
    timeField("New fare from", about("start", { placeholder: "the next step" })),
    timeField("Until", about("until", { value: given?.until ?? end, required: true, codes: ["horizon_too_far"] })),
    numberField(
      "Revenue target",
      about("revenue_target", { hint: `Over the period, as ${model.target} times the fare.` }),
    ),
    ...own,
  ];

  const answer = h("div", { role: "status" });
  const element = form([h("div.fields", {}, fields), h("button.primary", {}, "Work out the plan")], async () => {
    fill(answer);
    const lacking = fare.read() === NOT_A_DRIVER && own.find((each) => each.read() === undefined);
    if (lacking) throw mistake(lacking, "This is needed, since the model does not read the fare.");
    const request = readAll(fields);
    remember(request);
    fill(answer, outcome(request, await post("/fare-plans", { ...request, model: model.id }, { signal })));
    answer.scrollIntoView({ block: "nearest" });
  });
  if (given) element.onsubmit(new Event("submit"));
  return [
    h("p.about", {}, `For a model of riders: what each fare change does to ${model.target} and to revenue.`),
    element,
    answer,
  ];
}

function outcome(request, { options, solution, elasticity, start, until, level, warnings: notices }) {
  const change = (option) => points(option.change_pct);
  const estimate = (key, write) => (option) => {
    const { value, lower, upper } = option[key];
    return [write(value), lower < upper && h("small", {}, range(option[key], write))];
  };
  const rough = (value) => decimals(value, 2);
  const target = `a revenue of ${number(request.revenue_target)}`;
  const headline = solution
    ? `A change of ${change(solution)}, to a fare of ${money(solution.fare, 3)}, is expected to give ${target}.`
    : `No change gives ${target}.`;
  const columns = [
    ["Change", (option) => [change(option), option === solution && h("span.tag", {}, "meets the target")]],
    ["Fare", (option) => money(option.fare, 3)],
    ["Revenue", estimate("revenue", number)],
    ["Revenue gained", estimate("revenue_change", signed)],
    ["Riders", estimate("riders", number)],
    ["Riders gained", estimate("riders_change", signed)],
  ];
  return [
    request.revenue_target && h("p.headline", {}, headline),
    h("div.estimates", {}, table([...options, solution].filter(Boolean), columns, { label: "Fare changes" })),
    h(
      "p.note",
      {},
      `Sums from ${start} to ${until}, each with its ${percent(level)} interval. Gains are against holding the fare.`,
    ),
    h(
      "p",
      {},
      `The elasticity over this period is ${rough(elasticity.value)} (${range(elasticity, rough)}), and ${SOURCES[elasticity.source]}.`,
    ),
    warnings(notices),
  ];
}
