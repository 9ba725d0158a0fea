import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, it } from 'vitest'
import { tarFile, type TarMember } from '../../formats/testing/builders.js'
import { failureOf, open, samplesOf, selfNamed } from '../../formats/testing/datasets.js'
import { projectRoot, run, scratchFolder } from '../../testing/environment.js'

const built = (module: string) => pathToFileURL(path.join(projectRoot, 'dist/engine', module)).href
const withFewDescriptors = (script: string) =>
  run('sh', [
    '-c',
    'ulimit -n 256 && exec "$@"',
    'sh',
    process.execPath,
    path.join(scratchFolder({ 'job.mjs': script }), 'job.mjs'),
  ])

describe.skipIf(process.platform === 'win32')('with 256 descriptors', () => {
  it('12 workers read every sample of 200 shards', async () => {
    const shards: Record<string, Buffer> = {}
    for (let shard = 0; shard < 200; shard++) {
      const members = Array.from({ length: 20 }, (_, at): TarMember => [`${at}.cls`, `${shard * 20 + at}`])
      shards[`shard-${shard}.tar`] = await tarFile(members)
    }
    const config = {
      version: 1,
      dataset: { path: scratchFolder(shards) },
      workers: 12,
      onError: 'skip',
      sampler: { kind: 'shuffle' },
    }
    const { stdout, stderr } = withFewDescriptors(`
      import { openLoader } from '${built('index.js')}'
      const loader = await openLoader(${JSON.stringify(config)})
      const seen = new Set()
      for await (const batch of loader) for (const label of batch.cls.data) seen.add(label)
      await loader.close()
      console.log(seen.size)`)
    expect([stdout, stderr]).toEqual(['4000\n', ''])
  })

  it('having none left is the fault of the machine, in listing and in reading', () => {
    const root = JSON.stringify(scratchFolder(selfNamed('1.jpg')))
    const { stdout } = withFewDescriptors(`
      import { openSync } from 'node:fs'
      import { listFiles } from '${built('storage/listing/list.js')}'
      import { readWholeFile } from '${built('storage/storage.js')}'
      console.log('')
      try { for (;;) openSync('/dev/null') } catch {}
      for (const work of [listFiles(${root}), readWholeFile(${root} + '/1.jpg', ${root})].map((each) => each.catch(({ code }) => code))) console.log(await work)`)
    expect(stdout).toBe('\nMACHINE_FAULT\nMACHINE_FAULT\n')
  })
})

describe('a lost drive', () => {
  const gone = (folder: string) => renameSync(folder, `${folder}-elsewhere`)
  const emptied = (folder: string) => (gone(folder), mkdirSync(folder))

  describe.each([gone, emptied])('that leaves its folder $name', (lose) => {
    it.each(['photos', 'shards'])('is no fault of the %s', async (name) => {
      const shard = await tarFile([['a.txt', 'text']])
      const root = path.join(scratchFolder({ 'photos/1.jpg': '', 'shards/a.tar': shard }), name)
      const source = await open(root)
      lose(root)
      expect(await failureOf(samplesOf(source))).toMatch(/^MACHINE_FAULT .*gone or empty/)
    })

    it.each(['drive/dog', 'drive/dog/*'])(
      'is noticed behind links to %s, in reading and in listing',
      async (linked) => {
        const folder = scratchFolder(selfNamed('data/cat/1.jpg', 'drive/dog/2.jpg', 'drive/dog/3.jpg'))
        const [root, dog] = [path.join(folder, 'data'), path.join(folder, 'drive/dog')]
        if (linked.endsWith('*')) {
          mkdirSync(path.join(root, 'dog'))
          for (const name of readdirSync(dog)) symlinkSync(path.join(dog, name), path.join(root, 'dog', name))
        } else symlinkSync(dog, path.join(root, 'dog'))
        const source = await open(root)
        lose(path.join(folder, 'drive'))
        expect(await failureOf(samplesOf(source))).toMatch(/^MACHINE_FAULT/)
        expect(await failureOf(open(root))).toMatch(/^MACHINE_FAULT/)
      },
    )
  })

  it('is not what a deleted photo is taken for, even the last of its class', async () => {
    const root = scratchFolder(selfNamed('cat/1.jpg', 'dog/2.jpg'))
    const source = await open(root)
    rmSync(path.join(root, 'dog/2.jpg'))
    expect(await failureOf(samplesOf(source))).toMatch(/^PATH_NOT_FOUND/)
  })
})
