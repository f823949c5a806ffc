// The differences between two lists of blocks. History is made of them.

const LONG = 1000; // characters: of a longer block, a step keeps only the part that differs

const alike = (one, other) => one === other || (one.text === other.text && one.title === other.title && !one.raw === !other.raw);

export const textOf = (blocks) => blocks.map((block) => block.text).join("");
export const spliced = (list, at, count, items) => [...list.slice(0, at), ...items, ...list.slice(at + count)];

/** How many items two lists, or two strings, have in common at the start, and then at the end. */
export function shared(from, to, same = Object.is) {
  const most = Math.min(from.length, to.length);
  let head = 0;
  let tail = 0;
  while (head < most && same(from[head], to[head])) head += 1;
  while (head + tail < most && same(from.at(-1 - tail), to.at(-1 - tail))) tail += 1;
  return [head, tail];
}

/** The step that turns `from` into `to`: `count` blocks from `at` give way to its own. */
export function difference(from, to) {
  const [at, tail] = shared(from, to, alike);
  const [count, blocks] = [from.length - at - tail, to.slice(at, to.length - tail)];
  if (count !== 1 || blocks.length !== 1 || blocks[0].text.length < LONG) return { at, count, blocks, kept: null };
  const { text } = blocks[0];
  const kept = shared(from[at].text, text);
  return { at, count, blocks: [{ ...blocks[0], text: text.slice(kept[0], text.length - kept[1]) }], kept };
}

export function applied(to, { at, count, blocks, kept }) {
  if (!kept) return spliced(to, at, count, blocks);
  const { text } = to[at];
  return to.with(at, { ...blocks[0], text: text.slice(0, kept[0]) + blocks[0].text + text.slice(text.length - kept[1]) });
}

export function haveSameText(from, to) {
  const [at, tail] = shared(from, to, alike);
  return textOf(from.slice(at, from.length - tail)) === textOf(to.slice(at, to.length - tail));
}

/** A place is a block, and an offset `inside` its text. */
export const offsetOf = (blocks, { block, inside = 0 }) => blocks.slice(0, block).reduce((sum, each) => sum + each.text.length, inside);

export function placeAt(blocks, offset) {
  let [block, inside] = [0, offset];
  for (; block < blocks.length - 1 && inside >= blocks[block].text.length; block += 1) inside -= blocks[block].text.length;
  return { block, inside: Math.min(inside, blocks[block].text.length) };
}

/** Where a place in `from` is in `to`. */
export function moved(place, from, to) {
  const [at, tail] = shared(from, to, alike);
  if (place.block < at || from.length === to.length) return place;
  if (place.block >= from.length - tail) return { ...place, block: place.block + to.length - from.length };
  const last = offsetOf(to, { block: to.length - tail }) - 1;
  return placeAt(to, Math.max(Math.min(offsetOf(from, place), last), 0));
}
