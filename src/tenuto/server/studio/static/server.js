// Calls to the server.

import { say } from "./wording.js";

const RETRY_MS = 1000;

const offline = () => Object.assign(new Error(say("offline")), { offline: true });
const lost = (error) => (error.name === "AbortError" ? error : offline());

/** A line number means nothing on the page, so it becomes the error's `place`, to which the page can go. */
export function refusalOf({ message, code }) {
  const [found = "", line, column = 1] = /^(?:the text, )?line (\d+)(?:, column (\d+))?: |^the text[,:] /.exec(message) ?? [];
  return Object.assign(new Error(message.slice(found.length)), { code, place: line && { line: +line, column: +column } });
}

/** A Blob is sent as it is, and any other body as JSON. */
async function request(path, body, signal) {
  const options = { signal, method: body === undefined ? "GET" : "POST", body };
  if (body !== undefined && !(body instanceof Blob)) {
    options.body = JSON.stringify(body);
    options.headers = { "Content-Type": "application/json" };
  }
  // From `location`, because a base address that holds a name and password cannot be fetched.
  const url = new URL(`studio/${path}`, location.origin + location.pathname);
  const response = await fetch(url, options).catch((error) => Promise.reject(lost(error)));
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  throw refusalOf(refusal?.error ?? { message: `${response.status} ${response.statusText}` });
}

export const ask = async (path, body, signal) => (await request(path, body, signal)).json().catch((error) => Promise.reject(lost(error)));

let waiting = null;

/** Resolves once the server answers again. */
export function whenBack() {
  const attempt = async () => {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    await ask("voices").catch((error) => error.offline && attempt());
  };
  return (waiting ??= attempt().finally(() => (waiting = null)));
}

/** Lines of JSON. One that has `size` is followed by so many bytes, which become its `data`. */
export async function* frames(path, body, signal) {
  const reader = (await request(path, body, signal)).body.getReader();
  let held = new Uint8Array();

  async function more() {
    const { value, done } = await reader.read().catch((error) => Promise.reject(lost(error)));
    if (done) throw offline();
    return value;
  }

  for (let frame = {}; !frame.last; yield frame) {
    const line = [];
    for (; !held.includes(10); held = await more()) line.push(held);
    const end = held.indexOf(10);
    frame = JSON.parse(await new Blob([...line, held.subarray(0, end)]).text());
    held = held.subarray(end + 1);
    if (frame.error) throw refusalOf(frame.error);
    // As Blobs, which a browser may keep on disk: an exported book can be larger than memory.
    const parts = [];
    let left = frame.size ?? 0;
    for (; held.length < left; held = await more()) {
      parts.push(new Blob([held]));
      left -= held.length;
    }
    frame.data = new Blob([...parts, held.subarray(0, left)]);
    held = held.subarray(left);
  }
}
