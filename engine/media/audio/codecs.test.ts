import { writeFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { beforeAll, describe, expect, it, vi } from 'vitest'
import { tarFile } from '../../formats/testing/builders.js'
import { failureOf, open } from '../../formats/testing/datasets.js'
import { openDataset, type Tensor } from '../../index.js'
import { python, scratchFolder } from '../../testing/environment.js'
import { decodeClip } from '../decode.js'
import { encodedClips, largestDifference, wavFile } from '../testing/clips.js'
import { flacBlockChecksum, flacHeaderChecksum, oggChecksum } from './checksums.js'
import { readFlac } from './flac-blocks.js'

const TOLERANCES: Record<string, number> = { '.flac': 0, '.mp3': 2e-6, '.ogg': 1e-6, '.opus': 1e-4 }
const ID3V2 = Buffer.from('ID3\x04\0\0\0\0\0\x05title\0\0', 'latin1')
const ID3V1 = Buffer.from('TAG'.padEnd(128, 'x'))
const ONE_OF_EACH = ['16.flac', '16k.mp3', '16k.ogg', '16k.opus']

describe.skipIf(!python)('FLAC, MP3, Vorbis and Opus', () => {
  let clips: ReturnType<typeof encodedClips>
  beforeAll(() => void (clips = encodedClips()))

  function expectSame(clip: unknown, name: string) {
    expect(clip, name).toMatchObject(clips.facts[name])
    const difference = largestDifference((clip as Tensor<'float32'>).data, clips.read(name))
    expect(difference, name).toBeLessThanOrEqual(TOLERANCES[path.extname(name)])
  }

  it('equal libsndfile, whatever was decoded before, and with tags at both ends', async () => {
    const names = Object.keys(clips.facts)
    for (const name of names) expectSame(await decodeClip(clips.file(name)), name)
    for (const name of names.toReversed())
      expectSame(await decodeClip(Buffer.concat([ID3V2, clips.file(name), ID3V1])), name)
  })

  it('reads FLAC whose length was never filled in, or whose blocks leave their rate to the header', async () => {
    expectSame(await decodeClip(clips.file('16.flac').fill(0, 22, 26)), '16.flac')
    const bytes = clips.file('short-blocks.flac')
    for (const block of readFlac(bytes).blocks) {
      const end = block[2] >> 4 === 7 ? 7 : 5
      block[2] &= 0xf0
      block[end] = flacHeaderChecksum(block.subarray(0, end))
      block.writeUInt16BE(flacBlockChecksum(block.subarray(0, -2)), block.length - 2)
    }
    expectSame(await decodeClip(bytes), 'short-blocks.flac')
  })

  it("refuses FLAC of no stated length that is cut or damaged in a block's header", async () => {
    const piped = () => clips.file('short-blocks.flac').fill(0, 22, 26)
    expectSame(await decodeClip(Buffer.concat([piped(), ID3V1])), 'short-blocks.flac')
    for (const block of readFlac(piped()).blocks.slice(1)) {
      const at = piped().indexOf(block) + 3
      for (const harmed of [piped().subarray(0, at), piped().fill(0xff, at, at + 1)])
        expect(await failureOf(decodeClip(harmed))).toMatch(/^DATA_TRUNCATED/)
    }
  })

  it('reads a Vorbis clip of one page that was cut from a longer stream', async () => {
    const bytes = clips.file('brief.ogg')
    const page = bytes.subarray(bytes.lastIndexOf('OggS'))
    page.writeBigInt64LE(80_000n, 6)
    page.writeUInt32LE(oggChecksum(page.fill(0, 22, 26)), 22)
    const { data } = await decodeClip(bytes)
    expect(largestDifference(data.subarray(0, 2000), clips.read('brief.ogg'))).toBeLessThan(1e-6)
  })

  it('gives all of an MP3 that has no gapless header', async () => {
    const bytes = clips.file('constant.mp3')
    const whole = await decodeClip(bytes.subarray(bytes.indexOf(bytes.subarray(0, 2), 100)))
    const delay = 576 + 529
    expect(whole.shape[1] % 1152).toBe(0)
    expect(largestDifference(whole.data.subarray(delay, delay + 9001), clips.read('constant.mp3'))).toBeLessThan(2e-6)
  })

  it('refuses a file that is cut, or damaged in its sound, and prints nothing', async () => {
    const printing = vi.spyOn(console, 'error')
    const share = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true })
    const harm = fc.constantFrom('cut', 'flip', 'gap', 'twice')
    const property = fc.asyncProperty(fc.constantFrom(...ONE_OF_EACH), share, harm, async (name, place, how) => {
      const bytes = clips.file(name)
      // MP3's first block and FLAC's comments hold no sound.
      const start = how === 'cut' ? 0 : 400
      const at = start + Math.floor(place * (bytes.length - start - 1))
      const before = bytes.subarray(0, at)
      const after = { cut: [], flip: [Buffer.of(bytes[at] ^ 4), bytes.subarray(at + 1)], gap: [bytes.subarray(at + 1)] }
      const harmed = Buffer.concat(how === 'twice' ? [bytes, bytes] : [before, ...after[how]])
      expect(await failureOf(decodeClip(harmed))).toMatch(/^(DATA_TRUNCATED|DATA_CORRUPT|FORMAT_UNSUPPORTED) /)
    })
    await fc.assert(property, { seed: 1, numRuns: 400 })
    const ogg = clips.file('16k.ogg')
    expect(await failureOf(decodeClip(ogg.subarray(0, ogg.lastIndexOf('OggS'))))).toMatch(/^DATA_TRUNCATED/)
    expect(await failureOf(decodeClip(clips.file('16.flac').subarray(0, -40)))).toMatch(/^DATA_TRUNCATED/)
    expect(printing).not.toHaveBeenCalled()
    expectSame(await decodeClip(clips.file('16.flac')), '16.flac')
  })

  it('reads them from folders, shards, paths in a table, and Hugging Face columns', async () => {
    const files = Object.fromEntries(ONE_OF_EACH.map((name) => [`clips/${name}`, clips.file(name)]))
    const root = scratchFolder({ ...files, 'rows.csv': ['file', ...ONE_OF_EACH].join('\n') })
    const members = ONE_OF_EACH.map((name): [string, Buffer] => [`0${path.extname(name)}`, clips.file(name)])
    writeFileSync(path.join(root, 'shard.tar'), await tarFile([...members, ['0.txt', 'yes']]))
    const folder = await openDataset(path.join(root, 'clips'))
    const table = await openDataset(path.join(root, 'rows.csv'), { media: { sound: 'clips/{file}' } })
    const shard = await (await openDataset(path.join(root, 'shard.tar'))).get(0)
    for (const [at, name] of ONE_OF_EACH.entries()) {
      for (const clip of [
        (await folder.get(at)).audio,
        (await table.get(at)).sound,
        shard[path.extname(name).slice(1)],
      ])
        expectSame(clip, name)
    }
    for (const file of ['bare.parquet', 'hub.parquet']) {
      const column = await openDataset(path.join(clips.root, file))
      for (const [at, name] of ['16.flac', '16k.mp3', 'stereo.opus'].entries())
        expectSame((await column.get(at)).audio, name)
    }
  })

  it('says that a folder of WAV files gains the clips beside them, and can leave those out', async () => {
    const folder = scratchFolder({ 'a.wav': wavFile(16_000, 1, 4, () => 0), 'b.flac': clips.file('16.flac') })
    expect((await open(folder)).warnings).toEqual([expect.stringMatching(/1 clip .*b\.flac.*skipExtensions/)])
    expect((await open(folder, { skipExtensions: ['flac'] })).splits.train.length).toBe(1)
  })
})
