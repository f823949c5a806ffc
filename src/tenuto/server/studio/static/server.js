// Calls to the server.

import { say } from "./wording.js";

const lost = (error) => (error.name === "AbortError" ? error : new Error(say("offline")));

/** A Blob is sent as it is, and any other body as JSON. */
export async function request(path, body, signal) {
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
  const message = refusal?.error?.message ?? `${response.status} ${response.statusText}`;
  throw Object.assign(new Error(message), { code: refusal?.error?.code });
}

export const ask = async (path, body, signal) => (await request(path, body, signal)).json();

/** Lines of JSON. One that has `size` is followed by so many bytes, which become its `data`. */
export async function* frames(path, body, signal) {
  const reader = (await request(path, body, signal)).body.getReader();
  let held = new Uint8Array();

  async function more() {
    const { value, done } = await reader.read().catch((error) => Promise.reject(lost(error)));
    if (done) throw new Error(say("offline"));
    return value;
  }

  for (let frame = {}; !frame.last; yield frame) {
    const line = [];
    for (; !held.includes(10); held = await more()) line.push(held);
    const end = held.indexOf(10);
    frame = JSON.parse(await new Blob([...line, held.subarray(0, end)]).text());
    held = held.subarray(end + 1);
    if (frame.error) throw new Error(frame.error.message);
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
