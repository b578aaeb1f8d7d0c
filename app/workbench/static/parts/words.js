// Numbers, times and the service's messages as a reader wants them.

import { h } from "../dom.js";

export const MISSING = "–";

/** Four significant digits, and every digit before the point. */
export function number(value, options = {}) {
  if (value == null) return MISSING;
  const digits = { maximumSignificantDigits: 4, maximumFractionDigits: 0, roundingPriority: "morePrecision" };
  return value.toLocaleString("en", { ...digits, ...options }).replace("-", "−");
}

export const signed = (value) => number(value, { signDisplay: "exceptZero" });
export const percent = (share) => number(share, { style: "percent", maximumSignificantDigits: 3 });
export const decimals = (value, places, options) =>
  number(value, {
    maximumFractionDigits: places,
    maximumSignificantDigits: undefined,
    roundingPriority: "auto",
    ...options,
  });
export const points = (value, places = 2) => `${decimals(value, places, { signDisplay: "exceptZero" })}%`;
export const money = (value, places = 2) => decimals(value, places, { minimumFractionDigits: 2 });
export const range = ({ lower, upper }, write = number) => `${write(lower)} to ${write(upper)}`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const moment = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const modelName = (model) => model.name ?? model.target;

/** The fields that stand for the settings that the service's messages name. */
const LABELS = new Map(
  Object.entries({
    header_row: "Row of the names",
    header_rows: "Rows that the names take",
    decimal: "Decimal mark",
    day_first: "01/02/2020 is",
    delimiter: "Cells are split at",
    encoding: "Encoding",
    sheet: "Sheet",
    table: "Table",
    columns_from: "Make columns from",
    time: "Over",
    group: "For each",
    filter: "Add a filter",
    features: "Drivers",
    holidays: "Holidays",
    per: "Per head of",
    events: "Events",
    effects: "Known elasticities",
    floor: "Never below",
    ceiling: "Never above",
    until: "Until",
    effect_pct: "Effect, %",
    current_fare: "Fare today",
  }),
);

/** Messages put a setting in backticks, perhaps with a value: `header_row=3`. */
export function words(message) {
  return message.split(/`([\w.=-]+)`/).map((piece, at) => (at % 2 ? setting(piece) : piece));
}

export function setting(text) {
  const [name, value] = text.split("=");
  return LABELS.has(name) ? `“${LABELS.get(name)}”${value ? ` to ${value}` : ""}` : h("code", {}, text);
}

export function warnings(notices) {
  const items = notices.map((notice) => h("li", {}, words(notice.message)));
  return items.length > 0 && h("ul.warnings", { ariaLabel: "Warnings" }, items);
}
