import { expect, it } from 'vitest'
import { photoFolder } from '../../loader/testing/loaders.js'
import { FIRST_BATCH, startClient } from '../testing/client.js'

it("shows each mixed label's shares, which add up to the class mix", async () => {
  const client = await startClient()
  await client.open(photoFolder(8))
  await client.edit((config) => ({ ...config, batchSize: 5, batchTransforms: [{ op: 'mixUp', alpha: 8 }] }))
  const labels = (await client.firstBatch()).samples.flatMap(({ cells }) =>
    cells.flatMap(({ preview }) => (preview.kind === 'label' ? [preview] : [])),
  )
  expect(labels.map(({ text }) => text)).toContainEqual(expect.stringMatching(/^\d+% (cat|dog), \d+% (cat|dog)$/))
  const shares = labels.flatMap(({ shares = [] }) => shares)
  const { counts } = await client.call('batches.classMix', { position: FIRST_BATCH, field: 'label' })
  expect(counts[0].size).toBe(2)
  for (const [label, count] of counts[0])
    expect(shares.reduce((sum, each) => sum + (each.label === label ? each.share : 0), 0)).toBeCloseTo(count, 4)
})
