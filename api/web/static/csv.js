// The tables that the service writes and reads.

const cell = /(?:"((?:[^"]|"")*)"|([^,\n"]*))([,\n])/gy;

/** Returns a map from each column's name to its cells. A last row that is cut short is left out. */
export function readColumns(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(cell)) {
    rows.at(-1).push(plain ?? quoted.replaceAll('""', '"'));
    if (end === "\n") rows.push([]);
  }
  const [names = [], ...body] = rows.slice(0, -1);
  return new Map(names.map((name, j) => [name, body.map((row) => row[j])]));
}

export const writeRows = (rows) => rows.map((row) => `${row.map((value) => `"${String(value).replaceAll('"', '""')}"`).join(",")}\n`).join("");
