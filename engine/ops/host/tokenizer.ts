import { spawnSync } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import type * as Tokenizers from 'tokenizers'
import { BatchscopeError, messageOf, toBatchscopeError } from '../../errors/errors.js'
import { guardNative } from '../../runtime/thread-gate.js'
import type { TokenizerOptions } from '../pipeline/op.js'

const load = createRequire(import.meta.url)

interface Definition {
  truncation?: { max_length: number; direction?: 'Left' | 'Right' } | null
}

/** Prints how many special tokens frame a text. */
const TRIAL = `
  const { Tokenizer } = process.getBuiltinModule('node:module').createRequire(process.argv[1])('tokenizers')
  const tokenizer = Tokenizer.fromString(process.getBuiltinModule('node:fs').readFileSync(0, 'utf8'))
  tokenizer.disablePadding()
  tokenizer.disableTruncation()
  tokenizer.encode('').then((framed) => console.log(framed.getLength()))`

function refusal(path: string, problem: string, fix = 'Give the path of a Hugging Face tokenizer.json.'): Error {
  return new BatchscopeError('CONFIG_INVALID', `Cannot load the tokenizer ${path}: ${problem}\n${fix}`, { path })
}

/** The library aborts the whole process on some damaged files, so a process of its own tries each file first. */
function countSpecialTokens(path: string, text: string): number {
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '', RUST_BACKTRACE: '0' }
  const trial = spawnSync(process.execPath, ['-e', TRIAL, import.meta.url], { input: text, env, encoding: 'utf8' })
  if (trial.error) throw toBatchscopeError(trial.error)
  if (trial.status === 0) return Number(trial.stdout)
  throw refusal(path, /(?:panicked at .*\n|Error: )(.*)/.exec(trial.stderr)?.[1] ?? trial.stderr)
}

/** Gives text's ids from the Rust library under Python's `tokenizers`, so that the two cannot differ. */
export async function loadTokenizer(options: TokenizerOptions): Promise<(text: string) => Promise<number[]>> {
  const { path, maxLength, addSpecialTokens } = options
  let text: string
  let truncation: Definition['truncation']
  try {
    text = new TextDecoder().decode(await readFile(path))
    truncation = maxLength ? { max_length: maxLength } : (JSON.parse(text) as Definition).truncation
  } catch (error) {
    const fault = toBatchscopeError(error)
    throw fault.code === 'MACHINE_FAULT' ? fault : refusal(path, messageOf(error))
  }
  const special = countSpecialTokens(path, text)
  if (truncation && addSpecialTokens && truncation.max_length < special) {
    const problem = `it adds ${special} special tokens, which do not fit in ${truncation.max_length}.`
    throw refusal(path, problem, 'Raise "maxLength".')
  }
  const tokenizer = guardNative(() => {
    const made = (load('tokenizers') as typeof Tokenizers).Tokenizer.fromString(text)
    made.disablePadding()
    // Its lengths are 32-bit, and Python writes "no limit" as a far larger number.
    if (truncation)
      made.setTruncation(Math.min(truncation.max_length, 2 ** 32 - 1), {
        direction: truncation.direction?.toLowerCase(),
      })
    return made
  })
  return async (value) => {
    const encoding = await guardNative(() => tokenizer.encode(value, null, { addSpecialTokens }))
    return guardNative(() => encoding.getIds())
  }
}
