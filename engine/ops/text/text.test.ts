import path from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { openLoader, type Tensor } from '../../index.js'
import { collect, numbers } from '../../loader/testing/loaders.js'
import { scratchFolder } from '../../testing/environment.js'
import { CHAT_ML, END, jsonLines, PAD, START, tokenizerFiles, TURN_END, turns } from './testing/tokenizers.js'

const CHAT = [{ messages: turns('a', 'b') }, { messages: turns('a', 'b b b') }]
const id = (character: string) => 5 + character.charCodeAt(0)

/** `settings` gets the tokenizer's path. */
async function firstBatch(rows: object[], settings: (path: string) => object, files = {}) {
  const folder = scratchFolder({ ...tokenizerFiles(), 'rows.jsonl': jsonLines(rows), ...files })
  const dataset = { path: path.join(folder, 'rows.jsonl') }
  const loader = await openLoader({ version: 1, dataset, workers: 0, ...settings(path.join(folder, 'tokenizer')) })
  onTestFinished(() => loader.close())
  return (await collect(loader))[0]
}

function chat(options = {}, collate = {}) {
  return (path: string) => ({ transforms: { messages: [{ op: 'chatTemplate', path, ...options }] }, collate })
}

const withTemplate = (template: string | Uint8Array) => ({ 'tokenizer/chat_template.jinja': template })
const row = (value: unknown, at: number) => numbers((value as Tensor).row(at))
const trained = (labels: unknown) => row(labels, 0).filter((label) => label !== -100)

it('pads each entry with its own value, whatever one number says', async () => {
  const batch = await firstBatch(CHAT, chat())
  expect(Object.keys(batch)).toEqual(['input_ids', 'attention_mask', 'labels', '__index__'])
  const ends = ({ input_ids, attention_mask, labels }: typeof batch, at: number) =>
    [input_ids, attention_mask, labels].map((entry) => row(entry, 0).at(at))
  expect(ends(batch, -1)).toEqual([PAD, 0, -100])
  expect(ends(await firstBatch(CHAT, chat({}, { padValue: END, padSide: 'left' })), 0)).toEqual([END, 0, -100])
  expect(ends(await firstBatch(CHAT, chat({}, { padValue: { labels: -1 } })), -1)).toEqual([PAD, 0, -1])
})

it.for(['Infinity', '1000000000000000019884624838656'])('reads a config in which Python wrote %s', async (length) => {
  const config = `{"eos_token": "</s>", "model_max_length": ${length}}`
  const batch = await firstBatch(CHAT, chat(), { 'tokenizer/tokenizer_config.json': config })
  expect(trained(batch.labels)).toEqual([id('b'), TURN_END])
})

it('knows columns that were tokenised beforehand', async () => {
  const rows = [[7], [8, 9]].map((ids) => ({ input_ids: ids, labels: ids, attention_mask: ids.map(() => 1) }))
  const padded = await firstBatch(rows, () => ({ collate: { kind: 'pad', padValue: 5 } }))
  expect([padded.input_ids, padded.labels, padded.attention_mask].map(numbers)).toEqual([
    [7, 5, 8, 9],
    [7, -100, 8, 9],
    [1, 0, 1, 1],
  ])
  const packed = await firstBatch(rows, () => ({ collate: { kind: 'pack', length: 4 } }))
  expect([packed.input_ids, packed.labels, packed.position_ids].map(numbers)).toEqual([
    [7, 8, 9, 0],
    [-100, -100, 9, -100],
    [0, 0, 1, 0],
  ])
  expect(packed).not.toHaveProperty('attention_mask')
})

it("trains on a turn's end token where the markers leave it out, and never on a header", async () => {
  const marked = CHAT_ML.replace(' + message.content + ', ' }}§{{ ').replace(
    '§',
    "{% if message.role == 'user' %}a{% else %}{% generation %}b{% endgeneration %}{% endif %}",
  )
  const unprompting = CHAT_ML.slice(0, CHAT_ML.indexOf('{% if'))
  const savedByNotepad = Buffer.from(`\ufeff${CHAT_ML.replace('%}', '%}\r\n')}\r\n`, 'utf16le')
  for (const template of [marked, unprompting, savedByNotepad])
    expect(trained((await firstBatch(CHAT, chat(), withTemplate(template))).labels)).toEqual([id('b'), TURN_END])
})

it("reads ShareGPT's names, messages kept as text, and a prompt and completion of messages", async () => {
  const expected = row((await firstBatch(CHAT.slice(0, 1), chat())).labels, 0)
  const shared = [
    { from: 'human', value: 'a' },
    { from: 'gpt', value: 'b' },
  ]
  for (const messages of [shared, JSON.stringify(CHAT[0].messages)])
    expect(row((await firstBatch([{ messages }], chat())).labels, 0)).toEqual(expected)
  const [prompt, completion] = CHAT[0].messages.map((message) => [message])
  const parts = { op: 'template', text: '{prompt}', completion: '{completion}' }
  const joined = await firstBatch([{ prompt, completion }], (path) => ({
    transforms: { chat: [parts, { op: 'chatTemplate', path }] },
  }))
  expect(row(joined.labels, 0)).toEqual(expected)
})

it('ends a whole text, but not one that was cut', async () => {
  const ops = (path: string) => [
    { op: 'template', text: '{nested.0.word}', completion: '{rest}' },
    { op: 'tokenize', path, maxLength: 4 },
  ]
  const rows = ['b', 'bbb'].map((rest) => ({ nested: [{ word: 'a' }], rest }))
  const { input_ids, labels } = await firstBatch(rows, (path) => ({ transforms: { text: ops(path) } }))
  expect(numbers(input_ids)).toEqual([START, id('a'), id('b'), END, START, id('a'), id('b'), id('b')])
  expect(trained(labels)).toEqual([id('b'), END])
})

const text =
  (...ops: object[]) =>
  (path: string) => ({
    transforms: { text: ops.map((op) => ('text' in op ? { op: 'template', ...op } : { path, ...op })) },
  })

it.for([
  [/not certain[^]*generation/, chat(), withTemplate(`${CHAT_ML}{{ messages[-1].content }}`)],
  [/not certain/, chat(), withTemplate(`{{ messages[-1].content | length }}${CHAT_ML}`)],
  [/refuses the conversation: No way/, chat(), withTemplate("{{ raise_exception('No way') }}")],
  [/cannot be read/, chat(), withTemplate('{% for %}')],
  [/template of .* is empty/, chat({ trainOn: 'all' }), withTemplate('\n')],
  [/tokenizer_config.json is not valid JSON/, chat(), { 'tokenizer/tokenizer_config.json': '{"a": 1,}' }],
  [/no chat template named "rag"[^]*default/, chat({ template: 'rag' }), {}],
  [/"collate.padValue" names the field "label"/, chat({}, { padValue: { label: 1 } }), {}],
  [/reads "mesages", which is no column[^]*"messages"/, text({ text: '{mesages}' }), {}],
  [/\{messages\} is a list/, text({ text: 'Say {messages}' }), {}],
  [/where the completion starts/, text({ text: 'a' }, { op: 'tokenize', trainOn: 'completion' }), {}],
  [
    /names no end token/,
    text({ text: 'a' }, { op: 'tokenize', trainOn: 'all' }),
    { 'tokenizer/tokenizer_config.json': '{}' },
  ],
  [/no field holds tokens/, () => ({ collate: { kind: 'pack', length: 8 } }), {}],
] as const)('refuses with %s', async ([message, settings, files]) => {
  await expect(firstBatch(CHAT, settings, files)).rejects.toThrow(message)
})

it('refuses to replace a column by its ids and labels', async () => {
  const rows = [{ ...CHAT[0], labels: 1 }]
  await expect(firstBatch(rows, chat())).rejects.toThrow(/gives "labels"[^]*"prefix"/)
  expect(await firstBatch(rows, chat({ prefix: 'chat_' }))).toHaveProperty('chat_attention_mask')
})
