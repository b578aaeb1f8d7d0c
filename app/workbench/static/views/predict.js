// One prediction from typed drivers, for a model that has no time and so no scenarios.

import { remember, remembered } from "../address.js";
import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { choiceField, numberField, readAll } from "../parts/fields.js";
import { form } from "../parts/problems.js";
import { number, percent, range, warnings } from "../parts/words.js";

export function predictTab(model, signal) {
  const given = remembered();
  const about = (name) => ({ name, value: given?.[name], required: true });
  const labels = new Map(Object.entries(model.categories));
  const fields = model.features.map((name) =>
    labels.has(name) ? choiceField(name, labels.get(name), about(name)) : numberField(name, about(name)),
  );
  const answer = h("div", { role: "status" });
  const element = form([h("div.fields", {}, fields), h("button.primary", {}, "Predict")], async () => {
    fill(answer);
    remember(readAll(fields));
    const reply = await post("/predict", { model: model.id, rows: [readAll(fields)] }, { signal });
    const [found] = reply.predictions;
    const interval = h("p.about", {}, `${percent(reply.level)} interval: ${range(found)}`);
    fill(answer, h("p.headline", {}, `${model.target}: ${number(found.value)}`), interval, warnings(reply.warnings));
  });
  if (given) element.onsubmit(new Event("submit"));
  return [element, answer];
}
