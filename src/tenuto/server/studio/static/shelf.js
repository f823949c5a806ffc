// Works kept in the browser. Each has a small head, for listing it and for seeing who wrote it last.

import { say } from "./wording.js";

const VERSION = 2; // of a record. In 1, `whole` had no lexicon or cast, and a step had no `kept`
const OPENING = 140; // characters

const tabs = new BroadcastChannel("tenuto-studio");

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = (event) => reject(event.target.error ?? new Error("aborted"));
  });

let database;

async function stores(mode) {
  if (!database) {
    const opening = indexedDB.open("tenuto-studio");
    opening.onupgradeneeded = () => {
      for (const name of ["heads", "works"]) opening.result.createObjectStore(name, { keyPath: "id" });
    };
    database = settled(opening);
  }
  const transaction = (await database).transaction(["heads", "works"], mode);
  return [transaction.objectStore("heads"), transaction.objectStore("works"), transaction];
}

/** Calls `act` with the id of each work that another tab writes or deletes, until the result is called. */
export function watch(act) {
  const listener = ({ data }) => act(data);
  tabs.addEventListener("message", listener);
  return () => tabs.removeEventListener("message", listener);
}

/** The latest first. */
export async function list() {
  const [heads, works] = await stores("readonly");
  const described = async (head) => ("size" in head ? head : { ...head, ...description(await settled(works.get(head.id))) });
  const all = await Promise.all((await settled(heads.getAll())).map(described));
  return all.sort((one, other) => other.time - one.time);
}

export async function get(id) {
  const [, works] = await stores("readonly");
  const record = await settled(works.get(id));
  if (record?.version > VERSION) throw new Error(say("newer"));
  return record?.version === 1 ? upgraded(record) : record;
}

/** Writes the revision after `record.revision`, unless another tab has written it already. */
export async function put(record) {
  const [heads, works, transaction] = await stores("readwrite");
  const { id, name, revision } = record;
  const head = await settled(heads.get(id));
  if (head && head.revision !== revision) return false;
  heads.put({ id, name, revision: revision + 1, time: Date.now(), ...description(record) });
  works.put({ ...record, revision: revision + 1, version: VERSION });
  await settled(transaction);
  tabs.postMessage(id);
  return true;
}

export async function remove(id) {
  const [heads, works, transaction] = await stores("readwrite");
  heads.delete(id);
  works.delete(id);
  await settled(transaction);
  localStorage.removeItem(bookmarkKey(id));
  tabs.postMessage(id);
}

const bookmarkKey = (id) => `tenuto-studio/${id}`;

/** Where the reader is in a work, and which doubts have been checked. It is written at once, so a reload never beats it. */
export function bookmark(id, fields) {
  try {
    const known = { ...JSON.parse(localStorage.getItem(bookmarkKey(id))), ...fields };
    if (fields) localStorage.setItem(bookmarkKey(id), JSON.stringify({ ...known, version: VERSION }));
    return known;
  } catch {
    return { ...fields }; // a browser that keeps nothing says so when the work is saved
  }
}

/** What tells it from others of the same name. */
function description({ blocks }) {
  const silent = /^(---|\+\+\+)\n[^]*?\n\1|<!--[^]*?-->|\[\^[^\]]*\]|\]\{[^}]*\}|[[\]#*_\\]/g;
  const words = blocks.slice(0, 5).map(({ text }) => text.slice(0, 100_000).replace(silent, "")).join(" ");
  const size = blocks.reduce((sum, block) => sum + block.size, 0);
  return { opening: words.trim().slice(0, 2 * OPENING).replace(/\s+/g, " ").slice(0, OPENING), size };
}

function upgraded(record) {
  const filled = (each) => ({ ...each, whole: { lexicon: "", cast: [], ...each.whole } });
  return { ...filled(record), undos: record.undos.map(filled), redos: record.redos.map(filled) };
}
