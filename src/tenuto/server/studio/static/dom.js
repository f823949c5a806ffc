// Small helpers for the page. Text only ever enters it as text nodes and attributes.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function drawing(tag, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

export function label(target, text) {
  target.setAttribute("aria-label", text);
  if (target.matches("button")) target.title = text;
}

function icon(name) {
  const made = drawing("svg");
  made.append(drawing("use", { href: `#i-${name}` }));
  return made;
}

export function button(attributes, act, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", act);
  return made;
}

export function iconButton(name, text, act) {
  const made = button({ class: "icon" }, act, icon(name));
  label(made, text);
  return made;
}

/** Calls `draw` only when one of the values that it is given has changed. */
export function onChange(draw) {
  let last = null;
  return (...values) => {
    if (last?.every((value, at) => value === values[at])) return;
    last = values;
    draw(...values);
  };
}

export function onSubmit(form, act) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 600_000); // a large file is read from it for a while
}
