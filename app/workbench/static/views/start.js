// The first view: a file or an example.

import { go } from "../address.js";
import { get, path, post } from "../api.js";
import { fill, h } from "../dom.js";
import { actionButton, attempt } from "../parts/problems.js";
import { readingForm, upload } from "./reading.js";

export async function startView(signal) {
  const examples = await get("/examples", {}, { signal });
  return {
    title: "Start",
    content: [
      h("h1", {}, "Turn a table into a forecast that you can defend"),
      h(
        "p.about",
        {},
        "The table needs a column of years or dates, the figure to forecast, and any columns that drive it.",
      ),
      dropZone(signal),
      h("h2", {}, "Or start from an example"),
      h("ul.examples", {}, examples.items.map(exampleCard)),
    ],
  };
}

function dropZone(signal) {
  const input = h("input.unseen", { type: "file", onchange: () => read(input.files[0]) });
  const zone = h(
    "label.drop",
    {},
    input,
    h("b", {}, "Drop a file here, or ", h("u", {}, "choose one")),
    h("span", {}, "A CSV file or an Excel workbook, as you have it"),
  );
  const outcome = h("div");
  const correction = h("div");

  async function read(file) {
    if (!file) return;
    zone.ariaBusy = "true";
    const refused = await attempt(outcome, () => upload(file));
    zone.ariaBusy = null;
    fill(correction, refused && [h("h3", {}, `Say how to read ${file.name}`), readingForm({ file })]);
    input.value = "";
  }

  // Anywhere on the page: a near miss would have the browser open the file instead.
  const listen = (type, listener) =>
    addEventListener(type, (event) => (event.preventDefault(), listener(event)), { signal });
  listen("dragover", () => zone.classList.add("over"));
  listen("dragleave", () => zone.classList.remove("over"));
  listen("drop", (event) => (zone.classList.remove("over"), read(event.dataTransfer.files[0])));
  return [zone, outcome, correction];
}

function exampleCard({ name, title, spec, units }) {
  const load = async () => go(path`/datasets/${(await post(path`/examples/${name}`)).id}`);
  const label = [h("b", {}, title), h("span", {}, `Forecasts ${spec.target} (${units[spec.target]})`)];
  return h("li", {}, actionButton(label, load, "button.card"));
}
