import { stripVTControlCharacters } from "node:util";

/** Control characters other than newline and tab, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a model or a command, made unable to drive a terminal. Colours are dropped, and other controls shown. */
export function printable(text: string): string {
  return visible(stripVTControlCharacters(text).replaceAll("\r\n", "\n"));
}

/** Like `printable`, but nothing is dropped: for what the user is asked to approve. */
export function visible(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}
