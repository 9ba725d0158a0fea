import path from 'node:path'
import { jsonLines, tokenizerFiles, turns } from '../engine/ops/text/testing/tokenizers.js'
import { scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'

const STEPS = ['Take the eggs that were laid.', 'Subtract those eaten at breakfast.', 'Sell the rest for 2 € each.']
const rows = Array.from({ length: 120 }, (_, at) => {
  const working = Array.from({ length: 1 + (((at * 7) % 23) * ((at * 5) % 11)) / 24 }, (_step, step) => STEPS[step % 3])
  const said = turns(
    `How much do ${at + 3} ducks earn in a day?`,
    working.join('\n'),
    'And in a week?',
    'Seven times that.',
  )
  return { messages: [{ role: 'system', content: 'Show your working.' }, ...said.slice(0, at % 3 ? 2 : 4)] }
})

const app = sharedApp(() => {
  const config = {
    version: 1,
    dataset: { path: 'chats.jsonl' },
    transforms: { messages: [{ op: 'chatTemplate', path: 'tokenizer', maxLength: 72 }] },
    batchSize: 6,
  }
  const words = rows.flatMap(({ messages }) => messages.map(({ content }) => content)).join('\n')
  const files = { 'chats.jsonl': jsonLines(rows), 'loader.json': JSON.stringify(config) }
  return { path: path.join(scratchFolder({ ...tokenizerFiles(words), ...files }), 'loader.json') }
})

test('shows conversations, their tokens and their lengths', async () => {
  await app.ready()
  const browse = await app.show('Browse')
  await browse.getByText('How much do 3 ducks').click()
  await expect(browse.getByRole('list', { name: 'Conversation in messages' }).getByRole('listitem')).toHaveText([
    /^systemShow/,
    /^userHow much/,
    /^assistantTake/,
    /^user/,
    /^assistant/,
  ])
  await app.screenshots('text-browse')

  const view = await app.show('Batches')
  const row = view.getByRole('listitem', { name: 'Row 0' })
  await expect(row.locator('.token[data-kind=trained]')).toHaveText([
    'Take',
    ' the',
    ' eggs',
    ' that',
    ' were',
    ' laid',
    '.',
    '<|im_end|>',
    'Seven',
    ' times',
    ' that',
    '.',
    '<|im_end|>',
  ])
  await expect(row.locator('[data-special]').first()).toHaveText('<|im_start|>')
  await expect(row.locator('.token-padding')).toHaveText(/^\d+ × <pad>$/)
  await expect(view.locator('.token-cut').first()).toHaveText(/^\d+ cut$/)
  await expect(view.locator('.token', { hasText: '€' }).first()).toBeAttached()
  const lengths = view.getByRole('region', { name: 'Lengths' })
  await expect(lengths.getByRole('status')).toHaveText(/^At 72, [1-9][\d.]*% are truncated/)
  await app.expectAccessible()
  await app.screenshots('text-padded')

  await lengths.getByRole('group', { name: 'Samples by length' }).getByRole('button').last().click()
  await expect(lengths.getByRole('status')).toHaveText(/^At \d+, 0% are truncated/)
  await lengths.getByRole('button', { name: 'Use packing' }).click()
  await expect(view.getByRole('rowheader', { name: 'position_ids' })).toBeVisible()
  await expect(lengths.getByRole('listitem', { name: 'Packing' })).toContainText('In use')
  await expect(view.locator('.token-sample + .token-sample').first()).toBeAttached()
  await expect(view.locator('.token-cut')).toHaveCount(0)
  await app.screenshots('text-packed')
})
