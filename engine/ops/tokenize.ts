import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import { Tensor } from '../tensor/tensor.js'
import { defineOp } from './pipeline/op.js'

export const tokenize = defineOp({
  schema: ({ z }) =>
    z.strictObject({
      op: z.literal('tokenize'),
      path: z.string().min(1).describe('A Hugging Face tokenizer.json.'),
      maxLength: z.int().min(1).optional(),
      addSpecialTokens: z.boolean().default(true),
    }),
  paths: { path: 'tokenizer' },
  takes: 'text',
  output: (_, { name }) => ({ name, kind: 'tensor', dtype: 'int64', shape: [null] }),
  async create(config, _, host) {
    const encode = await host.loadTokenizer(config)
    return async (text) => Tensor.from('int64', await encode(text))
  },
  torch: ({ path, maxLength, addSpecialTokens }, _, file) => ({
    on: 'value',
    code: call('tokens.Tokenize', [file(path)], {
      max_length: maxLength,
      add_special_tokens: unless(addSpecialTokens, true),
    }),
  }),
})
