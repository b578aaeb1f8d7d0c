// Forms and buttons that call the service, and show a refusal in words beside its cause.

import { h } from "../dom.js";
import { words } from "./words.js";

/** Run `action`. If it fails, the message goes under the field of `scope` that is at fault, or else at its end. */
export async function attempt(scope, action) {
  try {
    await action();
    clear(scope);
  } catch (problem) {
    if (problem.name === "AbortError") return undefined;
    clear(scope);
    return explain(scope, problem)[0];
  }
}

export function form(children, submit) {
  const element = h("form", {}, children);
  element.onsubmit = (event) => {
    event.preventDefault();
    once(element, async () => {
      const message = await attempt(element, () => submit(event.submitter));
      message?.parentElement.control?.focus();
      message?.scrollIntoView({ block: "nearest" });
    });
  };
  return element;
}

export function actionButton(label, action, kind = "button") {
  const button = h(kind, { type: "button" }, label);
  button.onclick = () => once(button, () => attempt(button.closest(".actions") ?? button.parentElement, action));
  return button;
}

/** A second press does nothing while the first is under way. Disabling the button would lose the keyboard's place. */
async function once(element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  await work();
  element.ariaBusy = null;
}

function clear(scope) {
  for (const message of scope.querySelectorAll(".problem")) message.remove();
  for (const control of scope.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

function explain(scope, problem) {
  const fields = [...scope.querySelectorAll(".field")].reverse(); // the innermost first
  if (problem.errors?.length) {
    return problem.errors.map(({ field, message }) => {
      const place = `${field.replace(/^query\./, "")}.`;
      const culprit = fields.find(({ name }) => place.startsWith(`${name}.`));
      return put(culprit ?? scope, culprit ? message : `${field}: ${message}`);
    });
  }
  const culprit =
    problem.culprit ??
    fields.find(({ codes }) => codes.includes(problem.code)) ??
    fields.findLast(({ control, name }) => problem.columns?.some((column) => [control?.value, name].includes(column)));
  return [put(culprit ?? scope, problem.message)];
}

function put(culprit, text) {
  if (culprit.control) culprit.control.ariaInvalid = "true";
  for (let fold = culprit.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  const place = culprit.parentElement?.matches(".row") ? culprit.parentElement : culprit; // a row's fields are narrow
  return place.appendChild(h("p.problem", { role: "alert" }, words(text)));
}
