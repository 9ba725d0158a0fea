import { readFile } from 'node:fs/promises'
import { BatchscopeError, messageOf } from '../errors/errors.js'
import { Tensor } from '../tensor/tensor.js'
import { describeValue, opError, type Op } from './pipeline/op.js'

interface Tokenizer {
  encode(text: string, options: { add_special_tokens: boolean }): { ids: number[] }
}

interface PreTokenizer {
  type: string
  pretokenizers?: PreTokenizer[]
}

/** The parts of tokenizer.json that the JavaScript library does not apply as the Python one does. */
interface Definition {
  model?: { unk_token?: string | null }
  pre_tokenizer?: PreTokenizer | null
  truncation?: { max_length: number; direction?: 'Left' | 'Right' } | null
}

const WORD = '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\u200c\\u200d'
const UNICODE_WORDS = {
  type: 'Split',
  pattern: { Regex: `[${WORD}]+|[^${WORD}\\s]+` },
  behavior: 'Removed',
  invert: true,
}

/** The library's `Whitespace` knows only ASCII letters, and would cut a word at each accent. */
function withUnicodeWords(step: PreTokenizer): PreTokenizer {
  return step.type === 'Whitespace'
    ? UNICODE_WORDS
    : { ...step, pretokenizers: step.pretokenizers?.map(withUnicodeWords) }
}

async function loadTokenizer(file: string): Promise<{ tokenizer: Tokenizer; definition: Definition }> {
  try {
    const library = (await import('@huggingface/tokenizers')) as {
      Tokenizer: new (definition: object, config: object) => Tokenizer
    }
    const definition = JSON.parse((await readFile(file, 'utf8')).replace(/^\ufeff/, '')) as Definition
    definition.pre_tokenizer &&= withUnicodeWords(definition.pre_tokenizer)
    // A WordLevel model takes its unknown token only from here.
    const config = { unk_token: definition.model?.unk_token ?? undefined }
    return { tokenizer: new library.Tokenizer(definition, config), definition }
  } catch (error) {
    const message = `Cannot load the tokenizer ${file}: ${messageOf(error)}\nGive the path of a Hugging Face tokenizer.json.`
    throw new BatchscopeError('CONFIG_INVALID', message, { path: file })
  }
}

/** How many special tokens go before and after the text's own. */
function specialMargins(tokenizer: Tokenizer): [before: number, after: number] {
  const framed = tokenizer.encode('a', { add_special_tokens: true }).ids
  const frame = tokenizer.encode('', { add_special_tokens: true }).ids
  const differsAt = frame.findIndex((id, at) => id !== framed[at])
  return differsAt < 0 ? [frame.length, 0] : [differsAt, frame.length - differsAt]
}

export const tokenize: Op<'tokenize'> = {
  takes: 'text',
  output: (_, { name }) => ({ name, kind: 'tensor', dtype: 'int64', shape: [null] }),
  async create({ path, maxLength, addSpecialTokens }) {
    const { tokenizer, definition } = await loadTokenizer(path)
    const limit = maxLength ?? definition.truncation?.max_length ?? Infinity
    const fromLeft = maxLength === undefined && definition.truncation?.direction === 'Left'
    const [before, after] = addSpecialTokens ? specialMargins(tokenizer) : [0, 0]
    return (value) => {
      if (typeof value !== 'string') {
        throw opError(
          `it needs text, and the value is ${describeValue(value)}.\nSet "dataset.fill", or exclude the sample.`,
        )
      }
      const { ids } = tokenizer.encode(value, { add_special_tokens: addSpecialTokens })
      // Truncation cuts the text's own tokens, and keeps the special ones around them.
      const excess = Math.min(ids.length - limit, ids.length - before - after)
      if (excess > 0) ids.splice(fromLeft ? before : ids.length - after - excess, excess)
      return Tensor.from('int64', ids)
    }
  },
}
