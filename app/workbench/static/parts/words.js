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
export const decimals = (value, places, options) => number(value, { maximumFractionDigits: places, maximumSignificantDigits: undefined, roundingPriority: "auto", ...options });
export const points = (value, places = 2) => `${decimals(value, places, { signDisplay: "exceptZero" })}%`;
export const money = (value, places = 2) => decimals(value, places, { minimumFractionDigits: 2 });
export const range = ({ lower, upper }, write = number) => `${write(lower)} to ${write(upper)}`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const moment = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const modelName = (model) => model.name ?? model.target;

/** Messages put the names of settings in backticks. */
export function words(message) {
  return message.split(/`([\w.-]+)`/).map((piece, at) => (at % 2 ? h("code", {}, piece) : piece));
}

export function warnings(notices) {
  const items = notices.map((notice) => h("li", {}, words(notice.message)));
  return items.length > 0 && h("ul.warnings", { ariaLabel: "Warnings" }, items);
}
