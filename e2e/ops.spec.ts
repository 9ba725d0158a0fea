import { readFileSync } from 'node:fs'
import path from 'node:path'
import { projectRoot, scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'

const GOLDEN = path.join(projectRoot, 'engine/ops/golden/tokenizers.json')

const app = sharedApp(() => {
  const config = {
    version: 1,
    dataset: { path: 'rows.jsonl' },
    transforms: { text: [{ op: 'tokenize', path: 'tokenizer.json' }] },
    collate: { kind: 'pad' },
  }
  const folder = scratchFolder({
    // With its two special tokens, each row has 3 ids.
    'rows.jsonl': '{"text": "a"}\n{"text": "?"}\n',
    'tokenizer.json': JSON.stringify(JSON.parse(readFileSync(GOLDEN, 'utf8')).tokenizers[0].definition),
    'loader.json': JSON.stringify(config),
  })
  return { path: path.join(folder, 'loader.json') }
})

test('tokenizes, and counts what padOrTrim adds as padding', async () => {
  await app.ready()
  await app.show('Batches')
  const entry = app.view.getByRole('row', { name: /^text / })
  await expect(entry).toContainText(/0% padding.*2×3/)
  for (const op of ['padOrTrim', 'normalize']) {
    await app.panel.getByRole('button', { name: 'Add a transform to text' }).click()
    await app.page.getByRole('menuitem', { name: op, exact: true }).click()
  }
  await app.enter('Length', 4, app.panel.getByRole('listitem', { name: 'padOrTrim' }))
  await expect(entry).toContainText(/25% padding.*float32.*2×4/)
  await app.screenshots('ops')
})
