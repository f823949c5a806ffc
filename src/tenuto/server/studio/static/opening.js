// The dialog that opens a file, a pasted text, or earlier work. Opening something never replaces anything.

import { byId, drawing, element, label, onSubmit } from "./dom.js";
import { sentence } from "./notices.js";
import { ask } from "./server.js";
import * as shelf from "./shelf.js";
import { say } from "./wording.js";
import { Work } from "./work.js";

export function opening({ session, director }) {
  const [dialog, file, pasted] = ["opening", "file", "pasted"].map(byId);
  let asking = null;

  async function open(find) {
    asking?.abort();
    const { signal } = (asking = new AbortController());
    byId("opening-fault").textContent = "";
    byId("opening-status").textContent = say("reading");
    try {
      await director.settled();
      // Work that the browser could not keep exists only here.
      if (session.work?.saving === "unsaved" && !confirm(say("confirmRemove", session.work.name))) return;
      await session.open(await find(signal));
      pasted.value = "";
      dialog.close();
      byId("sheet").focus();
    } catch (error) {
      if (!signal.aborted) byId("opening-fault").textContent = sentence(error.message);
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
      return Work.create(await read(false).catch(insist));
    });
  }

  function row({ id, name, time }) {
    const when = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const button = element("button", { class: "work" }, element("span", {}, name), element("span", { class: "quiet" }, when));
    button.addEventListener("click", () => open(async () => new Work(await shelf.get(id))));
    const cross = drawing("svg");
    cross.append(drawing("use", { href: "#i-close" }));
    const remove = element("button", { class: "icon" }, cross);
    label(remove, say("remove", name));
    remove.disabled = id === session.work?.id;
    remove.addEventListener("click", () => confirm(say("confirmRemove", name)) && shelf.remove(id).then(list));
    return element("li", {}, button, remove);
  }

  async function list() {
    const heads = await shelf.list().catch(() => []);
    byId("recent").hidden = !heads.length;
    byId("works").replaceChildren(...heads.map(row));
  }

  function show() {
    byId("opening-fault").textContent = "";
    dialog.querySelector(".close").hidden = !session.work;
    byId("recent").hidden = true;
    dialog.showModal();
    list();
  }

  byId("open").addEventListener("click", show);
  byId("sample").addEventListener("click", () => upload(new Blob([say("sampleText")])));
  onSubmit("paste", () => upload(new Blob([pasted.value])));
  file.addEventListener("change", async () => {
    if (file.files[0]) await upload(file.files[0], file.files[0].name);
    file.value = "";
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
  dialog.addEventListener("close", () => (session.work ? asking?.abort() : show()));
}
