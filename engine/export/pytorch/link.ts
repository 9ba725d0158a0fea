import { readTemplate } from '../template.js'

/** In the order in which their definitions appear in an export. */
const MODULES = [
  'folders',
  'arrays',
  'archives',
  'text_tables',
  'arrow_tables',
  'casts',
  'tables',
  'media',
  'ops',
  'orders',
  'padding',
  'loading',
]
const THIRD_PARTY = /^(numpy|PIL|pyarrow|safetensors|tokenizers|torch|torchvision)\b/

const STRING_OR_COMMENT = /"""[^]*?"""|(?:\br?[fb]?)?(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#.*/g

/** What the generated code may name, besides the templates' own imports. */
const SETTINGS_IMPORTS =
  'import argparse\nfrom functools import partial\nfrom pathlib import Path\nfrom torchvision import transforms'

interface Import {
  module: string
  /** What follows `from MODULE import`. Absent for `import MODULE`. */
  member?: string
  name: string
}

function importsOf(source: string): Import[] {
  const plain = [...source.matchAll(/^import ((\w+)[\w.]*(?: as (\w+))?)$/gm)].map(([, module, top, alias]) => {
    return { module, name: alias ?? top }
  })
  const members = [...source.matchAll(/^from (\w[\w.]*) import (.+)$/gm)].flatMap(([, module, list]) => {
    return list.split(', ').map((member) => ({ module, member, name: member }))
  })
  return [...plain, ...members]
}

/** The names that code refers to, leaving out comments, strings, attributes and keyword arguments. */
function namesIn(code: string): string[] {
  const stripped = code.replace(STRING_OR_COMMENT, (text) => {
    return /^r?f/.test(text) ? (text.match(/\{.*?\}/g) ?? []).join(' ') : ' '
  })
  return stripped.match(/(?<![\w.])[A-Za-z_]\w*\b(?!=[^=])/g) ?? []
}

/** Import statements in isort's order. */
function importBlock(imports: Import[]): string {
  const modules = new Map<string, Set<string>>()
  for (const { module, member } of imports) {
    const start = member ? `from ${module} import ` : `import ${module}`
    modules.set(start, (modules.get(start) ?? new Set<string>()).add(member ?? ''))
  }
  const order = (start: string): string => start.replace(/^import/, 'a').toLowerCase()
  const starts = [...modules.keys()].sort((a, b) => (order(a) < order(b) ? -1 : 1))
  return [false, true]
    .map((thirdParty) => starts.filter((start) => THIRD_PARTY.test(start.split(' ')[1]) === thirdParty))
    .map((group) => group.map((start) => start + [...modules.get(start)!].sort().join(', ')).join('\n'))
    .join('\n\n')
}

export interface Linked {
  imports: string
  /** Each a function, class or constant. */
  definitions: string[]
}

/** The template definitions that `code` reaches, directly or through others, and the imports that they need. */
export async function link(code: string): Promise<Linked> {
  const sources = await Promise.all(MODULES.map((name) => readTemplate(`pytorch/${name}.py`)))
  const definitions = new Map<string, string>()
  for (const block of sources.flatMap((source) => source.trimEnd().split('\n\n\n').slice(1))) {
    definitions.set(/^(?:def |class )?(\w+)/m.exec(block)![1], block)
  }
  const reached = new Set(namesIn(code))
  for (const name of reached) for (const next of namesIn(definitions.get(name) ?? '')) reached.add(next)
  return {
    imports: importBlock([SETTINGS_IMPORTS, ...sources].flatMap(importsOf).filter(({ name }) => reached.has(name))),
    definitions: [...definitions].filter(([name]) => reached.has(name)).map(([, block]) => block),
  }
}
