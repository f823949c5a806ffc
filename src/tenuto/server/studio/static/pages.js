// A work's chapters as they are shown: a long one comes in parts.

import { say } from "./wording.js";

export const PAGE_BYTES = 24_000; // about half an hour of speech
const PAGE_BLOCKS = 500;

const known = new WeakMap();

/** Each has a `title`, and the blocks from `start` up to `stop`. */
export function pagesOf(blocks) {
  if (!known.has(blocks)) known.set(blocks, paged(blocks));
  return known.get(blocks);
}

function paged(blocks) {
  const chapters = [];
  let bytes = 0;
  blocks.forEach((block, index) => {
    if (!index || block.title !== null) chapters.push({ title: block.title, parts: [] });
    const { parts } = chapters.at(-1);
    if (!parts.length || bytes >= PAGE_BYTES || index - parts.at(-1).start >= PAGE_BLOCKS) {
      parts.push({ start: index });
      bytes = 0;
    }
    parts.at(-1).stop = index + 1;
    bytes += block.size;
  });
  return chapters.flatMap(({ title, parts }, number) =>
    parts.map((part, index) => ({
      ...part,
      title: (title || say("untitled", number + 1)) + (parts.length > 1 ? ` (${index + 1}/${parts.length})` : ""),
    })),
  );
}
