import { readdir, readFile, stat } from 'node:fs/promises'
import path from 'node:path'
import { BatchscopeError, messageOf, toBatchscopeError } from '../../errors/errors.js'
import { parseJson } from '../../formats/table/json.js'
import { decodeText } from '../../storage/text.js'
import type { Tokenizer } from '../text/types.js'

const DEFINITION = 'tokenizer.json'
const MORE_TEMPLATES = 'additional_chat_templates'

interface AddedToken {
  content: string
  id?: number
  special?: boolean
}

interface Definition {
  added_tokens?: AddedToken[]
  truncation?: { max_length: number; direction?: 'Left' | 'Right' } | null
  padding?: { pad_id: number } | null
}

interface Config {
  added_tokens_decoder?: Record<string, AddedToken>
  additional_special_tokens?: (string | AddedToken)[] | null
  extra_special_tokens?: (string | AddedToken)[] | Record<string, string | AddedToken> | null
  chat_template?: string | { name: string; template: string }[] | null
  truncation_side?: string
}

export interface TokenizerFiles extends Pick<Tokenizer, 'named' | 'templates' | 'truncation' | 'cutsStart' | 'pad'> {
  /** `tokenizer.json`. */
  text: string
  /** Every token that is matched whole. */
  added: string[]
  /** Those of them that only the other files list. */
  lacked: (AddedToken & Partial<Record<'lstrip' | 'rstrip' | 'normalized' | 'single_word', boolean>>)[]
}

export function tokenizerRefusal(location: string, problem: string): Error {
  const fix = 'Give a folder that save_pretrained wrote for a fast tokenizer, or its tokenizer.json.'
  return new BatchscopeError('CONFIG_INVALID', `Cannot load the tokenizer ${location}: ${problem}\n${fix}`, {
    path: location,
  })
}

function contentOf(token: unknown): string | undefined {
  return typeof token === 'string' ? token : (token as AddedToken | null)?.content
}

async function readText(...parts: string[]): Promise<string> {
  return decodeText(await readFile(path.join(...parts)))
}

function parsed(name: string, text: string, parse: (text: string) => unknown): unknown {
  try {
    return parse(text)
  } catch (error) {
    throw new Error(`${name} is not valid JSON: ${messageOf(error)}`, { cause: error })
  }
}

/** Files of their own replace those in the config. */
async function templatesIn(folder: string, names: string[], { chat_template }: Config): Promise<Map<string, string>> {
  const templates = new Map<string, string>()
  if (names.includes('chat_template.jinja')) templates.set('default', await readText(folder, 'chat_template.jinja'))
  for (const name of names.includes(MORE_TEMPLATES) ? await readdir(path.join(folder, MORE_TEMPLATES)) : []) {
    if (name.endsWith('.jinja')) templates.set(path.parse(name).name, await readText(folder, MORE_TEMPLATES, name))
  }
  if (templates.size > 0 || !chat_template) return templates
  if (typeof chat_template === 'string') return templates.set('default', chat_template)
  return new Map(chat_template.map(({ name, template }) => [name, template]))
}

async function readFiles(location: string): Promise<TokenizerFiles> {
  const file = (await stat(location)).isDirectory() ? path.join(location, DEFINITION) : location
  const folder = path.dirname(file)
  const names = path.basename(file) === DEFINITION ? await readdir(folder) : []
  // Python writes these, and may put Infinity in them.
  const beside = async (name: string): Promise<Config> =>
    names.includes(name) ? (parsed(name, await readText(folder, name), parseJson) as Config) : {}
  const text = await readText(file)
  const { added_tokens: listed = [], truncation, padding } = parsed(path.basename(file), text, JSON.parse) as Definition
  const own = await beside('tokenizer_config.json')
  const config = own.added_tokens_decoder ? own : { ...own, ...(await beside('special_tokens_map.json')) }
  const extra = config.extra_special_tokens ?? config.additional_special_tokens ?? []
  const named = Object.fromEntries(
    Object.entries({ ...config, ...(!Array.isArray(extra) && extra) }).flatMap(([key, token]) =>
      key.endsWith('_token') && contentOf(token) ? [[key, contentOf(token)!]] : [],
    ),
  )
  const special = [...Object.values(named), ...Object.values(extra)].map((token) => ({
    content: contentOf(token)!,
    special: true,
  }))
  const all = new Map<string, AddedToken>()
  for (const token of [...listed, ...Object.values(config.added_tokens_decoder ?? {}), ...special])
    if (!all.has(token.content)) all.set(token.content, token)
  const cutsStart = truncation?.direction === 'Left'
  return {
    text,
    named,
    added: [...all.keys()],
    lacked: [...all.values()].slice(listed.length),
    pad: padding?.pad_id,
    templates: await templatesIn(folder, names, config),
    truncation: truncation ? { maxLength: truncation.max_length, cutsStart } : undefined,
    cutsStart: config.truncation_side === 'left',
  }
}

/** A `save_pretrained` folder as `transformers` reads it. Its `tokenizer.json` stands for the folder too. */
export function readTokenizerFiles(location: string): Promise<TokenizerFiles> {
  return readFiles(location).catch((error: unknown) => {
    const fault = toBatchscopeError(error)
    throw fault.code === 'MACHINE_FAULT' ? fault : tokenizerRefusal(location, messageOf(error))
  })
}
