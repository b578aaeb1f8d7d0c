// A model against the figures that have come in since it was trained.

import { remember, remembered } from "../address.js";
import { get, path, text } from "../api.js";
import { fill, h, rendered } from "../dom.js";
import { datasetsThat } from "../parts/choices.js";
import { choiceField, readAll } from "../parts/fields.js";
import { fold } from "../parts/fold.js";
import { form } from "../parts/problems.js";
import { table } from "../parts/table.js";
import { counted, number, percent, points, range, signed, warnings } from "../parts/words.js";

const ROWS_SHOWN = 500;

export async function trackingTab(model, signal) {
  const given = remembered();
  const [datasets, { items }] = await Promise.all([
    datasetsThat((has) => has(model.target) && (!model.group || has(model.group)), signal),
    model.name ? get("/models", { name: model.name }, { signal }) : { items: [] },
  ]);
  const newer = datasets.filter(([id]) => id !== model.dataset_id);
  const about = h("p.about", {}, "Score this model, as it stands, on the rows that have come in since it was trained.");
  if (!newer.length)
    return [
      about,
      h("p", {}, h("a", { href: "#/" }, "Drop a table with the newer figures"), " first, then come back here."),
    ];

  const others = items.filter(({ id }) => id !== model.id).map(({ id, version }) => [id, `Version ${version}`]);
  const fields = [
    choiceField("The newer table", newer, { name: "dataset", value: given?.dataset, codes: ["no_later_rows"] }),
    others.length > 0 &&
      choiceField("Beside", [[undefined, "No other version"], ...others], { name: "against", value: given?.against }),
  ].filter(Boolean);
  const answer = h("div");
  const element = form([h("div.fields.wide", {}, fields), h("button.primary", {}, "Score the model")], async () => {
    fill(answer);
    const [where, query] = [path`/models/${model.id}/tracking`, readAll(fields)];
    remember(query);
    const [tracking, charts] = await Promise.all([
      get(where, query, { signal }),
      text("GET", `/charts${where}`, { query, signal }),
    ]);
    fill(answer, outcome(model, tracking, [...rendered(charts).children]));
  });
  if (given) element.onsubmit(new Event("submit"));
  return [about, element, answer];
}

function outcome(model, tracking, charts) {
  const { metrics, coverage, level, rows } = tracking;
  const isShare = metrics.mape != null; // it is undefined where an actual value is 0
  const error = (each) => (isShare ? percent(each.mape) : number(each.mae));
  const records = [
    { ...tracking, name: "This model" },
    model.features.length > 0 && { name: "This model, not knowing the drivers", metrics: tracking.projected_drivers },
    ...tracking.versions
      .filter((each) => each.model_id !== model.id)
      .map((each) => ({ ...each, name: `Version ${each.model_version}` })),
    ...Object.entries(tracking.baselines).map(([name, scores]) => ({ name: `${name} baseline`, metrics: scores })),
  ];
  const scores = [
    ["Forecast", (each) => each.name],
    ["Mean miss", (each) => error(each.metrics)],
    ["Bias (+ is too high)", (each) => (each.bias_pct == null ? signed(each.bias) : points(each.bias_pct, 1))],
    ["Inside the interval", (each) => percent(each.coverage)],
  ];
  const figures = [
    [model.time, (row) => String(row.time)],
    model.group && [model.group, (row) => String(row.group)],
    ["Actual", (row) => number(row.actual)],
    ["Forecast", (row) => number(row.value)],
    [`${percent(level)} interval`, (row) => range(row)],
  ];
  const headline = `On ${counted(rows.length, "later row")}, the model missed by ${error(metrics)} on average`;
  const listed = table(rows.slice(0, ROWS_SHOWN), figures, { names: model.group ? 2 : 1, label: "Rows" });
  return [
    h(
      "p.headline",
      { role: "status" },
      `${headline}, and its ${percent(level)} intervals held ${percent(coverage)} of them.`,
    ),
    charts,
    table(records.filter(Boolean), scores, { label: "Scores" }),
    warnings(tracking.warnings),
    h("div.folds", {}, fold(rows.length > ROWS_SHOWN ? `The first ${ROWS_SHOWN} rows` : "The rows", listed)),
  ];
}
