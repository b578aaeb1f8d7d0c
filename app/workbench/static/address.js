// A view's address is the part after #. It holds what the view needs to come back after a reload.

export function currentAddress() {
  const [, where, search] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { where: where || "/", query: new URLSearchParams(search) };
}

export function go(where) {
  if (location.hash === `#${where}`) reload();
  else location.hash = where;
}

/** Go on to another view, leaving this one out of the history. */
export function forward(where) {
  location.replace(`#${where}`);
}

export function reload() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Keep a form's request in the address, without leaving the view. */
export function remember(request) {
  history.replaceState(null, "", `#${withRequest(currentAddress().where, request)}`);
}

export function withRequest(where, request) {
  return `${where}?${new URLSearchParams({ with: JSON.stringify(request) })}`;
}

export function remembered() {
  try {
    return JSON.parse(currentAddress().query.get("with"));
  } catch {
    return null; // the address was cut short on its way here
  }
}
