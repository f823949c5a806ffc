// The document as Markdown, and as audio.

import { byId, onSubmit, saveFile } from "./dom.js";
import { report, sentence } from "./notices.js";
import { frames } from "./server.js";
import { say } from "./wording.js";

const LAYOUTS = { file: /./, chapters: /^(?!epub)/, acx: /mp3/ }; // the formats that each can have

/** Gives a function that says whether audio is being exported. */
export function exporting({ session, player }) {
  const [dialog, form, progress, state] = ["exporting", "exporter", "progress", "export-status"].map(byId);
  let running = null;

  /** The text is the whole work, so this needs no server. */
  async function download() {
    await session.settled();
    const { text, name } = session.work;
    saveFile(new Blob([text], { type: "text/markdown" }), `${name}.md`);
  }

  function offerFormats() {
    const { format, layout } = form.elements;
    for (const radio of format) radio.disabled = !LAYOUTS[layout.value].test(radio.value);
    if (!LAYOUTS[layout.value].test(format.value)) format.value = "mp3";
    byId("format-note").textContent = say(format.value);
  }

  function show(isRunning) {
    progress.hidden = byId("cancel").hidden = !isRunning;
    byId("choices").disabled = byId("begin").hidden = isRunning;
    byId("export").setAttribute("aria-busy", isRunning);
    byId(isRunning ? "cancel" : "begin").focus();
  }

  function fail(error, work, text) {
    if (error.place && work === session.work && work.text === text) {
      dialog.close();
      session.goToLine(error.place);
      return report(new Error(say("notExported", error.message)));
    }
    byId("export-fault").textContent = sentence(error.message);
    if (!dialog.open) report(error);
  }

  async function exportAudio() {
    const { work } = session;
    const { text, name, cover } = work;
    const chosen = Object.fromEntries(new FormData(form));
    running = new AbortController();
    progress.removeAttribute("value");
    byId("export-fault").textContent = "";
    state.textContent = say("reading");
    show(true);
    try {
      for await (const frame of frames("export", { text, name, cover, ...chosen }, running.signal)) {
        if (frame.last) {
          saveFile(frame.data, name + frame.suffix);
          state.textContent = say("exported", name + frame.suffix);
        } else {
          progress.value = frame.progress;
          state.textContent = frame.progress < 1 ? say("speaking", Math.floor(frame.progress * 100)) : say("finishing");
        }
      }
    } catch (error) {
      state.textContent = running.signal.aborted ? say("cancelled") : "";
      if (!running.signal.aborted) fail(error, work, text);
    }
    running = null;
    show(false);
  }

  byId("download").addEventListener("click", download);
  byId("export").addEventListener("click", async () => {
    player.stop();
    await session.settled();
    if (!running) state.textContent = byId("export-fault").textContent = "";
    offerFormats();
    dialog.showModal();
  });
  byId("cancel").addEventListener("click", () => running.abort());
  form.addEventListener("change", offerFormats);
  onSubmit(form, () => running || exportAudio());
  return () => running !== null;
}
