import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest'
import { openReader, type DatasetDescription } from '../../dataset/description.js'
import { Encoded } from '../../dataset/sample.js'
import { Tensor } from '../../tensor/tensor.js'
import { python, realData, run, scratchFolder } from '../../testing/environment.js'
import { openSource } from '../open.js'
import { coded, damaged, outcomeOf, readAll, readContent, readPath } from '../table/testing/tables.js'
import { open } from '../testing/datasets.js'
import { index as indexArrow } from './arrow/arrow.js'
import { index as indexParquet } from './parquet/parquet.js'
import { canonical } from './testing/canonical.js'

const publicFiles = (realData ? ['parquet-testing', 'hf-flowers'] : []).flatMap((name) =>
  readdirSync(path.join(realData, name), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(parquet|arrow)$/.test(file))
    .map((file) => path.join(realData, name, file)),
)

describe.skipIf(!python)('Parquet and Arrow', () => {
  let folder: string
  let expected: Record<string, Record<string, unknown>[]>
  const at = (key: string) => path.join(folder, key)

  beforeAll(() => {
    folder = scratchFolder()
    const result = run(python, [path.join(import.meta.dirname, 'testing/pyarrow_oracle.py'), folder, ...publicFiles])
    expect(result.status, result.stderr).toBe(0)
    expected = JSON.parse(result.stdout)
  })
  afterEach(() => void vi.unstubAllEnvs())

  async function expectAsPyarrow(file: string) {
    const { rows } = await readPath(file)
    expect(JSON.stringify(canonical(rows as never, expected[file]), null, 1), file).toBe(
      JSON.stringify(expected[file], null, 1),
    )
  }

  test('every type, codec and encoding reads as pyarrow reads it', async () => {
    const files = readdirSync(at('kinds'))
    expect(files.length).toBeGreaterThan(20)
    for (const file of files) await expectAsPyarrow(at(`kinds/${file}`))
  })

  describe.skipIf(!realData)('public files', () => {
    test('read as pyarrow reads them', async () => {
      for (const file of publicFiles) if (!file.endsWith('int96_from_spark.parquet')) await expectAsPyarrow(file)
    })

    test('far INT96 dates, which overflow in pyarrow, are those that Spark wrote', async () => {
      const { rows } = await readPath(path.join(realData, 'parquet-testing/int96_from_spark.parquet'))
      expect(rows.map(({ a }) => a)).toEqual([
        '2024-01-01T20:34:56.123456000',
        '2024-01-01T01:00:00.000000000',
        '9999-12-31T03:00:00.000000000',
        '2024-12-30T23:00:00.000000000',
        null,
        '+290000-12-30T23:00:00.000000000',
      ])
    })

    test.each(['parquet', 'arrow'])('a Hugging Face %s folder has splits, images and class names', async (format) => {
      const source = await openSource({ path: path.join(realData, 'hf-flowers', format), exclude: [] })
      expect(source).toMatchObject({ format, splits: { train: { length: 25 }, test: { length: 5 } }, warnings: [] })
      expect(source.classes).toEqual(['daisy', 'dandelion', 'roses', 'sunflowers', 'tulips'])
      expect(source.splits.test.fields.map(({ kind }) => kind)).toEqual(['image', 'label'])
      expect((await readAll(source.splits.test))[4].image).toBeInstanceOf(Encoded)
    })
  })

  test.each(['snappy.parquet', 'bare.parquet', 'file.arrow'])(
    'only rectangular lists are tensors in %s',
    async (file) => {
      const { fields } = (await open(at(`kinds/${file}`))).splits.train
      const tensors = fields.filter(({ kind, name }) => kind === 'tensor' && !/view|null/.test(name))
      expect(Object.fromEntries(tensors.map(({ name, dtype, shape }) => [name, [dtype, ...shape]]))).toEqual({
        tokens: ['int64', null],
        embedding: ['float32', 2],
        boxes: ['int8', null, 4],
        flags: ['bool', null],
        grid: ['int16', 2, 3],
      })
    },
  )

  test('types turn decimals and timestamps into numbers', async () => {
    const file = at('kinds/none.parquet')
    const { rows } = await readPath(file, { types: { decimal: 'float64', instant_ns: 'int64', tokens: 'float32' } })
    expect(new Set(rows.map(({ decimal }) => decimal))).toEqual(new Set([0, -0.05, 12345.67, null]))
    expect(rows.map(({ instant_ns }) => instant_ns)).toContain(2n ** 63n - 1n)
    expect(rows.map(({ tokens }) => tokens)).toContainEqual(Tensor.from('float32', [1]))
    await expect(readPath(file, { types: { int64: 'int32' } })).rejects.toMatchObject(
      coded('DTYPE_MISMATCH', /int64.*#\d+.*as int32/),
    )
  })

  test('class names form one map across splits, and -1 is no label', async () => {
    const labels = async ({ splits }: Awaited<ReturnType<typeof open>>) => {
      const rows = [...(await readAll(splits.train, ['label'])), ...(await readAll(splits.test))]
      return rows.map(({ label }) => label)
    }
    const source = await open(at('hub'))
    expect(source.classes).toEqual(['dog', 'cat', 'bird'])
    expect(await labels(source)).toEqual([1, null, 0, 1, 2])
    const pinned = await open(at('hub'), { classes: ['bird', 'cat', 'dog'], fill: { label: -100 } })
    expect(await labels(pinned)).toEqual([1, -100, 2, 1, 0])
    await expect(open(at('hub'), { classes: ['cat', 'dog'] })).rejects.toMatchObject(coded('CONFIG_INVALID', /"bird"/))
  })

  test('repeated class names keep their numbers, and a number with no name is an error', async () => {
    const { splits } = await open(at('repeats.parquet'), { classes: ['crane', 'hen', 'crane'] })
    const reader = await openReader(splits.train)
    expect([await reader.read(0, ['label']), await reader.read(1, ['label'])]).toEqual([{ label: 0 }, { label: 2 }])
    await expect(readAll(splits.train)).rejects.toMatchObject(coded('DATA_CORRUPT', /#2: 3 is not one of its classes/))
  })

  test('media is inline or beside the data, and Array2D is a tensor', async () => {
    const { rows } = await readPath(at('hub'))
    const clips = rows.map(
      ({ clip }) => clip instanceof Encoded && `${clip.media} ${Buffer.from(clip.bytes).toString()}`,
    )
    expect(clips).toEqual(['audio beside', 'audio inline', false])
    expect(rows.map(({ grid }) => (grid as Tensor).shape.join('×'))).toEqual(['1×2', '0×2', '2×2'])
    expect((await readPath(at('undeclared.parquet'))).description.fields[0].kind).toBe('image')
  })

  test('partition folders are columns, and shards must agree on types', async () => {
    expect((await readPath(at('hive'))).rows).toEqual([
      { x: null, year: 2023n },
      { x: 1.5, year: 2024n },
    ])
    await expect(open(at('clash'))).rejects.toMatchObject(
      coded('FORMAT_AMBIGUOUS', /int64 in part-0.*string in part-1/),
    )
  })

  async function readShuffled(description: DatasetDescription) {
    const reader = await openReader(description)
    for (let step = 0; step < 200; step++) {
      const row = (step * 1777) % 3000
      expect(await reader.read(row, ['a', 'b'])).toEqual({ a: BigInt(row), b: `row ${row}` })
    }
  }

  test('a chunk is decoded once for all readers', async () => {
    const file = path.join(scratchFolder({ 'a.parquet': readFileSync(at('groups.parquet')) }), 'a.parquet')
    const { splits, warnings } = await open(file)
    expect([splits.train.blocks, warnings]).toEqual([[0, 500, 1000, 1500, 2000, 2500], []])
    await readShuffled(structuredClone(splits.train))
    writeFileSync(file, '')
    await readShuffled(structuredClone(splits.train))
  })

  test('data that does not fit is still read, and suggests blockShuffle', async () => {
    vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', '100000')
    const { splits, warnings } = await open(at('groups.parquet'))
    expect(warnings).toEqual([expect.stringContaining('blockShuffle')])
    await readShuffled(splits.train)
    expect((await open(at('groups.parquet'), { fields: ['a'] })).warnings).toEqual([])
  })

  test.each(['large.parquet', 'large-v2.parquet', 'large.arrow'])('%s reads the same in pieces', async (name) => {
    const rowsOf = async (indices: number[]) => {
      const { train } = (await open(at(name))).splits
      const reader = await openReader(train)
      const rows = []
      for (const index of indices)
        rows.push(
          await reader.read(
            index,
            train.fields.map((field) => field.name),
          ),
        )
      return JSON.stringify([train.blocks, canonical(rows as never, undefined)])
    }
    const indices = Array.from({ length: 20_000 }, (_, row) => (row + 13_000) % 20_000)
    const whole = await rowsOf(indices)
    // The store holds all the pieces under the first limit, and none under the second.
    for (const limit of ['100000000', '15000000']) {
      vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', limit)
      expect((await rowsOf(indices)) === whole).toBe(true)
    }
  })

  test('the first rows of a large group are read without the rest', async () => {
    vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', '100000000')
    const bytes = readFileSync(at('large.parquet'))
    bytes.write('X', bytes.indexOf('row 15002 '))
    const { splits } = await open(path.join(scratchFolder({ 'a.parquet': bytes }), 'a.parquet'))
    const reader = await openReader(splits.train)
    expect(await reader.read(1, ['text'])).toEqual({ text: 'row 1 '.padEnd(200, '.') })
    await expect(reader.read(15_002, ['text'])).rejects.toMatchObject(coded('DATA_CORRUPT', /checksum/))
  })

  test('what cannot be cut to fit in memory is refused', async () => {
    vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', '10000000')
    await expect(readPath(at('large.feather'))).rejects.toMatchObject(
      coded('MEMORY_LIMIT', /"text"[^]*smaller row groups/),
    )
    vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', '100000000')
    await expect(readPath(at('nulls.arrow'))).rejects.toMatchObject(
      coded('LIMIT_EXCEEDED', /#0: it has so many nested/),
    )
  })

  test('only the columns in use are read, and a page that fails its checksum is an error', async () => {
    const bytes = readFileSync(at('groups.parquet'))
    bytes.write('X', bytes.indexOf('row 250'))
    const { splits } = await open(path.join(scratchFolder({ 'a.parquet': bytes }), 'a.parquet'))
    expect(await readAll(splits.train, ['a'])).toHaveLength(3000)
    await expect(readAll(splits.train, ['b'])).rejects.toMatchObject(coded('DATA_CORRUPT', /column "b".*checksum/))
  })

  test('what cannot be read is refused by name', async () => {
    const padding = '\0'.repeat(20)
    const stream = readFileSync(at('kinds/zstd.arrows'))
    const cases: [string, string | Uint8Array, string, RegExp][] = [
      ['a.parquet', `PARE${padding}PARE`, 'FORMAT_UNSUPPORTED', /encrypted/],
      ['a.parquet', `PAR1${padding}`, 'DATA_TRUNCATED', /footer/],
      ['a.parquet', `PAR1${padding}zzzzPAR1`, 'DATA_CORRUPT', /more bytes than the file holds/],
      ['a.parquet', 'version https://git-lfs.github.com/spec/v1\n', 'FORMAT_UNSUPPORTED', /Git LFS/],
      ['a.feather', `FEA1${padding}`, 'FORMAT_UNSUPPORTED', /Feather version 1/],
      ['a.arrow', stream.subarray(0, -100), 'DATA_TRUNCATED', /record batch/],
      ['a.arrow', Buffer.concat([stream, stream]), 'DATA_CORRUPT', /more data follows/],
    ]
    for (const [name, content, code, message] of cases) {
      await expect(readContent(name, content)).rejects.toMatchObject(coded(code, message))
    }
  })

  test.each([
    'small-none.parquet',
    'small-snappy.parquet',
    'small-zstd.parquet',
    'small-lz4.parquet',
    'encodings.parquet',
    'small.arrows',
    'small-lz4.arrow',
    'dictionaries.arrows',
  ])('a damaged %s gives values or a coded error', async (name) => {
    const index = name.endsWith('.parquet') ? indexParquet : indexArrow
    const outcomes = new Set<string>()
    const property = fc.asyncProperty(damaged(readFileSync(at(`kinds/${name}`))), async (bytes) => {
      outcomes.add(await outcomeOf(index, name, bytes))
    })
    await fc.assert(property, { seed: 4, numRuns: 200 })
    expect([...outcomes]).toEqual(expect.arrayContaining(['read', 'DATA_CORRUPT', 'DATA_TRUNCATED']))
  })
})
