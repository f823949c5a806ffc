// What went wrong, and what is being waited for. A notice lasts until the user does something else, or its cause is gone.

import { byId } from "./dom.js";
import { whenBack } from "./server.js";

let shown = null;

export function report(error) {
  if (error.name === "AbortError") return;
  shown = error;
  byId("notice").hidden = false;
  byId("notice-text").textContent = sentence(error.message);
  if (error.offline) whenBack().then(() => shown === error && dismiss());
}

export function dismiss() {
  if (!shown) return;
  shown = null;
  byId("notice").hidden = true;
  byId("notice-text").textContent = "";
}

export function status(text) {
  byId("status").textContent = text;
}

/** The server's messages are written for a command line. */
export const sentence = (message) => message.charAt(0).toUpperCase() + message.slice(1);
