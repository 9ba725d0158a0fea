import { buffer } from 'node:stream/consumers'
import { pack } from 'tar-stream'
import { describe, expect, it } from 'vitest'
import type { Field } from '../../dataset/sample.js'
import { openSource } from '../../formats/open.js'
import type { Source } from '../../formats/source.js'
import { encodeJpeg } from '../../media/encode.js'
import { encodePng } from '../../media/testing/png.js'
import { scratchFolder } from '../../testing/environment.js'
import { describeCoverage } from './report/coverage.js'
import { findNeighbours } from './duplicates/near-search.js'
import type { HealthReport } from './report/report.js'
import { reportToCsv } from './report/save.js'
import { scanHealth } from './scan.js'
import { hashesOf, sketchOf } from './duplicates/sketch.js'
import { blobs } from './testing/pictures.js'

const open = (files: Parameters<typeof scratchFolder>[0]): Promise<Source> =>
  openSource({ path: scratchFolder(files), exclude: [] })
const summary = ({ findings }: HealthReport): string[] =>
  findings.map(({ kind, key, split }) => `${kind} ${key || split}`)

/** A split of one float field, whose value is given by `expression` of `index`. */
function computed(length: number, expression: string): Source {
  const code = `export const createReader = () => ({ key: (index) => '#' + index, read: (index) => ({ x: ${expression} }) })`
  const fields: Field[] = [{ name: 'x', kind: 'number', dtype: 'float64', shape: [] }]
  const train = {
    reader: `data:text/javascript,${encodeURIComponent(code)}`,
    state: null,
    length,
    fields,
    fingerprint: '',
  }
  return { format: 'computed', root: '/', splits: { train }, files: {}, classes: [], warnings: [] }
}

describe('scanHealth', () => {
  it('checks the rows of tables', async () => {
    const source = await open({
      'train.csv': 'id,text,score,label\n1,one,0.5,a\n2,two,inf,a\n3,three,,b\n4,one,0.5,b\n5,five,1.5,b\n',
      'test.csv': 'id,text,score,label\n6,five,1.5,b\n7,seven,2.5,b\n',
    })
    expect(summary(await scanHealth(source))).toEqual([
      'duplicate-leak test.csv#0',
      'duplicate-leak train.csv#4',
      'duplicate-label-conflict train.csv#0',
      'duplicate-label-conflict train.csv#3',
      'non-finite train.csv#1',
      'missing-value train.csv#2',
      'duplicate train.csv#0',
      'duplicate train.csv#3',
      'missing-class test',
    ])
  })

  it('finds NaN and infinity inside tensors', async () => {
    const report = await scanHealth(await open({ 'rows.jsonl': '{"x":[1.5,2,3]}\n{"x":[NaN,Infinity,NaN]}\n' }))
    expect(report.findings).toMatchObject([{ index: 1, message: '"x" holds 2 NaN and 1 infinite value.' }])
  })

  it('checks the files in tar shards', async () => {
    const shard = pack()
    const members = {
      '0.jpg': encodePng(blobs(1)),
      '1.jpg': encodeJpeg(blobs(2), 90),
      '2.jpg': encodeJpeg(blobs(3), 90).subarray(0, 900),
    }
    for (const [name, bytes] of Object.entries(members)) shard.entry({ name }, Buffer.from(bytes))
    shard.finalize()
    const { findings } = await scanHealth(await open({ 'shard.tar': await buffer(shard) }))
    expect(findings).toMatchObject([
      { kind: 'truncated', index: 2 },
      { kind: 'wrong-extension', index: 0 },
    ])
  })

  it('leaves out excluded samples, and counts it', async () => {
    const source = await open({ 'good.png': encodePng(blobs(1)), 'bad.png': 'not a picture' })
    const exclude = new Set(['bad.png'])
    expect(await scanHealth(source, { exclude })).toMatchObject({ scanned: 1, excluded: 1, total: 2, findings: [] })
  })

  it('carries on past a sample that ends its thread', async () => {
    const report = await scanHealth(computed(5, 'index === 2 ? process.exit(1) : index'))
    expect(summary(report)).toEqual(['unreadable #2'])
    expect(report).toMatchObject({ complete: true, scanned: 5 })
  })

  it('reports what it covered when it is cancelled', async () => {
    const stop = new AbortController()
    // Every sample from 2048 on takes for ever, so the scan can only end by being cancelled.
    const source = computed(5000, 'index < 2048 ? index : Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)')
    const report = await scanHealth(source, { signal: stop.signal, onProgress: ({ done }) => done > 0 && stop.abort() })
    expect(report).toMatchObject({ complete: false, total: 5000, findings: [] })
    expect([1024, 2048]).toContain(report.scanned)
    expect(describeCoverage(report)).toMatch(/^Partial scan: covered [\d,]+ of 5,000 samples/)
    expect(reportToCsv(report)).toContain('partial-scan')
  })

  it('counts more findings than it lists', async () => {
    const report = await scanHealth(computed(50_010, 'null'))
    expect(report.kinds).toMatchObject([{ kind: 'missing-value', count: 50_010, listed: 50_000 }])
    expect(reportToCsv(report)).toContain('10 more are not listed')
  })
})

describe('findNeighbours', () => {
  /** Counts reads of the sketches' bytes, which is the work of comparing. */
  function search(sketches: Uint8Array[]): { found: number; readsEach: number } {
    let reads = 0
    const hashes = sketches.map(hashesOf)
    const watched = sketches.map((sketch) => new Proxy(sketch, { get: (bytes, at) => (reads++, bytes[Number(at)]) }))
    const neighbours = findNeighbours(Uint32Array.from(sketches.keys()), {
      sketchAt: (position) => watched[position],
      areaAt: () => 10_000,
      hashAt: (position, table) => hashes[position][table],
    })
    return { found: neighbours.size, readsEach: reads / sketches.length }
  }

  it('does no more work for each picture when there are more of them', () => {
    const sketches = Array.from({ length: 1000 }, (_, seed) => sketchOf(blobs(seed, 16, 16))!)
    const [few, many] = [250, 1000].map((count) => search([...sketches.slice(0, count), sketches[7]]))
    expect([few.found, many.found]).toEqual([2, 2])
    expect(many.readsEach).toBeLessThan(few.readsEach * 1.1)
  })

  it('does not compare all pairs even when all pictures are alike', () => {
    const [few, many] = [12, 36].map((count) => search(new Array<Uint8Array>(count).fill(sketchOf(blobs(1))!)))
    expect(many.found).toBe(36)
    expect(many.readsEach).toBeLessThan(few.readsEach * 1.3)
  })
})
