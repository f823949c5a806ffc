// The list of the works that this browser keeps, where each can be opened, renamed or deleted.

import { button, byId, element, iconButton } from "./dom.js";
import * as shelf from "./shelf.js";
import { say } from "./wording.js";
import { Work } from "./work.js";

const BYTES_A_MINUTE = 850;

/** Gives a function that lists them afresh. */
export function library(session, open, fail) {
  async function rename({ id, name: old }) {
    const name = prompt(say("newName"), old)?.trim().slice(0, 120);
    if (!name) return;
    const work = id === session.work?.id ? session.work : await Work.load(id);
    await work.rename(name);
    if (work !== session.work) work.close();
  }

  async function remove({ id, name }) {
    if (!confirm(say("confirmRemove", name))) return;
    await session.settled();
    if (id === session.work?.id) session.open(null);
    await shelf.remove(id);
  }

  function row(head) {
    const { id, name, time, opening, size } = head;
    const minutes = Math.max(Math.round(size / BYTES_A_MINUTE), 1);
    const length = minutes < 90 ? say("minutes", minutes) : say("hours", Math.round(minutes / 6) / 10);
    const when = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const parts = [element("strong", {}, name), element("span", {}, opening), element("span", { class: "quiet" }, `${when} · ${length}`)];
    const choice = button({ class: "row work" }, () => open(id), ...parts);
    if (id === session.work?.id) choice.setAttribute("aria-current", "true");
    const then = (act) => () => act(head).catch(fail).then(list);
    return element("li", {}, choice, iconButton("pen", say("rename", name), then(rename)), iconButton("bin", say("remove", name), then(remove)));
  }

  async function list() {
    const heads = await shelf.list().catch(() => []);
    byId("recent").hidden = !heads.length;
    byId("works").replaceChildren(...heads.map(row));
  }

  shelf.watch(() => byId("opening").open && list());
  return list;
}
