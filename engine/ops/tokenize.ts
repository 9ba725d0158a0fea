import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import type { Value } from '../dataset/sample.js'
import { describeValue } from './pipeline/describe-value.js'
import { defineOp, misfit, opError, type OutputField } from './pipeline/op.js'
import { tokenParameters, tokensIn, tokensOutput, truncated } from './text/sequence.js'
import { IGNORED } from './text/types.js'

/** Unless told otherwise, a completion is there to be trained on. */
function trainedOf({ trainOn }: { trainOn?: string }, { isPrompted }: OutputField): string | undefined {
  return trainOn ?? (isPrompted ? 'completion' : undefined)
}

function textsOf(value: Value, { isPrompted }: OutputField): string[] {
  const parts = value as Record<string, Value>
  return (isPrompted ? [parts.prompt, parts.completion] : [value]).map((part) => {
    if (typeof part === 'string') return part
    const fix = part === null ? 'Set "dataset.fill", or exclude the sample.' : 'For messages, use the chatTemplate op.'
    throw opError(`it needs text, and the value is ${describeValue(part)}.\n${fix}`)
  })
}

export const tokenize = defineOp({
  schema(kit) {
    const { z } = kit
    const { maxLength, prefix } = tokenParameters(kit)
    return z.strictObject({
      op: z.literal('tokenize'),
      path: z.string().min(1).describe('A folder from save_pretrained, or a tokenizer.json.'),
      maxLength,
      addSpecialTokens: z.boolean().default(true),
      trainOn: z.enum(['all', 'completion']).optional().describe('Replaces the field by input_ids and labels.'),
      addEndToken: z.boolean().optional().describe('Whether to end a text that is trained on. By default it is.'),
      prefix,
    })
  },
  paths: { path: 'tokenizer' },
  takes: 'words',
  output(config, field) {
    if (field.kind === 'json' && !field.isPrompted)
      throw opError('it needs text.\nFor messages, or with a "system" message, use the chatTemplate op.')
    const trainOn = trainedOf(config, field)
    if (trainOn === 'completion' && !field.isPrompted)
      throw opError('nothing says where the completion starts.\nPut a template op with a "completion" before it.')
    return tokensOutput(field, config.path, trainOn && (config.prefix ?? ''))
  },
  async create(config, field, host) {
    const { path, addSpecialTokens } = config
    const trainOn = trainedOf(config, field)
    const { encode, named, added, pad, framing, truncation, cutsStart } = await host.loadTokenizer(path)
    const limit = {
      pad,
      ...(config.maxLength ? { maxLength: config.maxLength, cutsStart } : { cutsStart, ...truncation }),
    }
    if (addSpecialTokens && limit.maxLength !== undefined && limit.maxLength < framing)
      throw misfit(
        `${path} adds ${framing} special tokens, which do not fit in ${limit.maxLength}.\nRaise "maxLength".`,
      )
    const ends = config.addEndToken ?? trainOn !== undefined
    const end = ends ? added.get(named.eos_token ?? '') : undefined
    if (ends && end === undefined) {
      throw misfit(
        `${path} names no end token, and without one a model never learns to stop.\nGive the folder that ` +
          'save_pretrained wrote, or put the token in the text and set "addEndToken" to false.',
      )
    }
    return async (value, context) => {
      const texts = textsOf(value, field)
      const text = texts.join('')
      const encoded = await encode(text, addSpecialTokens)
      const ids = end === undefined || encoded.ids.at(-1) === end ? encoded.ids : [...encoded.ids, end]
      const [before, after] = framing > 0 && addSpecialTokens ? encoded.frame() : [0, 0]
      const frame: [number, number] = [before, ids === encoded.ids ? after : 0]
      if (!trainOn) return truncated([ids], limit, frame, context)[0]
      const [first] =
        trainOn === 'all'
          ? [0]
          : tokensIn([texts[0].length, text.length], text, encoded, [before, encoded.ids.length - after])
      const [input_ids, labels] = truncated([ids, [...ids].fill(IGNORED, 0, first)], limit, frame, context)
      return { input_ids, labels }
    }
  },
  torch: (config, field, file) => ({
    on: 'value',
    code: call('tokens.Tokenize', [file(config.path)], {
      max_length: config.maxLength,
      add_special_tokens: unless(config.addSpecialTokens, true),
      train_on: trainedOf(config, field),
      add_end_token: config.addEndToken,
      prefix: config.prefix,
    }),
  }),
})
