import path from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { openLoader } from '../../index.js'
import { collect, numbers } from '../../loader/testing/loaders.js'
import { scratchFolder } from '../../testing/environment.js'
import { compileJinja } from './jinja.js'
import { tokenizerFiles } from './testing/tokenizers.js'

/** As Python's `json.dumps` writes it. */
const ODD = '{"b": 1.0, "2": [0.0, 1, -0.0], "1": {"big": 12345678901234567890, "far": 1e+16, "near": 1e-07}}'
const MESSAGES = `[{"role": "user", "content": ${ODD}, "weight": 1.0}]`
const TEMPLATE = '{{ messages | tojson }}{{ tools | tojson }}'

/** The text of each of two epochs. The second comes from the cache. */
async function rendered(row: string, ops: string): Promise<string[]> {
  const config = `{"version": 1, "dataset": {"path": "rows.jsonl"}, "workers": 0, "cache": "encoded", "transforms": {"messages": [${ops}]}}`
  const folder = scratchFolder({ ...tokenizerFiles('', TEMPLATE), 'rows.jsonl': row, 'loader.json': config })
  const loader = await openLoader(path.join(folder, 'loader.json'))
  onTestFinished(() => loader.close())
  const batches = [...(await collect(loader)), ...(await collect(loader))]
  return batches.map(({ input_ids }) => String.fromCharCode(...numbers(input_ids).map((id) => id - 5)))
}

const chat = (more = '') => `{"op": "chatTemplate", "path": "tokenizer", "trainOn": "all"${more}}`

it.for([
  ['columns', `{"messages": ${MESSAGES}, "tools": [${ODD}]}`, chat()],
  ['columns of text', JSON.stringify({ messages: MESSAGES, tools: `[${ODD}]` }), chat()],
  ['the config', `{"messages": ${MESSAGES}}`, chat(`, "tools": [${ODD}]`)],
  ['a template op', `{"said": ${MESSAGES}, "tools": [${ODD}]}`, `{"op": "template", "text": "{said}"}, ${chat()}`],
])('keeps numbers and the order of keys from %s', async ([, row, ops]) => {
  const expected = `${MESSAGES}[${ODD}]`.replace('user', 'bot')
  expect(await rendered(row.replace('user', 'bot'), ops)).toEqual([expected, expected])
})

it('keeps the floats of cells that are read as JSON', async () => {
  const folder = scratchFolder({ 'rows.csv': 'one,list\n1.0,"[2.0, 3]"\n1,"[2, 3e0]"\n' })
  const loader = await openLoader({
    version: 1,
    dataset: { path: path.join(folder, 'rows.csv'), types: { one: 'json', list: 'json' } },
    transforms: { made: [{ op: 'template', text: '{one} {list.0} {list.1}' }] },
    workers: 0,
  })
  onTestFinished(() => loader.close())
  expect((await collect(loader))[0].made).toEqual(['1.0 2.0 3', '1 2 3.0'])
})

it('refuses a variable that would change', async () => {
  const ops = chat(', "variables": {"heat": 1.0}')
  await expect(rendered(`{"messages": ${MESSAGES}}`, ops)).rejects.toThrow(/"heat"[^]*1\.0[^]*as text/)
})

it.for([
  ['a | tojson(sort_keys=true, separators=(",", ":"), ensure_ascii=true)', '{"B":[],"a":[1,{"k":"\\u00e9"}]}'],
  ['a.a | tojson(indent=1)', '[\n 1,\n {\n  "k": "é"\n }\n]'],
  ["a.a | join(';')", "1;{'k': 'é'}"],
  ["'a😀'[-1] ~ a['a'][0]", '😀1'],
  ['(4 / 2) | tojson', '2.0'],
  ['"it\'s a-b" | title', "It's A-B"],
])("gives Python's text for %s", ([expression, text]) => {
  expect(compileJinja(`{{ ${expression} }}`, {})({ a: { a: [1, { k: 'é' }], B: [] } })).toBe(text)
})
