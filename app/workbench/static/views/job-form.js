// The form that starts a training or a comparison, around a chart of what it would forecast.

import { go, remember } from "../address.js";
import { get, path, post, text } from "../api.js";
import { fill, h, rendered } from "../dom.js";
import { ticksField } from "../parts/fields.js";
import { fold } from "../parts/fold.js";
import { oneAtATime } from "../parts/live.js";
import { attempt, form } from "../parts/problems.js";
import { methodChoices } from "./method-choices.js";
import { seriesChoices } from "./series-choices.js";

const COMPARED = ["auto", "pso-bp", "miv-ssa-bp", "linear", "drift"];

/** `given` is a spec to start from. */
export async function jobForm(dataset, rows, given, signal) {
  const series = seriesChoices(dataset, rows, given);
  const method = methodChoices(dataset, given, series.read);
  const read = () => ({ ...series.read(), ...method.read() });

  const chart = h("div");
  const draw = oneAtATime(async () => {
    const refused = await attempt(series, async () => {
      const markup = await text("POST", path`/charts/datasets/${dataset.id}`, { json: series.read(), signal });
      fill(chart, [...rendered(markup).children]);
    });
    chart.classList.toggle("stale", Boolean(refused));
  });

  const more = fold("More choices", method, method.isChosen);
  const compare = fold(
    "Compare methods",
    h("p.about", {}, "Each forecasts rows that it has not seen, and is ranked by its error."),
  );
  let candidates;
  // The methods are those of the service's own description, which is slow to fetch, and so only fetched when wanted.
  more.ontoggle = compare.ontoggle = async () => {
    more.ontoggle = compare.ontoggle = null;
    const methods = (await get("/openapi.json")).components.schemas.JobRequest.properties.method.enum;
    const ticked = given.candidates?.map((each) => each.method ?? "auto") ?? COMPARED;
    method.offer(methods);
    candidates = ticksField("Methods", methods, ticked, { name: "candidates", codes: ["no_candidates"] });
    compare.append(candidates, h("button", { value: "compare" }, "Compare these methods"));
  };

  async function submit(button) {
    const spec = { dataset_id: dataset.id, name: method.defaultName(), ...read() };
    if (button?.value === "compare") {
      Object.assign(spec, {
        kind: "compare",
        method: undefined,
        candidates: candidates.read().map((each) => ({ method: each })),
      });
    }
    go(path`/jobs/${(await post("/jobs", spec)).id}`);
  }

  const start = h("button.primary", {}, "Make the forecast");
  const element = form([series, chart, h("div.folds", {}, more), start, h("div.folds", {}, compare)], submit);
  series.onchange = draw;
  element.onchange = () => {
    method.follow();
    try {
      remember(read());
    } catch {
      // It is said on submitting. A message now would move the button from under the pointer.
    }
  };
  method.follow();
  await draw();
  return element;
}
