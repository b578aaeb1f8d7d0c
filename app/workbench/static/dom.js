// Making elements. Whatever is passed as a child becomes a text node, so users' text stays text.

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  fill(element, children);
  for (const [key, value] of Object.entries(properties)) {
    if (value == null) continue;
    if (key in element) element[key] = value;
    else element.setAttribute(key, value);
  }
  return element;
}

/** Replace an element's children. Lists are flattened, and the false side of a condition is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

const policy = window.trustedTypes?.createPolicy("charts", { createHTML: (markup) => markup });

/** Markup that the service has rendered and escaped: a chart, or a report less its head. */
export function rendered(markup) {
  const body = markup.slice(Math.max(0, markup.indexOf("<body>")));
  return new DOMParser().parseFromString(policy?.createHTML(body) ?? body, "text/html").body;
}
