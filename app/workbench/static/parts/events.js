// An event: something that happened or will, such as a strike or a new line.

import { mistake, numberField, readAll, row, suggest, textField, timeField } from "./fields.js";

/** `known` names the events whose size a model has learnt. `inSeries` lets the event be one series' alone. */
export function eventRow(event = {}, { known, inSeries } = {}) {
  const name = textField("Event", { name: "name", value: event.name });
  const start = timeField("From", { name: "start", value: event.start });
  const end = timeField("To", { name: "end", value: event.end, placeholder: "lasts" });
  const effect = numberField("Effect, %", {
    name: "effect_pct",
    value: event.effect_pct,
    placeholder: known?.length === 0 ? "" : "learnt",
  });
  const series = inSeries && textField("Only in", { value: event.groups?.[0], placeholder: "all series" });
  suggest(name, known ?? []);

  return row([name, known ? [effect, start, end] : [start, end, effect], series], () => {
    const read = readAll([name, start, end, effect]);
    if (!Object.keys(read).length) return undefined;
    if (!read.name) throw mistake(name, "Give the event a name.");
    if (read.start === undefined) throw mistake(start, "Say when the event starts.");
    return series && series.read() ? { ...read, groups: [series.read()] } : read;
  });
}
