// Finds where an uploaded table belongs in the text of a spec.

// The field that takes a table, in the kinds that have an obvious one.
const tableFields = { emulate: "data", simulate: "points", calibrate: "observed", design: "candidates" };

// The entry that names a table. Its value is a block of deeper lines, quoted, or plain.
const source = /(?<=^( *)|[{,]\s*)("?)(file|dataset|csv)\2: *(?:[|>].*(?:\n+\1 +.*)*|"(?:[^"\\]|\\.)*"|'[^']*'|[^,}\n#]*)/gm;

/**
 * Returns the stretch of text to replace, and with what; or nothing if only the
 * user can tell. The caret decides if it is in a table or where a value is due.
 */
export function placeTable(text, start, end, id) {
  const value = `{"dataset": "${id}"}`;
  const over = (match, text) => ({ start: match.index, end: match.index + match[0].trimEnd().length, text });
  const overSource = (match) => over(match, `${match[2]}dataset${match[2]}: "${id}"`);
  const sources = [...text.matchAll(source)];

  const atCaret = sources.find((match) => match.index <= start && end <= match.index + match[0].length);
  if (atCaret) return overSource(atCaret);
  const [, indent, gap] = text.slice(0, start).split("\n").at(-1).match(/^( *).*:( *)$/) ?? [];
  if (gap !== undefined && new RegExp(`^ *(?:[,}]|$|\n(?!${indent} ))`).test(text.slice(end))) {
    return { start, end, text: gap ? value : ` ${value}` };
  }
  if (sources.length > 0) return overSource(sources.find((match) => match[3] === "file") ?? sources[0]);

  const field = tableFields[text.match(/^kind: *(\w+)/m)?.[1]];
  if (!field) return;
  const given = text.match(new RegExp(`^${field}:.*(?:\n[ -].*)*`, "m"));
  if (given) return over(given, `${field}: ${value}`);
  return { start: text.trimEnd().length, end: text.length, text: `\n${field}: ${value}\n` };
}
