// What to forecast: the column, its time, its series, and which rows.

import { h } from "../dom.js";
import { choiceField, listField, readAll, row, suggest, textField } from "../parts/fields.js";

export const numericColumns = ({ columns }) =>
  columns.filter(({ type }) => ["integer", "number"].includes(type)).map(({ name }) => name);

/** The choices to start from. A time that the profile has doubts about is left for the training to settle. */
export function likelySeries(dataset, profile) {
  const sparse = profile.columns?.filter(({ missing }) => missing > dataset.n_rows / 2).map(({ name }) => name) ?? [];
  const figures = numericColumns(dataset).filter((name) => name !== profile.time);
  const isSure = !profile.warnings?.length && !dataset.how?.reshaping.includes("tables_separated");
  const target = figures.findLast((name) => !sparse.includes(name)) ?? figures.at(-1);
  return { target, time: isSure ? profile.time : undefined, group: profile.group };
}

/** `rows` are the dataset's first, whose labels are suggested for a filter. */
export function seriesChoices(dataset, rows, given) {
  const names = dataset.columns.map(({ name }) => name);
  const parts = Array.isArray(given.time) ? [[given.time, given.time.join(" and ")]] : [];
  const times = [[undefined, "The time that is found"], ...parts, ...names, [null, "No time"]];
  const fields = [
    choiceField("Forecast", numericColumns(dataset), { name: "target", value: given.target }),
    choiceField("Over", times, { name: "time", value: given.time, codes: ["time_not_readable", "time_out_of_place"] }),
    choiceField("For each", [[undefined, "One series"], ...names], {
      name: "group",
      value: given.group,
      codes: ["repeated_time"],
    }),
  ];
  const kept = Object.entries(given.filter ?? {}).flatMap(([column, labels]) =>
    [labels].flat().map((label) => [column, label]),
  );
  const labelled = dataset.columns.find(({ type }) => type === "text")?.name;
  const filter = listField("filter", kept, (each) => filterRow(each ?? [labelled], names, rows), {
    name: "filter",
    codes: ["unknown_label"],
  });

  function read() {
    const byColumn = [...Map.groupBy(filter.read(), ([column]) => column)];
    const labels = byColumn.map(([column, pairs]) => [column, pairs.map(([, label]) => label)]);
    return { ...readAll(fields), filter: labels.length ? Object.fromEntries(labels) : undefined };
  }

  return Object.assign(h("div.series", {}, h("div.fields", {}, fields), filter), { read });
}

function filterRow([name, value], names, rows) {
  const column = choiceField("Only rows where", names, { value: name });
  const label = textField("is", { value });
  column.control.oninput = () =>
    suggest(
      label,
      rows.map((each) => each[column.read()]),
    );
  column.control.oninput();
  return row([column, label], () => label.read() && [column.read(), label.read()]);
}
