// What went wrong, what was left out, and what is being waited for.

import { byId, element } from "./dom.js";

export function report(error) {
  if (error.name === "AbortError") return;
  byId("notice").hidden = false;
  byId("notice-text").textContent = sentence(error.message);
}

export function dismiss() {
  byId("notice").hidden = true;
  byId("notice-text").textContent = "";
}

/** What the reader passed over when the work was opened. */
export function showLeftOut({ summary = "", items = [] }) {
  const box = byId("left-out");
  [box.hidden, box.open] = [!summary, false];
  box.firstChild.textContent = sentence(summary);
  box.lastChild.replaceChildren(...items.flatMap(([place, text]) => [element("dt", {}, place), element("dd", {}, text)]));
}

export function status(text) {
  byId("status").textContent = text;
}

/** The server's messages are written for a command line. */
export const sentence = (message) => message.charAt(0).toUpperCase() + message.slice(1);
