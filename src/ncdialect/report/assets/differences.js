// How the distance between two sites divides among their words and sounds.

const GAP = "∅";
const costs = data.forms?.costs;
const soundStarts = data.forms && offsets(data.forms.sounds.perForm);
const entryStarts = costs && offsets(costs.perCell);
let entryShares;

function addTo(totals, key, amount) {
  totals.set(key, (totals.get(key) ?? 0) + amount);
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

/** Return the columns in which two cells have other sounds, and how much of the word each is. */
function changesBetween(first, second) {
  const sides = [columnsOf(first), columnsOf(second)];
  const columns = [...new Set(sides.flatMap((side) => [...side.keys()]))].sort((x, y) => x - y);
  const named = (shares) =>
    surplus(shares, new Map())
      .map(([name]) => name)
      .sort()
      .join(" / ");
  const changes = columns.map((column) => {
    const both = sides.map((side) => side.get(column) ?? new Map([[GAP, 1]]));
    const amount = sum(surplus(...both).map(([, share]) => share)) / columns.length;
    return { column, sounds: both.map(named), amount };
  });
  return changes.filter(({ sounds }) => sounds[0] !== sounds[1]);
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

/**
 * Return the `amount` of bits of a site's word after the same word of an earlier site, and that of
 * each of its changes. As in `explain_pair`, a change has its column's bits, and a part in
 * proportion of the bits that have no column.
 */
function priced({ word, changes }, site, earlier) {
  const numbers = [site, earlier].map((own) => costs.cell[word * clustered + own]);
  if (numbers.includes(0) || numbers[0] === numbers[1]) return { word, amount: 0, changes: [] };
  const cells = numbers.map((number) => costs.firstCell[word] + number - 1);
  const [ours, theirs] = cells.map(featuresOf);
  const byColumn = new Map();
  const charge = (shares, prices) => {
    for (const [feature, share] of shares) {
      addTo(byColumn, costs.column[feature], share * prices[feature]);
    }
  };
  charge(surplus(ours, theirs), costs.bits);
  const bits = costs.changed[cells[1]] + sum(byColumn.values());
  charge(theirs, costs.copied);
  const own = changes.map(({ column }) => byColumn.get(column + 1) ?? 0);
  const [loose, whole] = [byColumn.get(0) ?? 0, sum(own) + costs.tiers * own.length];
  let [weight, given] = [0, 0];
  const withBits = changes.map(({ sounds }, n) => {
    const before = given;
    weight += own[n] + costs.tiers;
    given = n === own.length - 1 ? loose : Math.floor((loose * weight) / whole);
    return { sounds, amount: costs.repeats[word] * (own[n] + given - before) };
  });
  return { word, amount: costs.repeats[word] * bits, changes: withBits };
}

/**
 * Return the `share` of each word that both sites have, and of each correspondence. The shares are
 * `exact` where the compressor gave its costs. Otherwise they are those of the differing sounds.
 */
function comparedForms(a, b) {
  const amountOf = (parts) => sum(parts.map(({ amount }) => amount));
  const aligned = wordNames
    .map((_, word) => ({ word, cells: [cellOf(word, a), cellOf(word, b)] }))
    .filter(({ cells }) => cells.every((cell) => cell.length))
    .map(({ word, cells }) => ({ word, changes: changesBetween(...cells) }));
  const exact = Boolean(costs) && Math.max(a, b) < clustered;
  // The distance is what the costlier text adds to the other.
  const ways = exact
    ? [aligned.map((own) => priced(own, b, a)), aligned.map((own) => priced(own, a, b))]
    : [aligned.map((own) => ({ ...own, amount: amountOf(own.changes) }))];
  const [words] = ways.sort((x, y) => amountOf(y) - amountOf(x));
  const total = amountOf(words) || 1;
  words.sort((x, y) => y.amount - x.amount);
  const shares = words.map(({ word, amount }) => ({ word, share: amount / total }));
  return { exact, words: shares, sounds: correspondences(words, total) };
}

/** Add up the changes of the same sounds. */
function correspondences(words, total) {
  const rules = new Map();
  for (const { word, changes } of words) {
    for (const { sounds, amount } of changes) {
      const key = sounds.join("\n");
      if (!rules.has(key)) rules.set(key, { sounds, share: 0, words: new Set() });
      rules.get(key).share += amount / total;
      rules.get(key).words.add(wordNames[word]);
    }
  }
  return [...rules.values()];
}

/** Without profiles, words are ranked by the roots of their rates, and have no shares. */
function comparedRates(a, b) {
  const { numbers, totals } = data.rates;
  const exact = Boolean(numbers) && Math.max(a, b) < clustered;
  const value = (word, site) =>
    exact ? numbers[word * clustered + site] : Math.sqrt(rateOf(word, site));
  const total = exact ? levelOf(totals, a, b) || 1 : 1;
  const share = (word) => (value(word, a) - value(word, b)) ** 2 / total;
  return { exact, words: wordNames.map((_, word) => ({ word, share: share(word) })) };
}
