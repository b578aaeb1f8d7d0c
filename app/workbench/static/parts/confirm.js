// A button that asks before it changes what colleagues and their programs get.

import { h } from "../dom.js";
import { form } from "./problems.js";

export function confirmedButton(label, { question, consequence, action, kind = "button.link" }) {
  return h(kind, { type: "button", onclick: ask }, label);

  function ask() {
    const keep = h("button", { type: "button", autofocus: true, onclick: () => dialog.close() }, "Leave it");
    const buttons = h("div.actions", {}, h("button.primary", {}, label), keep);
    const content = form([h("h2", {}, question), h("p", {}, consequence), buttons], async () => {
      await action();
      dialog.close();
    });
    const dialog = h("dialog", { ariaLabel: question, onclose: () => dialog.remove() }, content);
    document.querySelector("main").appendChild(dialog).showModal();
  }
}
