import { h } from "../dom.js";

/** What is there when wanted, and out of the way when not. */
export function fold(summary, content, open = false) {
  return h("details", { open }, h("summary", {}, summary), content);
}
