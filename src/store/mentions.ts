// What a file's text says about two inputs that no run can be seen to use: variables that code
// takes from a copy of `process.env`, and dates that it compares with the clock.

const WORD = /[A-Za-z_]\w*/g;
/** A whole string, or the first part of a key such as `db:host`. */
const QUOTED = /(?<=['"`])[A-Za-z]\w*(?=['"`:])/g;

/** Whether code that lists the variables may give them other spellings, as `DB_HOST` to `dbHost`. */
export const changesCase = (text: string): boolean => /(?:lower|upper|camel|snake)case/i.test(text);

/** The variables whose name or prefix stands in a text. In any case, `PATH` is in nearly every text. */
export function variablesNamedIn(text: string, names: string[], inAnyCase: boolean): string[] {
  const spelt = (word: string): string => (inAnyCase ? word.toUpperCase() : word);
  const words = new Set(spelt(text).match(WORD));
  for (const quoted of spelt(text).match(QUOTED) ?? []) words.add(`${quoted}_`);
  return names.filter((given) => {
    const name = spelt(given);
    return (
      words.has(name) || [...name].some((it, at) => it === '_' && words.has(name.slice(0, at + 1)))
    );
  });
}

const ISO_DATE = /\b(?:19|2\d)\d\d-\d\d-\d\d(?:T\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?/g;
/** Seconds or milliseconds since 1970. */
const TIMESTAMP = /\b([12]\d{9})(\d{3})?\b/g;
/** Dates that are made by a call, or encoded in a token or a certificate. */
const OTHER_DATE = /\bDate(?:\.UTC|\.parse)?\(\s*(?:\d{4}\b|['"`])|\beyJ\w{8}|BEGIN CERTIFICATE/;

/** The times that a text spells out. Undefined if it holds no date of any kind. */
export function timesIn(text: string): number[] | undefined {
  const times = [
    ...(text.match(ISO_DATE) ?? []).map(Date.parse),
    ...[...text.matchAll(TIMESTAMP)].map(([, seconds, rest = '000']) =>
      Number(`${seconds}${rest}`),
    ),
  ];
  return times.length > 0 || OTHER_DATE.test(text) ? times : undefined;
}
