import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { createRequire } from 'node:module'
import type * as Tokenizers from 'tokenizers'
import { toBatchscopeError } from '../../errors/errors.js'
import { guardNative } from '../../runtime/thread-gate.js'
import type { Tokenizer } from '../text/types.js'
import { readTokenizerFiles, tokenizerRefusal } from './tokenizer-files.js'

const load = createRequire(import.meta.url)

/** What the trial gave for each file that this thread has tried. */
const tried = new Map<string, number>()

/** Prints how many special tokens frame a text. */
const TRIAL = `
  const { Tokenizer } = process.getBuiltinModule('node:module').createRequire(process.argv[1])('tokenizers')
  const tokenizer = Tokenizer.fromString(process.getBuiltinModule('node:fs').readFileSync(0, 'utf8'))
  tokenizer.disablePadding()
  tokenizer.disableTruncation()
  tokenizer.encode('').then((framed) => console.log(framed.getLength()))`

/** The library aborts the whole process on some damaged files, so a process of its own tries each file first. */
function countSpecialTokens(path: string, text: string): number {
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '', RUST_BACKTRACE: '0' }
  const trial = spawnSync(process.execPath, ['-e', TRIAL, import.meta.url], { input: text, env, encoding: 'utf8' })
  if (trial.error) throw toBatchscopeError(trial.error)
  if (trial.status === 0) return Number(trial.stdout)
  throw tokenizerRefusal(path, /(?:panicked at .*\n|Error: )(.*)/.exec(trial.stderr)?.[1] ?? trial.stderr)
}

function frameOf(encoding: Tokenizers.Encoding): [before: number, after: number] {
  const special = encoding.getSpecialTokensMask()
  return special.includes(0) ? [special.indexOf(0), special.length - 1 - special.lastIndexOf(0)] : [special.length, 0]
}

/** It runs on the Rust library under Python's `tokenizers`, so that the two cannot differ. */
export async function loadTokenizer(path: string): Promise<Tokenizer> {
  const { text, lacked, ...files } = await readTokenizerFiles(path)
  const digest = createHash('sha1').update(text).digest('hex')
  const framing = tried.get(digest) ?? countSpecialTokens(path, text)
  tried.set(digest, framing)
  const native = guardNative(() => {
    const { Tokenizer, AddedToken } = load('tokenizers') as typeof Tokenizers
    const made = Tokenizer.fromString(text)
    made.disablePadding()
    made.disableTruncation()
    for (const { content, special = false, lstrip, rstrip, single_word, normalized } of lacked) {
      const options = { leftStrip: lstrip, rightStrip: rstrip, singleWord: single_word, normalized }
      made.addAddedTokens([new AddedToken(content, special, options)])
    }
    return made
  })
  const added = guardNative(() => new Map(files.added.map((token) => [token, native.tokenToId(token)!])))
  return {
    ...files,
    added,
    framing,
    // Labels are padded apart, so the end token does no harm as padding.
    pad: added.get(files.named.pad_token ?? '') ?? files.pad ?? added.get(files.named.eos_token ?? ''),
    async encode(value, addSpecialTokens) {
      const encoding = await guardNative(() => native.encode(value, null, { addSpecialTokens }))
      return {
        ids: guardNative(() => encoding.getIds()),
        spanOf: (token) => guardNative(() => encoding.tokenToChars(token)!),
        frame: () => guardNative(() => frameOf(encoding)),
      }
    },
    spell: (id) => guardNative(() => native.idToToken(id)),
    decode: (ids) => guardNative(() => native.decode(ids, false)),
  }
}
