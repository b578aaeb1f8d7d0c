// A dataset: how it was read, its series, and the form that starts a job on it.

import { go, remembered } from "../address.js";
import { get, path, send } from "../api.js";
import { h } from "../dom.js";
import { confirmedButton } from "../parts/confirm.js";
import { fold } from "../parts/fold.js";
import { table } from "../parts/table.js";
import { MISSING, counted, warnings } from "../parts/words.js";
import { jobForm } from "./job-form.js";
import { howRead, readingForm } from "./reading.js";
import { likelySeries } from "./series-choices.js";

const ROWS_SHOWN = 100;

export async function datasetView(signal, reference) {
  const dataset = await get(path`/datasets/${reference}`, {}, { signal });
  const where = path`/datasets/${dataset.id}`;
  const [profile, rows, examples] = await Promise.all([
    get(`${where}/profile`, {}, { signal }).catch(() => ({})), // its refusal comes again with the chart, beside the form
    get(`${where}/rows`, { limit: ROWS_SHOWN }, { signal }),
    get("/examples", {}, { signal }),
  ]);
  const example = examples.items.find(({ name }) => name === dataset.name);
  const given = remembered() ?? { ...likelySeries(dataset, profile), ...(example && { target: example.spec.target }) };
  const job = await jobForm(dataset, rows.items, given, signal);

  const title = dataset.name ?? "A table with no name";
  const size = `${counted(dataset.n_rows, "row")} of ${counted(dataset.columns.length, "column")}.`;
  return {
    title,
    content: [
      h("h1", {}, title),
      h("p.about", {}, size, " ", dataset.how && howRead(dataset)),
      warnings(dataset.warnings),
      h(
        "div.folds",
        {},
        fold(rows.next ? `The first ${ROWS_SHOWN} rows, as read` : "The rows, as read", rowsTable(dataset, rows.items)),
        ["text", "workbook"].includes(dataset.how?.format) && fold("Correct how it was read", readingForm({ dataset })),
      ),
      job,
      h(
        "footer.actions",
        {},
        deleteDataset(dataset, () => go("/datasets"), "Delete this dataset"),
      ),
    ],
  };
}

export function deleteDataset({ id, name }, then, label = "Delete") {
  return confirmedButton(label, {
    question: `Delete the dataset “${name ?? id}”?`,
    consequence: "This cannot be undone. Models that were trained on it go on working.",
    action: () => send("DELETE", path`/datasets/${id}`).then(then),
  });
}

function rowsTable({ columns }, rows) {
  const cells = columns.map(({ name, type }) => [[name, h("small", {}, type)], (row) => String(row[name] ?? MISSING)]);
  return table(rows, cells, { label: "Rows" });
}
