// A job: its progress while it runs, and then its model, its ranking or the reason that it failed.

import { forward, reload, withRequest } from "../address.js";
import { get, path, post, send } from "../api.js";
import { h } from "../dom.js";
import { confirmedButton } from "../parts/confirm.js";
import { actionButton, attempt } from "../parts/problems.js";
import { reportButtons, reportParts } from "../parts/report.js";
import { moment, warnings, words } from "../parts/words.js";

const PAUSE_AFTER_FAILURE_MS = 2000;

export const hasEnded = (job) => !["queued", "running"].includes(job.status);

export async function jobView(signal, reference) {
  const job = await get(path`/jobs/${reference}`, {}, { signal });
  if (job.status === "succeeded" && job.model_id) {
    forward(path`/models/${job.model_id}`);
    return { title: "Done", content: [] };
  }
  const title = `${job.kind === "compare" ? "Comparing methods for" : "Forecasting"} ${job.spec.target}`;
  const about = h("p.about", {}, [job.name, `started ${moment(job.created_at)}`].filter(Boolean).join(" · "));
  const body = !hasEnded(job)
    ? progress(job, signal)
    : job.status === "succeeded"
      ? await ranking(job, signal)
      : ending(job);
  return { title, content: [h("h1", {}, title), about, body] };
}

export function deleteJob({ id, name, kind }, then) {
  return confirmedButton("Delete", {
    question: `Delete the job “${name ?? id}”?`,
    consequence: kind === "compare" ? "Its ranking and its report go with it." : "Its model stays.",
    action: () => send("DELETE", path`/jobs/${id}`).then(then),
  });
}

function progress(job, signal) {
  const bar = h("progress", { ariaLabel: "Progress" });
  const phase = h("p", { role: "status" });
  const panel = h("div.progress", {}, bar, phase);

  async function show({ status, progress: share, phase: doing }) {
    bar.value = share;
    phase.textContent =
      status === "queued" ? "Waiting for a worker." : `${Math.round(100 * share)}% · ${doing ?? "starting"}`;
    if (status !== "queued") return;
    const health = await get("/health/ready", {}, { signal });
    phase.append(" ", ...health.warnings.flatMap(({ message }) => words(message)));
  }

  async function follow() {
    for (let now = job; !hasEnded(now) && !signal.aborted;) {
      const failed = await attempt(panel, async () => {
        await show(now);
        now = await get(path`/jobs/${job.id}`, {}, { signal, headers: { Prefer: "wait=0.5" } });
      });
      if (failed) await new Promise((wake) => setTimeout(wake, PAUSE_AFTER_FAILURE_MS));
    }
    if (!signal.aborted) reload();
  }

  follow();
  const cancel = actionButton("Cancel the job", () => post(path`/jobs/${job.id}/cancel`));
  const note = h("p.note", {}, "You can leave this page. The job goes on, and is listed under Jobs.");
  return [panel, h("div.actions", {}, cancel), note, warnings(job.warnings)];
}

async function ranking(job, signal) {
  const where = path`/jobs/${job.id}/report`;
  const { headline, charts, figures, findings, folds } = await reportParts(where, signal);
  const actions = h("div.actions", {}, reportButtons(where), backToForm(job, "Back to the table"));
  return [headline, charts, findings, figures, actions, folds];
}

function ending(job) {
  const reason = job.error
    ? h("p.problem", { role: "alert" }, "The job failed. ", words(job.error.message))
    : h("p", {}, "The job was cancelled.");
  return [reason, h("div.actions", {}, backToForm(job, "Change the choices and try again"))];
}

/** A link to the dataset's form, filled in as it was for this job or model. */
export function backToForm({ dataset_id: dataset, name, spec }, label) {
  return dataset && h("a.button", { href: `#${withRequest(path`/datasets/${dataset}`, { ...spec, name })}` }, label);
}
