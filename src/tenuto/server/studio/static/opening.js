// The dialog that opens a file, a pasted text, or earlier work. Opening something never replaces anything.

import { byId, onSubmit } from "./dom.js";
import { library } from "./library.js";
import { sentence } from "./notices.js";
import { ask } from "./server.js";
import * as shelf from "./shelf.js";
import { say } from "./wording.js";
import { Work } from "./work.js";

export function opening({ session }) {
  const [dialog, file, pasted] = ["opening", "file", "pasted"].map(byId);
  const fail = (error) => (byId("opening-fault").textContent = sentence(error.message));
  const list = library(session, (id) => open(() => (id === session.work?.id ? session.work : Work.load(id))), fail);
  let asking = null;

  async function open(find) {
    asking?.abort();
    const { signal } = (asking = new AbortController());
    byId("opening-fault").textContent = "";
    byId("opening-status").textContent = say("reading");
    try {
      await session.settled();
      // Work that the browser does not hold exists only here.
      if (["unsaved", "deleted"].includes(session.work?.saving) && !confirm(say("confirmLeave", session.work.name))) return;
      const work = await find(signal);
      if (work !== session.work) session.open(work);
      dialog.close();
      byId(session.view === "text" ? "markdown" : "sheet").focus();
      return true;
    } catch (error) {
      if (!signal.aborted) fail(error), list();
    } finally {
      if (asking.signal === signal) byId("opening-status").textContent = "";
    }
  }

  function upload(blob, name = "") {
    navigator.storage?.persist(); // asks the browser not to evict the work when the disk is short
    const notes = byId("notes").checked;
    return open(async (signal) => {
      const read = (foreign) => ask(`open?${new URLSearchParams({ name, notes, foreign })}`, blob, signal);
      const insist = (error) => {
        if (error.code !== "unsupported_language") throw error;
        const cause = sentence(error.message.slice(0, error.message.lastIndexOf(";")));
        if (!confirm(say("confirmForeign", cause))) throw new Error(cause);
        return read(true);
      };
      const opened = await read(false).catch(insist);
      return Work.create({ ...opened, name: await unused(opened.name) });
    });
  }

  function show() {
    byId("opening-fault").textContent = "";
    dialog.showModal();
    list();
  }

  session.on("change", () => {
    dialog.querySelector(".close").hidden = !session.work;
  });
  byId("open").addEventListener("click", show);
  byId("sample").addEventListener("click", () => upload(new Blob([say("sampleText")])));
  onSubmit(byId("paste"), async () => (await upload(new Blob([pasted.value]))) && (pasted.value = ""));
  file.addEventListener("change", async () => {
    const [chosen] = file.files;
    if (chosen) await upload(chosen, chosen.name);
    if (file.files[0] === chosen) file.value = "";
  });
  // Left to itself, a browser would leave the page to show a dropped file.
  document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  document.addEventListener("drop", (event) => {
    const [dropped] = event.dataTransfer.files;
    if (!dropped) return;
    event.preventDefault();
    show();
    upload(dropped, dropped.name);
  });
  dialog.addEventListener("close", () => dialog.open || (session.work ? asking?.abort() : show()));
}

async function unused(name) {
  const taken = new Set((await shelf.list().catch(() => [])).map((head) => head.name));
  let free = name;
  for (let number = 2; taken.has(free); number += 1) free = `${name} (${number})`;
  return free;
}
