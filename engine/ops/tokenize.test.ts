import path from 'node:path'
import { expect, it } from 'vitest'
import type { Tensor } from '../index.js'
import { golden, numbers } from '../loader/testing/loaders.js'
import { scratchFolder } from '../testing/environment.js'
import { batchOf } from './testing/batches.js'

const { texts, tokenizers } = golden('ops/golden/tokenizers.json')
const [{ definition: wordPiece }] = tokenizers

async function tokens(definition: object, options: object = {}, workers = 0) {
  const file = path.join(scratchFolder({ 'tokenizer.json': `\ufeff${JSON.stringify(definition)}` }), 'tokenizer.json')
  const transforms = { text: [{ op: 'tokenize', path: file, ...options }] }
  const { text, text__lengths } = await batchOf(
    texts.map((text: string) => ({ text })),
    { transforms, workers, collate: { kind: 'pad' } },
  )
  return numbers(text__lengths).map((length, row) => numbers((text as Tensor).row(row)).slice(0, length))
}

it('tokenises as the Python library does', async () => {
  for (const { definition, ids, bare, firstFive } of tokenizers) {
    expect(await tokens(definition, {}, 1)).toEqual(ids)
    expect(await tokens(definition, { addSpecialTokens: false })).toEqual(bare)
    expect(await tokens(definition, { maxLength: 5 })).toEqual(firstFive)
  }
})

it("takes the file's truncation whatever its stride, and never its padding", async () => {
  const truncation = { max_length: 5, stride: 9, strategy: 'LongestFirst', direction: 'Right' }
  const padding = { strategy: { Fixed: 99 }, direction: 'Right', pad_id: 0, pad_type_id: 0, pad_token: '[UNK]' }
  expect(await tokens({ ...wordPiece, truncation, padding })).toEqual(tokenizers[0].firstFive)
})

it.for([
  [{ model: undefined }, {}, /Model missing/],
  [{ normalizer: { type: 'Precompiled', precompiled_charsmap: null } }, {}, /Precompiled/],
  [{ post_processor: { ...wordPiece.post_processor, special_tokens: {} } }, {}, /no entry found/],
  [{}, { maxLength: 1 }, /2 special tokens[^]*"maxLength"/],
] as const)('refuses a tokenizer that cannot work, and does not crash: %#', async ([damage, options, message]) => {
  await expect(tokens({ ...wordPiece, ...damage }, options)).rejects.toMatchObject({
    code: 'CONFIG_INVALID',
    message: expect.stringMatching(message),
  })
})
