import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { BatchscopeError, toBatchscopeError } from '../errors/errors.js'
import { decodeText } from '../storage/text.js'
import type { CodeReference } from './reference.js'

export interface FoundName {
  name: string
  /** Its first line. */
  code: string
}

const STRING_OR_COMMENT = /("""|''')[^]*?\1|(["'])(?:\\.|(?!\2).)*\2|#.*/g
const MAKES_DATA =
  /\w*(DataLoader|DataModule|Dataset|Folder|Subset|MNIST|CIFAR)\w*(\.\w+)?\(|\b(random_split|load_dataset|load_from_disk|datasets\.[A-Z]\w*)\(/
const NAMED_AS_DATA = /(loaders?|datasets?|(^|_)(ds|dl)|(train|val|valid|test)_?(set|data))$/i
const ASSIGNMENT = /^([\p{L}_][\p{L}\p{N}_, ]*?) *(?::[^=\n]+)?=(?!=)([^]*)/u
const FUNCTION = /^def +([\p{L}_][\p{L}\p{N}_]*) *\(([^]*?)\) *(?:->[^:]*)?:([^]*)/u
const DATA_MODULE = /^class +(\w+)\([^)]*DataModule/
const CONSTRUCTOR = /def +__init__\(\s*self,?([^]*?)\) *(?:->[^:]*)?:/

function needsArguments(parameters: string): boolean {
  const flat = parameters.replace(/\[[^]*?\]+|\([^]*?\)+|\{[^]*?\}+/g, '')
  return flat.split(',').some((parameter) => /^\s*[^\s*/][^=]*$/.test(parameter))
}

/** The likely Datasets and DataLoaders of a file, and functions that give one, told from its text alone. */
export function namesIn(source: string): FoundName[] {
  const lines = source.split(/\r\n?|\n/)
  const bare = lines.join('\n').replace(STRING_OR_COMMENT, (text) => text.replace(/[^\n]/g, ' '))
  const makers = new Set([...bare.matchAll(/^class +(\w+)\([^)]*(?:Dataset|Folder|Subset)/gm)].map(([, name]) => name))
  const found = new Map<string, string>()
  const makesData = (code: string): boolean =>
    MAKES_DATA.test(code) || [...code.matchAll(/(\w+)\(/g)].some(([, called]) => makers.has(called))
  let line = 0
  for (const statement of bare.split(/\n(?=[^\s)\]}])/)) {
    const [, name, parameters, body] = FUNCTION.exec(statement) ?? []
    const [, targets, value] = ASSIGNMENT.exec(statement) ?? []
    if (name && /\breturn\b/.test(body) && (makesData(body) || NAMED_AS_DATA.test(name))) {
      makers.add(name)
      if (!needsArguments(parameters)) found.set(name, lines[line])
    } else if (DATA_MODULE.test(statement) && !needsArguments(CONSTRUCTOR.exec(statement)?.[1] ?? '')) {
      found.set(DATA_MODULE.exec(statement)![1], lines[line])
    } else if (value) {
      const derived = found.has(/^\s*(\w+)\.(map|filter|shuffle|select|with_\w+|to_iterable)/.exec(value)?.[1] ?? '')
      for (const target of targets.split(/[ ,]+/).filter((each) => each && each !== '_')) {
        if (derived || makesData(value) || (NAMED_AS_DATA.test(target) && /[([]/.test(value)))
          found.set(target, lines[line])
      }
    }
    line += statement.split('\n').length
  }
  return [...found].map(([name, code]) => ({ name, code: code.trim() }))
}

/** The reference's NAME. A file alone is never run: the error offers the names in it. */
export async function nameIn({ file, name }: CodeReference): Promise<string> {
  const bytes = await readFile(file).catch((error: unknown) => Promise.reject(toBatchscopeError(error)))
  if (name) return name
  const names = namesIn(await decodeText(bytes))
  const base = path.basename(file)
  const fix =
    names.length > 0
      ? `Add one of its names: ${names.map((found) => `${base}:${found.name}`).join(', ')}.`
      : `None was seen outside its functions. Add a function with no arguments that returns one, and open ${base}:NAME.`
  throw new BatchscopeError('USAGE', `Which Dataset or DataLoader of ${base} is meant?\n${fix}`, {
    path: file,
    readings: names.map((found) => ({
      title: found.name,
      summary: found.code,
      dataset: { path: `${file}:${found.name}` },
    })),
  })
}
