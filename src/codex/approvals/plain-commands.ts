/**
 * Spaces, an operator, or a part of a word that every shell takes literally. No general shell parser will do here:
 * whatever this does not know must fail.
 */
const TOKEN = /([ \t]+)|(&&|\|\||[;|])|'([^'\p{Cc}]*)'|"([^"$`\\!\p{Cc}]*)"|([\p{L}\p{M}\p{N}_@%+=:,./-]+)/guy;
const ASSIGNMENT = /^[\p{L}\p{M}\p{N}_]+\+?=/u;

/**
 * The words of each command in a script. It is `undefined` unless the script is only plain words and quoted text,
 * joined by `&&`, `||`, `;` or `|`.
 */
export function plainCommands(script: string): string[][] | undefined {
  const commands: string[][] = [];
  let words: string[] = [];
  let isInWord = false;
  let consumed = 0;
  for (const [token, spaces, operator, single, double, bare] of script.matchAll(TOKEN)) {
    consumed += token.length;
    if (operator) {
      commands.push(words);
      words = [];
    } else if (!spaces) {
      const start = isInWord ? (words.pop() ?? "") : "";
      // Zsh replaces `=name` with the path of that program.
      if (!start && bare?.startsWith("=")) return undefined;
      const word = start + (single ?? double ?? bare);
      // `A=b/c make` sets a variable, but with a quote before its `=` the same word names a program.
      const looksAssigned = !ASSIGNMENT.test(start) && [...words, word].every((each) => ASSIGNMENT.test(each));
      if (looksAssigned && (isInWord || !bare)) return undefined;
      words.push(word);
    }
    isInWord = !spaces && !operator;
  }
  commands.push(words);
  return consumed === script.length && commands.every(({ length }) => length > 0) ? commands : undefined;
}
