import path from 'node:path'
import { expect, it } from 'vitest'
import { parseConfig } from '../../config/parse.js'
import { openSource } from '../../formats/open.js'
import { CHAT_ML, jsonLines, tokenizerFiles, turns } from '../../ops/text/testing/tokenizers.js'
import { scratchFolder } from '../../testing/environment.js'
import { scanHealth } from './scan.js'

async function findings(splits: Record<string, object[]>, field: string, ops: object[], template?: string) {
  const tables = Object.entries(splits).map(([name, rows]) => [`data/${name}.jsonl`, jsonLines(rows)])
  const folder = scratchFolder({ ...tokenizerFiles('', template), ...Object.fromEntries(tables) })
  const placed = ops.map((op) => ('text' in op ? op : { ...op, path: path.join(folder, 'tokenizer') }))
  const dataset = { path: path.join(folder, 'data') }
  const config = parseConfig({ version: 1, dataset, transforms: { [field]: placed } })
  const report = await scanHealth(await openSource(config.dataset), { config })
  return report.findings.map(({ kind, key }) => `${kind} ${key.replace('.jsonl', '')}`).sort()
}

const chats = (...all: object[][]) => all.map((messages) => ({ messages }))
const long = 'x'.repeat(40)

it('finds what is wrong with conversations', async () => {
  const called = [...turns('f', 'g'), { role: 'tool', content: '1' }, { role: 'assistant', content: 'h' }]
  const train = chats(
    [{ role: 'system', content: 's' }, ...turns('a', 'b', 'c', 'd')],
    turns('Shared  one', 'e'),
    turns('alone'),
    turns(long, 'i'),
    turns('j', long),
    [...turns('k'), ...turns('l', 'm')],
    called,
    [],
    turns('n', ''),
    turns('<s>o', 'p'),
  )
  const test = chats(turns('shared one', 'other'), turns('c', 'd'))
  expect(await findings({ train, test }, 'messages', [{ op: 'chatTemplate', maxLength: 36 }])).toEqual([
    'doubled-start-token train#9',
    'missing-end-token train#4',
    'nothing-to-train train#2',
    'nothing-to-train train#3',
    'nothing-to-train train#8',
    'prompt-leak test#0',
    'prompt-leak train#1',
    'role-order train#5',
    'untokenisable train#7',
  ])
  expect(await findings({ train: train.slice(1, 3) }, 'messages', [])).toEqual(['nothing-to-train train#1'])
  const unended = CHAT_ML.replace('<|im_end|>', '').replace('<|im_start|>', '')
  expect(await findings({ test }, 'messages', [{ op: 'chatTemplate' }], unended)).toHaveLength(2)
})

it('finds what is wrong with prompts and completions', async () => {
  const splits = {
    train: [
      { asked: '<s>a', answer: 'b' },
      { asked: 'c', answer: 'd' },
    ],
    test: [{ asked: 'c', answer: 'e' }],
  }
  const parts = { op: 'template', text: '{asked}', completion: '{answer}' }
  expect(await findings(splits, 'text', [parts, { op: 'tokenize' }])).toEqual([
    'doubled-start-token train#0',
    'prompt-leak test#0',
    'prompt-leak train#1',
  ])
})
