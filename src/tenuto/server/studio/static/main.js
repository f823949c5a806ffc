// Puts the studio together, draws the bar, and opens what was open.

import { casting } from "./casting.js";
import { controls } from "./controls.js";
import { Director } from "./director.js";
import { byId, label } from "./dom.js";
import { exporting } from "./exporting.js";
import { finding } from "./finding.js";
import { keys } from "./keys.js";
import { dismiss, report } from "./notices.js";
import { omissions } from "./omissions.js";
import { opening } from "./opening.js";
import { Player } from "./player.js";
import { proofing } from "./proofing.js";
import { Session } from "./session.js";
import { Sheet } from "./sheet.js";
import * as shelf from "./shelf.js";
import { source } from "./source.js";
import { stage } from "./stage.js";
import { Takes } from "./takes.js";
import { tools } from "./tools.js";
import { traceWhenIdle } from "./tracer.js";
import { transport } from "./transport.js";
import { voices } from "./voices.js";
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

function drawBar() {
  const { work, view } = session;
  const saving = work?.saving === "saved" && session.pending ? "saving" : work?.saving;
  document.title = work ? `${work.name} · Tenuto` : "Tenuto";
  document.body.classList.toggle("typing", view === "text");
  byId("name").textContent = work?.name ?? say("open");
  label(byId("open"), work ? `${say("open")}: ${work.name}` : say("open"));
  byId("saved").textContent = work ? say(saving === "deleted" ? "unsaved" : saving) : "";
  byId("unkept").hidden = saving !== "unsaved" && saving !== "deleted";
  byId("unkept-text").textContent = byId("unkept").hidden ? "" : say(saving === "deleted" ? "deleted" : "notKept");
  byId("undo").disabled = !work?.canUndo;
  byId("redo").disabled = !work?.canRedo;
  for (const each of ["direct", "text"]) byId(`show-${each}`).setAttribute("aria-pressed", view === each);
  if (work && location.hash !== `#${work.id}`) location.replace(`#${work.id}`);
}

session.on("change", drawBar);
studio.sheet = new Sheet(studio);
studio.voices = voices(studio);
for (const part of [tools, source, stage, transport, keys, opening, finding, casting, omissions, traceWhenIdle]) part(studio);
const unfinished = [controls, proofing, exporting].map((part) => part(studio));

for (const direction of ["undo", "redo"]) byId(direction).addEventListener("click", () => director.travel(direction));
for (const view of ["direct", "text"]) {
  byId(`show-${view}`).addEventListener("click", () => {
    session.goTo(session.place, { view });
    byId("sheet").focus({ preventScroll: true });
  });
}
byId("keep").addEventListener("click", () => session.work.save());
addEventListener("beforeunload", (event) => {
  const isUnsaved = session.work && (session.work.saving !== "saved" || session.pending);
  if (isUnsaved || unfinished.some((isBusy) => isBusy())) event.preventDefault();
});

async function lastOpen() {
  const [id] = location.hash.slice(1).split("/");
  const heads = await shelf.list();
  const head = heads.find((each) => each.id === id) ?? heads[0];
  return head && Work.load(head.id);
}

const last = await lastOpen().catch(report);
if (last) session.open(last), byId(session.view === "text" ? "markdown" : "sheet").focus();
else byId("open").click();
