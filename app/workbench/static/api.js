// Calls to the service. A refusal becomes a Problem; a missing key is asked for, and the call is made again.

import { h } from "./dom.js";

const { root } = document.documentElement.dataset;
let askForKey;

export class Problem extends Error {
  constructor({ detail, status, code, columns = [], errors = [] }) {
    super(detail);
    Object.assign(this, { status, code, columns, errors });
  }
}

export function whenKeyIsNeeded(ask) {
  askForKey = ask;
}

/** A template tag that keeps each name to one segment of a path. */
export function path(pieces, ...names) {
  return String.raw({ raw: pieces }, ...names.map(encodeURIComponent));
}

export function url(where, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const search = String(new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")));
  return root + where + (search && `?${search}`);
}

export async function send(method, where, options = {}) {
  const { query, json, form, signal } = options;
  const headers = {
    "X-Requested-With": "workbench",
    ...(json && { "Content-Type": "application/json" }),
    ...options.headers,
  };
  const reply = await fetch(url(where, query), {
    method,
    headers,
    body: json ? JSON.stringify(json) : form,
    signal,
  }).catch((error) => {
    throw signal?.aborted
      ? error
      : new Problem({ detail: "The service does not answer. Check that it is running, and try again." });
  });
  if (reply.ok) return reply;
  if (reply.status === 401 && !headers.Authorization) return askForKey().then(() => send(method, where, options));
  const fromProxy = {
    status: reply.status,
    detail: `The service could not be reached (${reply.status}). Try again shortly.`,
  };
  throw new Problem(await reply.json().catch(() => fromProxy));
}

export const get = async (where, query, options) => (await send("GET", where, { query, ...options })).json();
export const post = async (where, json, options) => (await send("POST", where, { json, ...options })).json();
export const text = async (method, where, options) => (await send(method, where, options)).text();

/** Save a reply under the name that the service gives it. */
export async function download(method, where, options) {
  const reply = await send(method, where, options);
  const disposition = reply.headers.get("Content-Disposition") ?? "";
  const encoded = disposition.match(/filename\*=UTF-8''([^;]+)/i)?.[1];
  const name = encoded ? decodeURIComponent(encoded) : disposition.match(/filename="([^"]+)"/)?.[1];
  const href = URL.createObjectURL(await reply.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
