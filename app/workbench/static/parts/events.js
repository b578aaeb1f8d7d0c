// An event: something that happened or will, such as a strike or a new line.

import { mistake, numberField, row, textField, timeField } from "./fields.js";

export function eventRow(event = {}, sizeByDefault = "learnt") {
  const name = textField("Event", { value: event.name, placeholder: "strike" });
  const start = timeField("From", { value: event.start });
  const end = timeField("To", { value: event.end, placeholder: "lasts" });
  const effect = numberField("Effect, %", { value: event.effect_pct, placeholder: sizeByDefault });
  const element = row([name, start, end, effect], () => {
    const read = { ...event, name: name.read(), start: start.read(), end: end.read(), effect_pct: effect.read() };
    if ([name, start, end, effect].every((each) => each.read() === undefined)) return undefined;
    if (!read.name) throw mistake(name, "Give the event a name.");
    if (read.start === undefined) throw mistake(start, "Say when the event starts.");
    return read;
  });
  element.classList.add("event");
  return element;
}
