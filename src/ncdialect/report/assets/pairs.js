// The chosen pair: the words and sounds in which two sites differ, as shares of their distance.

const FIRST_ROWS = 12;
const EXAMPLES = 3;
const GAP = "∅";
const soundStarts = data.forms && offsets(data.forms.sounds.perForm);
const featureStarts = data.forms?.costs && offsets(data.forms.costs.perForm);
const itemFeatures = data.forms?.costs && offsets(data.forms.costs.perItem);

function addTo(totals, key, amount) {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

function sum(values) {
  return [...values].reduce((total, value) => total + value, 0);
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

/** Return how much more of each thing `ours` has than `theirs`, where it has more. */
function surplus(ours, theirs) {
  const more = [...ours].map(([key, share]) => [key, share - (theirs.get(key) ?? 0)]);
  return more.filter(([, share]) => share > 1e-9);
}

/** Return the columns in which two cells differ, by how much, and what each has there. */
function changesBetween(first, second) {
  const sides = [columnsOf(first), columnsOf(second)];
  const columns = [...new Set(sides.flatMap((side) => [...side.keys()]))];
  const changes = columns.map((column) => {
    const [ours, theirs] = sides.map((side) => side.get(column) ?? new Map([[GAP, 1]]));
    const extra = [surplus(ours, theirs), surplus(theirs, ours)];
    const sounds = extra.map((side) => side.map(([name]) => name).sort().join(" / "));
    return { column, sounds, amount: sum(extra[0].map(([, share]) => share)) / columns.length };
  });
  return changes.filter(({ amount }) => amount > 0);
}

/** Return what the measure charges for a cell after another, by column. */
function costsAfter(word, cell, earlier) {
  const { feature, weight, column } = data.forms.costs;
  const [ours, theirs] = [cell, earlier].map((forms) => {
    const shares = new Map();
    for (const form of forms) {
      for (const at of between(featureStarts[form], featureStarts[form + 1])) {
        addTo(shares, itemFeatures[word] + feature[at], 1 / forms.length);
      }
    }
    return shares;
  });
  const costs = new Map();
  // Column 0 stands for what belongs to the whole word.
  for (const [own, share] of surplus(ours, theirs)) addTo(costs, column[own] - 1, share * weight[own]);
  return costs;
}

/** Return each word that both sites have, with its `cost` and its `changes`. */
function comparedWords(a, b) {
  const words = wordNames
    .map((_, word) => ({ word, cells: [cellOf(word, a), cellOf(word, b)] }))
    .filter(({ cells }) => cells.every((cell) => cell.length))
    .map((own) => ({ ...own, changes: changesBetween(...own.cells) }));
  if (!data.forms.costs) {
    return words.map((own) => ({ ...own, cost: sum(own.changes.map(({ amount }) => amount)) }));
  }
  // The distance is what the costlier text adds to the other.
  const ways = [0, 1].map((side) =>
    words.map(({ word, cells }) => costsAfter(word, cells[side], cells[1 - side])),
  );
  const totals = ways.map((way) => sum(way.map((costs) => sum(costs.values()))));
  return ways[Number(totals[1] > totals[0])].map((costs, n) => {
    const cost = sum(costs.values());
    const own = words[n].changes.map((change) => costs.get(change.column) ?? 0);
    const spread = (cost - sum(own)) / own.length;
    const changes = words[n].changes.map((change, at) => ({ ...change, amount: own[at] + spread }));
    return { ...words[n], cost, changes };
  });
}

function shareCell(share, largest) {
  const bar = svg("rect", { width: (36 * share) / largest, height: 8, y: 1, fill: "#8aa4b8" });
  const text = share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
  return html("span", { class: "share" }, text, svg("svg", { width: 36, height: 10 }, bar));
}

function formDifferences(a, b) {
  const compared = comparedWords(a, b);
  const words = compared.filter(({ cost }) => cost > 0).sort((x, y) => y.cost - x.cost);
  const total = sum(words.map(({ cost }) => cost));
  const rules = new Map();
  for (const { word, changes } of words) {
    for (const { sounds, amount } of changes) {
      const key = sounds.join("\n");
      if (!rules.has(key)) rules.set(key, { sounds, cost: 0, words: new Set() });
      rules.get(key).cost += amount;
      rules.get(key).words.add(wordNames[word]);
    }
  }
  const sounds = [...rules.values()].sort((x, y) => y.cost - x.cost);
  const share = ({ cost }, rows) => shareCell(cost / total, rows[0].cost / total);
  const wordRow = (own) => [
    wordLink(wordNames[own.word]),
    cellText(own.word, a),
    cellText(own.word, b),
    share(own, words),
  ];
  const soundRow = (own) => [...own.sounds, examples([...own.words], own.words.size), share(own, sounds)];
  const names = [sites[a], sites[b]];
  return {
    summary: `They differ in ${words.length} of the ${counted(compared.length, "word")} that both have.`,
    leading: words.slice(0, EXAMPLES).map((own) => wordRow(own).slice(0, 3)),
    tables: words.length > 0 && [
      ["Words", longTable(["Word", ...names, "Share"], words, wordRow, FIRST_ROWS, "word")],
      data.forms.sounds.shown && [
        "Sounds",
        longTable([...names, "In", "Share"], sounds, soundRow, FIRST_ROWS, "correspondence"),
      ],
    ],
  };
}

function examples(names, count) {
  const rest = count - Math.min(names.length, EXAMPLES);
  return [joined(names.slice(0, EXAMPLES).map(wordLink)), rest > 0 && ` and ${rest} more`];
}

/** Words whose rates differ most, on a root scale so that the commonest do not take every place. */
function rateDifferences(a, b) {
  const gap = (word) => Math.sqrt(rateOf(word, a)) - Math.sqrt(rateOf(word, b));
  const row = (word) => [wordLink(wordNames[word]), ...[a, b].map((site) => rateOf(word, site).toFixed(1))];
  const sides = [1, -1].map((sign) =>
    [...wordNames.keys()].filter((word) => sign * gap(word) > 0).sort((x, y) => sign * (gap(y) - gap(x))),
  );
  const header = ["Word", sites[a], sites[b]];
  return {
    summary: "Uses in 1,000 words, at the first and at the second:",
    leading: sides.flatMap((words) => words.slice(0, 2)).map(row),
    tables: sides.map((words, side) => [
      `More often at ${header[side + 1]}`,
      longTable(header, words, row, FIRST_ROWS, "word"),
    ]),
  };
}

function differences() {
  if (state.other === null || !wordNames.length) return null;
  return (data.forms ? formDifferences : rateDifferences)(state.site, state.other);
}

function headed(tables) {
  const parts = tables.filter(Boolean).map(([name, body]) => html("div", {}, html("h4", {}, name), body));
  return html("div", { class: "two" }, parts);
}

function drawPair(found) {
  byId("pair").hidden = !found?.tables;
  refill(byId("pair-tables"), found?.tables && headed(found.tables));
  refill(byId("pair-title"), found && `How ${sites[state.site]} and ${sites[state.other]} differ`);
}
