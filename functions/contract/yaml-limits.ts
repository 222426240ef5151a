// Building a YAML document takes stack for each level, and time in the square of a mapping's keys and of the aliases.
// The library's first stages take neither, so they look for too much of these beforehand.
import { Lexer, Parser } from "yaml";

const most = { characters: 2_000_000, levels: 64, keys: 1000, aliases: 5000 };

function excessOf({ stack }: Parser, aliases: number): string | undefined {
  if (stack.length > most.levels) return `The YAML is nested more than ${most.levels} levels deep`;
  if (aliases > most.aliases) return `There are more than ${most.aliases} aliases (*name)`;
  const innermost = stack.at(-1);
  const isMapping =
    innermost?.type === "block-map" || (innermost?.type === "flow-collection" && innermost.start.source === "{");
  if (isMapping && innermost.items.length > most.keys) return `A mapping has more than ${most.keys} keys`;
}

/** The first place where the text passes a limit. */
export function excessIn(text: string): { line: number; message: string } | undefined {
  if (text.length > most.characters) return { line: 1, message: `The YAML has over ${most.characters} characters` };
  const parser = new Parser();
  let aliases = 0;
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (lexeme.startsWith("*")) aliases++;
    const message = excessOf(parser, aliases);
    if (message) return { line: text.slice(0, parser.offset).split("\n").length, message };
  }
}
