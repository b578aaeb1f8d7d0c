// A dataset: how it was read, its series, and the form that starts a job on it.

import { go, remember, remembered } from "../address.js";
import { get, path, send, text } from "../api.js";
import { fill, h, rendered } from "../dom.js";
import { confirmedButton } from "../parts/confirm.js";
import { fold } from "../parts/fold.js";
import { oneAtATime } from "../parts/live.js";
import { attempt } from "../parts/problems.js";
import { table } from "../parts/table.js";
import { MISSING, counted, warnings } from "../parts/words.js";
import { jobForm } from "./job-form.js";
import { howRead, readingForm } from "./reading.js";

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
  const chart = h("div");
  const job = jobForm(dataset, { time: profile.time, group: profile.group, target: example?.spec.target, ...remembered() }, chart);

  const draw = oneAtATime(() =>
    attempt(chart, async () => {
      const series = job.series();
      const query = { ...series, by_row: series.time === null };
      fill(chart, [...rendered(await text("GET", `/charts${where}`, { query, signal })).children]);
    }),
  );
  job.addEventListener("change", ({ target }) => {
    if (target.closest(".series")) draw();
    try {
      remember(job.read());
    } catch {
      // It is said on submitting. A message now would move the button from under the pointer.
    }
  });
  await draw();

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
      h("footer.actions", {}, deleteDataset(dataset, () => go("/datasets"), "Delete this dataset")),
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
