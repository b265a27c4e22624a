// How the distance between two sites divides among their words and sounds.

const GAP = "∅";
const costs = data.forms?.costs;
const soundStarts = data.forms && offsets(data.forms.sounds.perForm);
const entryStarts = costs && offsets(costs.perCell);
let entryShares;

function addTo(totals, key, amount) {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

function sum(values) {
  return [...values].reduce((total, value) => total + value, 0);
}

/** Return how much more of each thing `ours` has than `theirs`, where it has more. */
function surplus(ours, theirs) {
  const more = [...ours].map(([key, share]) => [key, share - (theirs.get(key) ?? 0)]);
  return more.filter(([, share]) => share > 1e-6);
}

/** Return, for each column in which a cell has a sound, each sound's share of its variants. */
function columnsOf(cell) {
  const { column, sound, names } = data.forms.sounds;
  const columns = new Map();
  for (const form of cell) {
    for (const at of between(soundStarts[form], soundStarts[form + 1])) {
      if (!columns.has(column[at])) columns.set(column[at], new Map([[GAP, 1]]));
      addTo(columns.get(column[at]), names[sound[at]], 1 / cell.length);
      addTo(columns.get(column[at]), GAP, -1 / cell.length);
    }
  }
  return columns;
}

/** Return what two cells have where they differ, and how much of the word each such column is. */
function changesBetween(first, second) {
  const sides = [columnsOf(first), columnsOf(second)];
  const columns = [...new Set(sides.flatMap((side) => [...side.keys()]))];
  const changes = columns.map((column) => {
    const [ours, theirs] = sides.map((side) => side.get(column) ?? new Map([[GAP, 1]]));
    const extra = [surplus(ours, theirs), surplus(theirs, ours)];
    const sounds = extra.map((side) =>
      side
        .map(([name]) => name)
        .sort()
        .join(" / "),
    );
    return { sounds, amount: sum(extra[0].map(([, share]) => share)) / columns.length };
  });
  return changes.filter(({ amount }) => amount > 0);
}

/** Return each feature's share of the variants in one of the compressor's cells. */
function featuresOf(cell) {
  if (!entryShares) {
    entryShares = new Float32Array(costs.feature.length).fill(1);
    costs.partial.forEach((entry, n) => (entryShares[entry] = costs.share[n]));
  }
  const entries = between(entryStarts[cell], entryStarts[cell + 1]);
  return new Map(
    entries.map((at) => [costs.firstFeature[cell] + costs.feature[at], entryShares[at]]),
  );
}

/** Return the bits of a site's word after the same word of an earlier site. */
function bitsOf(word, site, earlier) {
  const numbers = [site, earlier].map((own) => costs.cell[word * clustered + own]);
  if (numbers.includes(0) || numbers[0] === numbers[1]) return 0;
  const [ours, theirs] = numbers.map((number) => costs.firstCell[word] + number - 1);
  const lacking = surplus(featuresOf(ours), featuresOf(theirs));
  const bits = sum(lacking.map(([feature, share]) => share * costs.bits[feature]));
  return costs.repeats[word] * (costs.changed[ours] + bits);
}

/**
 * Return each word that both sites have, with its `share` and its `changes`. The shares are
 * `exact` where the compressor gave its costs. Otherwise they are those of the differing sounds.
 */
function comparedForms(a, b) {
  const words = wordNames
    .map((_, word) => ({ word, cells: [cellOf(word, a), cellOf(word, b)] }))
    .filter(({ cells }) => cells.every((cell) => cell.length))
    .map(({ word, cells }) => ({ word, changes: changesBetween(...cells) }));
  const exact = Boolean(costs) && Math.max(a, b) < clustered;
  // The distance is what the costlier text adds to the other.
  const ways = exact
    ? [words.map(({ word }) => bitsOf(word, a, b)), words.map(({ word }) => bitsOf(word, b, a))]
    : [words.map(({ changes }) => sum(changes.map(({ amount }) => amount)))];
  const [parts] = ways.sort((x, y) => sum(y) - sum(x));
  const total = sum(parts) || 1;
  return { exact, words: words.map((own, n) => ({ ...own, share: parts[n] / total })) };
}

/** Divide each word's share among its changes, and add up those of the same sounds. */
function correspondences(words) {
  const rules = new Map();
  for (const { word, share, changes } of words) {
    const whole = sum(changes.map(({ amount }) => amount));
    for (const { sounds, amount } of changes) {
      const key = sounds.join("\n");
      if (!rules.has(key)) rules.set(key, { sounds, share: 0, words: new Set() });
      rules.get(key).share += (share * amount) / whole;
      rules.get(key).words.add(wordNames[word]);
    }
  }
  return [...rules.values()];
}

/** Without profiles, words are ranked by the roots of their rates, and have no shares. */
function comparedRates(a, b) {
  const { profiles } = data.rates;
  const exact = Boolean(profiles) && Math.max(a, b) < clustered;
  const value = (word, site) =>
    exact ? profiles.numbers[word * clustered + site] : Math.sqrt(rateOf(word, site));
  const total = exact ? levelOf(profiles.totals, a, b) || 1 : 1;
  const share = (word) => (value(word, a) - value(word, b)) ** 2 / total;
  return { exact, words: wordNames.map((_, word) => ({ word, share: share(word) })) };
}
