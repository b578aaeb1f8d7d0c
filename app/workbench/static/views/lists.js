// The lists of datasets, jobs and models, newest first.

import { currentAddress, reload } from "../address.js";
import { get, path } from "../api.js";
import { h } from "../dom.js";
import { table } from "../parts/table.js";
import { modelName, moment, number } from "../parts/words.js";
import { deleteDataset } from "./dataset.js";
import { deleteJob, hasEnded } from "./job.js";
import { deleteModel, standing } from "./versions.js";

const PAGE = 50;

const link = (where, label) => h("a", { href: `#${where}` }, label);
const MADE = ["Made", (item) => moment(item.created_at)];
const ACTIONS = () => h("span.unseen", {}, "Actions");

export const datasetsView = (signal) =>
  list(signal, "Datasets", "/datasets", 1, [
    ["Name", ({ id, name }) => link(path`/datasets/${id}`, name ?? id)],
    ["Rows", (dataset) => number(dataset.n_rows)],
    ["Columns", (dataset) => number(dataset.columns.length)],
    MADE,
    [ACTIONS(), (dataset) => deleteDataset(dataset, reload)],
  ]);

export const jobsView = (signal) =>
  list(signal, "Jobs", "/jobs", 3, [
    ["Name", ({ id, name, spec }) => link(path`/jobs/${id}`, name ?? spec.target)],
    ["Kind", (job) => (job.kind === "compare" ? "comparison" : "forecast")],
    ["Status", (job) => (job.status === "running" ? `running, ${Math.round(100 * job.progress)}%` : job.status)],
    MADE,
    [ACTIONS(), (job) => hasEnded(job) && deleteJob(job, reload)],
  ]);

export const modelsView = (signal) =>
  list(signal, "Models", "/models", 3, [
    ["Name", (model) => link(path`/models/${model.id}`, modelName(model))],
    ["Version", standing],
    ["Forecasts", (model) => `${model.target}, by ${model.method}`],
    MADE,
    [ACTIONS(), (model) => deleteModel(model, reload)],
  ]);

async function list(signal, title, where, names, columns) {
  const { items, next } = await get(where, { limit: PAGE, cursor: currentAddress().query.get("cursor") }, { signal });
  const empty = h("p.about", {}, "There are none yet. ", link("/", "Start with a file or an example."));
  const older = next && h("p", {}, link(`${where}?cursor=${next}`, "Older ones"));
  return {
    title,
    content: [
      h("h1", {}, title),
      items.length ? h("div.list", {}, table(items, columns, { names, label: title })) : empty,
      older,
    ],
  };
}
