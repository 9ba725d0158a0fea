export interface Token {
  text: string
  kind?: 'comment' | 'string' | 'keyword' | 'number'
}

const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`
const NUMBER = String.raw`\b\d[\w.]*`

function grammar(comment: string, string: string, keywords: string): RegExp {
  const keyword = `(?<![.\\w])(?:${keywords.replaceAll(' ', '|')})\\b`
  return new RegExp(`(?<comment>${comment})|(?<string>${string})|(?<keyword>${keyword})|(?<number>${NUMBER})`, 'g')
}

/** Enough for the code that we generate. A key of a JSON object is coloured as a keyword. */
const GRAMMARS: Partial<Record<string, RegExp>> = {
  py: grammar(
    '#.*|"""[^]*?"""',
    STRING,
    'and as class def elif else except False for from if import in is lambda None not or raise return True try while with yield',
  ),
  mjs: grammar(
    String.raw`//.*|/\*[^]*?\*/`,
    STRING,
    'async await break catch const export finally for from function if import let new of return throw true try',
  ),
  json: new RegExp(`(?<keyword>(?:${STRING})(?=:))|(?<string>${STRING})|(?<number>${NUMBER}|true|false|null)`, 'g'),
}

/** Splits a file into lines of tokens. */
export function highlight(name: string, text: string): Token[][] {
  const lines: Token[][] = [[]]
  const add = (part: string, kind?: Token['kind']): void =>
    part.split('\n').forEach((piece, at) => {
      if (at > 0) lines.push([])
      if (piece) lines.at(-1)!.push({ text: piece, kind })
    })
  const pattern = GRAMMARS[name.split('.').at(-1)!]
  let done = 0
  for (const match of pattern ? text.matchAll(pattern) : []) {
    add(text.slice(done, match.index))
    add(match[0], Object.keys(match.groups!).find((kind) => match.groups![kind]) as Token['kind'])
    done = match.index + match[0].length
  }
  add(text.slice(done))
  return lines
}
