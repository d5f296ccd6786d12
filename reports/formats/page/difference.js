// Marks what differs between two answers, such as "strides [3,1]" and "strides [1,2]".

// Even pieces are the text around brackets, and odd pieces are lists of dims.
const splitAtLists = (text) => text.split(/(\[[^[\]]*\])/);
const mark = (text) => element("mark", {}, text);

function markDims(own, other) {
  if (own === "[]" && other !== "[]") return mark(own);
  const theirs = other.slice(1, -1).split(",");
  const dims = own.slice(1, -1).split(",");
  return ["[", dims.map((dim, i) => [i > 0 && ",", dim === theirs[i] ? dim : mark(dim)]), "]"];
}

// Words are compared only where the two texts have the same build and share a word, or are one.
function markWords(own, other) {
  const [words, theirs] = [own, other].map((text) => text.split(/([\s{}=]+)/));
  const sharesWord = words.some((word, i) => i % 2 === 0 && word === theirs[i]);
  if (words.length !== theirs.length || !(sharesWord || words.length === 1)) return own;
  return words.map((word, i) => (word === theirs[i] || !word ? word : mark(word)));
}

function markDifferences(own, other) {
  const [pieces, theirs] = [own, other].map(splitAtLists);
  if (pieces.length !== theirs.length) return own;
  return pieces.map((piece, i) => (i % 2 ? markDims : markWords)(piece, theirs[i]));
}
