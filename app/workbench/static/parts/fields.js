// Labelled inputs. A field's `name` is the request's field that it fills, and its `codes` are the refusals that it
// causes: by these, problems.js puts an error beside it.

import { Problem } from "../api.js";
import { h } from "../dom.js";

let count = 0;

function field(label, control, { name, codes = [], hint, quiet }, read) {
  control.id = `field-${++count}`;
  const note = hint && h("small", { id: `${control.id}-hint` }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  const element = h(
    "div.field",
    {},
    h(quiet ? "label.unseen" : "label", { htmlFor: control.id }, label),
    control,
    note,
  );
  return Object.assign(element, { control, read, name, codes });
}

/** `read()` gives undefined for a field left empty, which leaves it out of the request. */
export function textField(label, { value, placeholder, required, type, ...about } = {}) {
  const input = h("input", { value, placeholder, required, type, autocomplete: "off" });
  return field(label, input, about, () => input.value.trim() || undefined);
}

/** Offer these as the user types into a text field. */
export function suggest(field, values) {
  const list = field.querySelector("datalist") ?? field.appendChild(h("datalist", { id: `${field.control.id}-list` }));
  list.replaceChildren(...[...new Set(values)].filter((each) => each != null).map((each) => new Option(each)));
  field.control.setAttribute("list", list.id);
}

/** Not type=number, which some browsers let turn 2,5 into 25. */
export function numberField(label, options = {}) {
  const element = textField(label, options);
  element.classList.add("number");
  const typed = element.read;
  element.read = () => typed() && asNumber(typed(), element, "Type a plain number, such as 2.5 or -1200.");
  return element;
}

/** A comma must have a space after it, so that 2,5 is not taken for two numbers. */
export function numbersField(label, { value, ...options }) {
  const element = textField(label, { value: value.join(", "), ...options });
  const typed = element.read;
  element.read = () =>
    typed()
      ?.split(/[,;]?\s+/)
      .map((each) => asNumber(each, element, "Type numbers such as 0, 2.5, 5."));
  return element;
}

function asNumber(typed, culprit, advice) {
  const grouped = /^\d{1,3}(,\d{3}){2,}(\.\d+)?$/.test(typed); // one comma alone may be a decimal mark
  const plain = (grouped ? typed.replaceAll(",", "") : typed).replace("−", "-").replace(/\s*%$/, "");
  if (/^[+-]?(\d+\.?\d*|\.\d+)$/.test(plain)) return Number(plain);
  throw mistake(culprit, advice);
}

/** A year or a round goes as a number, and any other spelling of time as it was typed. */
export function timeField(label, options = {}) {
  const element = textField(label, options);
  const typed = element.read;
  element.read = () => (/^\d+$/.test(typed()) ? Number(typed()) : typed());
  return element;
}

/** Each choice is a value, or a [value, label] pair. */
export function choiceField(label, choices, { value, ...about } = {}) {
  const select = h("select");
  let values = [];
  const element = field(label, select, about, () => values[select.selectedIndex]);
  element.offer = (offered, chosen = element.read()) => {
    const pairs = offered.map((each) => (Array.isArray(each) ? each : [each, each]));
    values = pairs.map(([each]) => each);
    select.replaceChildren(...pairs.map(([each, name]) => new Option(name, undefined, false, each === chosen)));
  };
  element.offer(choices, value);
  return element;
}

export function ticksField(label, choices, ticked, { name, codes = [], hint } = {}) {
  const boxes = choices.map((value) => h("input", { type: "checkbox", value, checked: ticked.includes(value) }));
  const list = h(
    "div.ticks",
    {},
    boxes.map((box) => h("label", {}, box, box.value)),
  );
  const element = h("fieldset.field", {}, h("legend", {}, label), list, hint && h("small", {}, hint));
  return Object.assign(element, {
    name,
    codes,
    boxes,
    read: () => boxes.filter((box) => box.checked).map((box) => box.value),
  });
}

/** A list that grows and shrinks. `makeRow(item)` gives an element with `read()`; rows that read as nothing are skipped. */
export function listField(noun, items, makeRow, { label, name, codes = [], hint } = {}) {
  const rows = h("div.rows");
  const changed = () => ["input", "change"].forEach((type) => rows.dispatchEvent(new Event(type, { bubbles: true })));
  const append = (item) => {
    const row = makeRow(item, rows.children.length);
    const onclick = () => (row.remove(), add.focus(), changed());
    row.append(h("button.remove", { type: "button", ariaLabel: `Remove this ${noun}`, onclick }, "×"));
    return rows.appendChild(row);
  };
  const onclick = () => (append().querySelector("input, select").focus(), changed());
  const add = h("button.link", { type: "button", onclick }, `Add ${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`);
  items.forEach(append);
  const element = h("fieldset.field", {}, label && h("legend", {}, label), hint && h("small", {}, hint), rows, add);
  const read = () => [...rows.children].map((row) => row.read()).filter(Boolean);
  return Object.assign(element, { name, codes, read });
}

/** The [name, value] pairs of a list as an object. An object would keep only the last of two that share a name. */
export function byName(list, pairs = list.read()) {
  const twice = pairs.find(([name], at) => pairs.findIndex(([other]) => other === name) < at);
  if (twice) throw mistake(list, `“${twice[0]}” is given twice.`);
  return Object.fromEntries(pairs);
}

export function row(fields, read) {
  return Object.assign(h("div.row", {}, fields), { read });
}

/** The fields' values under their names. */
export function readAll(fields) {
  return Object.fromEntries(fields.map((each) => [each.name, each.read()]).filter(([, value]) => value !== undefined));
}

export function mistake(culprit, detail) {
  return Object.assign(new Problem({ detail }), { culprit });
}
