/**
 * Spaces, an operator, or a part of a word that every shell takes literally. No general shell parser will do here:
 * whatever this does not know must fail.
 */
const TOKEN = /([ \t]+)|(&&|\|\||[;|])|'([^'\p{Cc}]*)'|"([^"$`\\!\p{Cc}]*)"|([\p{L}\p{M}\p{N}_@%+=:,./-]+)/guy;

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
      words.push(start + (single ?? double ?? bare));
    }
    isInWord = !spaces && !operator;
  }
  commands.push(words);
  return consumed === script.length && commands.every(({ length }) => length > 0) ? commands : undefined;
}
