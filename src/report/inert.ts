const CONTROL_CHARACTERS =
  // oxlint-disable-next-line no-control-regex
  /[\u0000-\u0008\u000a-\u001f\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufeff]/g;

/**
 * Makes source, paths and test names harmless on one line of a terminal or a CI log. They cannot
 * move the cursor, change colours or the direction of text, or give the CI runner a command: those
 * start a line with `::`, or stand anywhere in it as `##[name]` or `##vso[name]`.
 */
export const inert = (text: string): string =>
  text
    .replace(CONTROL_CHARACTERS, ' ')
    .replace(/^(\s*):(?=:)/, '$1: ')
    .replace(/##(\w*)\[/g, '##$1 [');
