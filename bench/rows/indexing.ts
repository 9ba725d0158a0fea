import { execFileSync } from 'node:child_process'
import { linkSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { serialize } from 'node:v8'
import { readConfigFile } from '../../engine/config/file.js'
import { formatBytes, formatCount } from '../../engine/errors/wording.js'
import { openSource } from '../../engine/formats/open.js'
import { packageRoot } from '../../engine/runtime/locations.js'
import { median } from '../../engine/tune/measure/median.js'
import type { BenchContext, BenchRow } from '../row.js'
import { withSpread } from '../statistics.js'

const FIRST_SAMPLES = 32
const TARGET_SECONDS = 2
/** "About ten times", with room for the noise of a shared machine. */
const TARGET_GROWTH = 12
const CLASSES = 100
const PHOTOS_NAMED = 1000

const WRITE_PARQUET = `
import sys, numpy as np, pyarrow as pa, pyarrow.parquet as pq
rows, random = int(sys.argv[2]), np.random.default_rng(0)
columns = {"id": np.arange(rows), "label": random.integers(0, 10, rows), "text": [f"row {row}" for row in range(rows)]}
pq.write_table(pa.table(columns | {f"x{n}": random.random(rows, "float32") for n in range(4)}), sys.argv[1])`

interface Subject {
  title: string
  rows: number
  /** Writes a dataset of `rows` samples under a path that starts with `stem`, and returns that path. */
  write(context: BenchContext, stem: string, rows: number): string
}

function photosIn(context: BenchContext): string[] {
  const root = context.photos()
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => /\.jpe?g$/i.test(name))
  return names.map((name) => path.join(root, name))
}

function writeCsv(stem: string, rows: number): string {
  const lines = Array.from({ length: rows }, (_, row) => `${row},${row % 10},${(row % 977) / 8},row ${row}\n`)
  writeFileSync(`${stem}.csv`, `id,label,x,text\n${lines.join('')}`)
  return `${stem}.csv`
}

const SUBJECTS: Subject[] = [
  {
    title: 'Image folder',
    rows: 100_000,
    write(context, stem, rows) {
      const photos = photosIn(context)
      for (let label = 0; label < CLASSES; label++)
        mkdirSync(path.join(stem, `class-${1000 + label}`), { recursive: true })
      for (let row = 0; row < rows; row++) {
        const name = path.join(stem, `class-${1000 + (row % CLASSES)}`, `${String(row).padStart(6, '0')}.jpg`)
        linkSync(photos[row % photos.length], name)
      }
      return stem
    },
  },
  {
    title: 'CSV',
    rows: 1_000_000,
    write: (_, stem, rows) => writeCsv(stem, rows),
  },
  {
    title: 'CSV that names its images, through a config',
    rows: 1_000_000,
    write(context, stem, rows) {
      const lines = Array.from({ length: rows }, (_, row) => `${row % PHOTOS_NAMED},class ${row % CLASSES}\n`)
      mkdirSync(stem)
      const photos = photosIn(context)
      for (let id = 0; id < PHOTOS_NAMED; id++) linkSync(photos[id % photos.length], path.join(stem, `${id}.jpg`))
      writeFileSync(path.join(stem, 'train.csv'), `id,label\n${lines.join('')}`)
      const dataset = { path: path.join(stem, 'train.csv'), media: { image: '{id}.jpg' } }
      writeFileSync(`${stem}.loader.json`, JSON.stringify({ version: 1, dataset }))
      return `${stem}.loader.json`
    },
  },
  {
    title: 'CSV with a stratified holdout',
    rows: 1_000_000,
    write(_, stem, rows) {
      const dataset = { path: writeCsv(stem, rows), holdout: { splits: { val: 0.2 }, stratify: 'label' } }
      writeFileSync(`${stem}.loader.json`, JSON.stringify({ version: 1, dataset }))
      return `${stem}.loader.json`
    },
  },
  {
    title: 'JSON array',
    rows: 1_000_000,
    write(_, stem, rows) {
      const records = Array.from({ length: rows }, (_, id) => ({ id, label: id % 10, text: `row ${id}` }))
      writeFileSync(`${stem}.json`, JSON.stringify(records))
      return `${stem}.json`
    },
  },
  {
    title: 'Parquet, in one row group as pyarrow writes it',
    rows: 1_000_000,
    write(context, stem, rows) {
      execFileSync(context.python(), ['-c', WRITE_PARQUET, `${stem}.parquet`, String(rows)])
      return `${stem}.parquet`
    },
  },
]

/** Each round's seconds, starting from an empty cache folder. The files themselves are in the page cache. */
async function timeCold({ scratch, quick }: BenchContext, work: () => unknown): Promise<number[]> {
  const usualCache = process.env.BATCHSCOPE_CACHE
  const seconds: number[] = []
  try {
    for (let round = 0; round < (quick ? 1 : 3); round++) {
      process.env.BATCHSCOPE_CACHE = mkdtempSync(path.join(scratch, 'cold-cache-'))
      const start = performance.now()
      await work()
      seconds.push((performance.now() - start) / 1000)
    }
  } finally {
    process.env.BATCHSCOPE_CACHE = usualCache
  }
  return seconds
}

function printFirstSamples(location: string): void {
  const cli = path.join(packageRoot, 'dist/engine/cli/main.js')
  const output = execFileSync(process.execPath, [cli, 'head', location, '-n', String(FIRST_SAMPLES)], {
    encoding: 'utf8',
  })
  if (output.trim().split('\n').length !== FIRST_SAMPLES) throw new Error(`head gave too few samples of ${location}`)
}

async function measureIndex(
  context: BenchContext,
  location: string,
  rows: number,
): Promise<{ seconds: number; bytes: number }> {
  let bytes = 0
  const config = location.endsWith('.loader.json') ? await readConfigFile(location) : undefined
  const seconds = await timeCold(context, async () => {
    const splits = Object.values((await openSource(config?.dataset ?? { path: location, exclude: [] })).splits)
    const found = splits.reduce((sum, { length }) => sum + length, 0)
    if (found !== rows) throw new Error(`${location} has ${found} samples, not ${rows}`)
    bytes = serialize(splits).length
  })
  return { seconds: median(seconds), bytes }
}

function verdict(value: number, target: number, unit: string): string {
  return `target ${target}${unit}: ${value <= target ? 'met' : 'MISSED'}`
}

const indexing: BenchRow = async (context) => {
  for (const [at, subject] of SUBJECTS.entries()) {
    const rows = context.quick ? subject.rows / 100 : subject.rows
    const [tenth, whole] = [rows / 10, rows].map((count) =>
      subject.write(context, path.join(context.scratch, `indexing-${at}-${count}`), count),
    )
    const first = await timeCold(context, () => printFirstSamples(whole))
    const [small, large] = [await measureIndex(context, tenth, rows / 10), await measureIndex(context, whole, rows)]
    const growth = (measure: 'seconds' | 'bytes'): string => {
      const ratio = large[measure] / small[measure]
      return `${ratio.toFixed(1)}× that of a tenth of the rows, ${verdict(ratio, TARGET_GROWTH, '×')}`
    }
    const lines = [
      `process start to ${FIRST_SAMPLES} samples: ${withSpread(first, ' s')}, ${verdict(median(first), TARGET_SECONDS, ' s')}`,
      `indexing time: ${large.seconds.toFixed(2)} s, ${growth('seconds')}`,
      `index memory: ${formatBytes(large.bytes)}, ${growth('bytes')}`,
    ]
    context.report(`${subject.title}: ${formatCount(rows)} samples, cold cache`, lines.join('\n  '))
  }
}

export default indexing
