// The versions of a model's name: which one answers to it, and changing that.

import { forward, reload } from "../address.js";
import { get, path, send } from "../api.js";
import { h } from "../dom.js";
import { confirmedButton } from "../parts/confirm.js";
import { table } from "../parts/table.js";
import { modelName, moment } from "../parts/words.js";

export async function versionsTab(model, signal) {
  const { name } = model;
  const versions = name ? (await get("/models", { name, limit: 1000 }, { signal })).items : [model];
  const change = (method, what, json) => () => send(method, path`/models/${name}/${what}`, { json }).then(reload);
  const pin = ({ version }) =>
    confirmedButton("Pin", {
      question: `Pin version ${version}?`,
      consequence: `Everyone who asks for “${name}” gets this version, whatever is trained later, until it is unpinned.`,
      action: change("PUT", "pin", { version }),
    });
  const unpin = () =>
    confirmedButton("Unpin", {
      question: `Unpin “${name}”?`,
      consequence: "Everyone who asks for this name gets its newest version again.",
      action: change("DELETE", "pin"),
    });
  const rollBack = confirmedButton("Roll back", {
    question: `Roll “${name}” back?`,
    consequence: "The version before the one in use is pinned, and answers to the name until it is unpinned.",
    action: change("POST", "rollback"),
    kind: "button",
  });
  const afterDeleting = ({ id }) => {
    const left = versions.find((each) => each.id !== id);
    return id !== model.id ? reload() : forward(left ? path`/models/${left.id}/versions` : "/models");
  };
  const columns = [
    ["Version", (each) => h("a", { href: path`#/models/${each.id}` }, standing(each))],
    ["Method", (each) => each.method],
    ["Made", (each) => moment(each.created_at)],
    [
      h("span.unseen", {}, "Actions"),
      (each) => [name && (each.pinned ? unpin() : pin(each)), deleteModel(each, () => afterDeleting(each))],
    ],
  ];
  return [
    name &&
      h("p.about", {}, `Programs that ask for “${name}” get the version in use: the pinned one, or else the newest.`),
    h("div.list", {}, table(versions, columns, { names: 2, label: "Versions" })),
    versions.length > 1 && h("div.actions", {}, rollBack),
  ];
}

export function standing({ version, pinned, current }) {
  return version == null ? "no name" : [String(version), current && h("span.tag", {}, pinned ? "pinned" : "in use")];
}

export function deleteModel(model, then) {
  return confirmedButton("Delete", {
    question: `Delete ${model.version ? `version ${model.version} of ` : ""}“${modelName(model)}”?`,
    consequence: `This cannot be undone.${model.current ? " It is the version in use, so whoever asks for this name will get another, or none." : ""}`,
    action: () => send("DELETE", path`/models/${model.id}`).then(then),
  });
}
