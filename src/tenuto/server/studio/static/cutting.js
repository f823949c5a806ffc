// Has the server cut typed text into blocks.

import { ask } from "./server.js";
import { spliced, textOf } from "./steps.js";

const SMALL = 100_000; // characters: a document up to this size is cut up whole, so its language follows its text

export const isCut = (work) => !work.blocks.some((block) => block.raw);

/** A cut can move a page's ends, so it is dropped once `isWanted` says no, as when the user has gone back to typing. */
export async function cutUp(work, isWanted = () => true) {
  while (!isCut(work) && isWanted()) {
    const { blocks, whole } = work;
    const found = (await cutAround(blocks, whole)) ?? (await ask("split", { text: textOf(blocks) }));
    if (work.blocks === blocks && isWanted()) work.reshape(found.blocks, found.whole);
  }
}

/** Only the typed block, with one on each side. Gives nothing if that is not enough. */
async function cutAround(blocks, whole) {
  const at = blocks.findIndex((block) => block.raw);
  if (textOf(blocks).length <= SMALL || blocks.findLastIndex((block) => block.raw) > at) return undefined;
  const start = Math.max(at - 1, 0);
  const part = blocks.slice(start, at + 2);
  const found = await ask("split", { text: textOf(part), context: whole.context });
  // If the block after it comes back changed, something such as a fence was left open.
  if (at + 1 < blocks.length && found.blocks.at(-1).text !== part.at(-1).text) return undefined;
  if (start) found.blocks[0].title = blocks[start].title;
  return {
    blocks: spliced(blocks, start, part.length, found.blocks),
    whole: { ...(start ? whole : found.whole), language: whole.language, context: found.whole.context },
  };
}
