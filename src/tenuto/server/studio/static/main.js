// Puts the studio together, and opens what was open.

import { controls } from "./controls.js";
import { Director } from "./director.js";
import { byId, label } from "./dom.js";
import { exporting } from "./exporting.js";
import { keys } from "./keys.js";
import { dismiss, report, showLeftOut } from "./notices.js";
import { opening } from "./opening.js";
import { Player } from "./player.js";
import { ask } from "./server.js";
import { Session } from "./session.js";
import { Sheet } from "./sheet.js";
import * as shelf from "./shelf.js";
import { Source } from "./source.js";
import { stage } from "./stage.js";
import { Takes } from "./takes.js";
import { traceWhenIdle } from "./tracer.js";
import { transport } from "./transport.js";
import { say, translatePage } from "./wording.js";
import { Work } from "./work.js";

translatePage();
addEventListener("unhandledrejection", (event) => report(event.reason));
byId("dismiss").addEventListener("click", dismiss);
byId("help").addEventListener("click", () => byId("keys").showModal());
for (const button of document.querySelectorAll("dialog .close")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}

const session = new Session();
const takes = new Takes(session);
const player = new Player(session, takes);
const director = new Director(session, player, takes);
const studio = { session, takes, player, director };
studio.sheet = new Sheet(studio);
studio.source = new Source(studio);
const voices = await ask("voices").catch((error) => (report(error), []));
stage(studio);
controls(studio, voices);
transport(studio, voices);
keys(studio);
opening(studio);
traceWhenIdle(studio);
const isExporting = exporting(studio);

session.on("open", () => showLeftOut(session.work.leftOut ?? {}));
session.on("work", () => {
  const { work, page } = session;
  document.title = `${work.name} · Tenuto`;
  byId("name").textContent = work.name;
  label(byId("open"), `${say("open")}: ${work.name}`);
  byId("saved").textContent = say(work.saving);
  byId("undo").disabled = !work.canUndo;
  byId("redo").disabled = !work.canRedo;
  const hash = `#${work.id}/${page.start}`;
  if (location.hash !== hash) location.replace(hash);
});
for (const direction of ["undo", "redo"]) {
  byId(direction).addEventListener("click", () => director.travel(direction));
}
addEventListener("beforeunload", (event) => {
  if ((session.work && session.work.saving !== "saved") || isExporting()) event.preventDefault();
});

async function lastOpen() {
  const [id, place] = location.hash.slice(1).split("/");
  const heads = await shelf.list();
  const head = heads.find((each) => each.id === id) ?? heads[0];
  return head && [new Work(await shelf.get(head.id)), (head.id === id && +place) || 0];
}

const last = await lastOpen().catch(report);
if (last) await session.open(...last).then(() => byId(session.typing ? "markdown" : "sheet").focus(), report);
else byId("open").click();
