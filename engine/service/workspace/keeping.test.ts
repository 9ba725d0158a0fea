import { readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import type { Config } from '../../config/schema.js'
import { scratchFolder } from '../../testing/environment.js'
import { startClient, TRANSPORTS } from '../testing/client.js'

type Client = Awaited<ReturnType<typeof startClient>>

const configText = (batchSize: number) => JSON.stringify({ version: 1, dataset: { path: './data' }, batchSize })
const batchOf = (batchSize: number) => (config: Config) => ({ ...config, batchSize })
const excluding = (key: string) => (config: Config) => ({ ...config, dataset: { ...config.dataset, exclude: [key] } })

function project() {
  const root = scratchFolder({
    'here/data/train.csv': 'x,label\n10,a\n11,b\n12,a\n',
    'here/loader.json': configText(2),
  })
  const at = (name: string) => path.join(root, name)
  return { at, file: at('here/loader.json') }
}

async function restart(client: Client): Promise<Client> {
  await client.close()
  const next = await startClient({ dataFolder: client.dataFolder })
  await next.call('workspace.openLast')
  return next
}

async function answer(client: Client, take: boolean) {
  const { sessionId, offer } = await client.state()
  if (take) await client.edit(() => offer!.config)
  await client.call('workspace.settleOffer', { sessionId })
  await expect.poll(async () => (await client.state()).status.phase, { timeout: 60_000 }).toBe('ready')
  return client.state()
}

describe('a config file', () => {
  it('keeps the edits made after an export over it, which is no outside change', async () => {
    const { at, file } = project()
    const client = await startClient()
    const { status } = await client.open(file)
    await client.edit(batchOf(5))
    await client.call('export.write', { target: 'node', folder: at('here'), overwrite: true })
    const exported = await client.state()
    expect(exported.config).toEqual(exported.startingConfig)
    expect((await client.edit(batchOf(7))).status).toEqual(status)
    const { config, offer } = await (await restart(client)).state()
    expect([config?.batchSize, config?.dataset.fields, offer]).toEqual([7, ['x', 'label'], undefined])
  })

  it('replaces edits only when the user says so, and asks until they answer', async () => {
    const { file } = project()
    let client = await startClient()
    await client.open(file)
    writeFileSync(file, configText(3))
    await client.call('workspace.reload')
    expect(await client.state()).toMatchObject({ config: { batchSize: 3 }, fileLoads: 1, offer: undefined })

    await client.edit(batchOf(5))
    writeFileSync(file, configText(4))
    client = await restart(client)
    await client.edit(batchOf(6))
    client = await restart(client)
    expect(await client.state()).toMatchObject({ config: { batchSize: 6 }, offer: { config: { batchSize: 4 } } })
    await answer(client, false)
    expect(await (await restart(client)).state()).toMatchObject({ config: { batchSize: 6 }, offer: undefined })
  })

  it.each(Object.entries(TRANSPORTS))(
    'is saved, but not over an unseen change or into the dataset: %s',
    async (_name, start) => {
      const { at, file } = project()
      const client = await startClient({ start })
      const write = (to: string, overwrite = false) => client.call('workspace.writeConfig', { file: to, overwrite })
      await client.open(file)
      await client.edit(batchOf(5))
      expect(await write(file)).toBe(true)
      expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ batchSize: 5, dataset: { path: './data' } })
      writeFileSync(file, '{ "half typed')
      expect([await write(file), await write(file, true)]).toEqual([false, true])
      await expect(write(at('here/data/loader.json'))).rejects.toThrow('inside the dataset')
      await write(at('other.json'))
      expect(await client.state()).toMatchObject({ path: at('other.json'), config: { batchSize: 5 } })
    },
  )
})

describe('exclusions', () => {
  it.each([
    ['a folder', 'here/data', 'train.csv#1'],
    ['a file', 'here/data/train.csv', 'link.csv#1'],
  ])('hold for %s that is opened through a link', async (_name, opened, key) => {
    const { at } = project()
    const link = at(`link${path.extname(opened)}`)
    symlinkSync(at(opened), link)
    const client = await startClient()
    await client.open(at(opened))
    await client.edit(excluding('train.csv#1'))
    expect(await client.open(link)).toMatchObject({ config: { dataset: { path: link, exclude: [key] } } })
    expect((await client.state()).status.phase).toBe('ready')
  })

  it.each([
    ['a renamed folder', 'here/data', ['here/data', 'renamed'], 'renamed'],
    ['a renamed file', 'here/data/train.csv', ['here/data/train.csv', 'rows.csv'], 'rows.csv'],
    ['a config that moved with its data', 'here/loader.json', ['here', 'there'], 'there/loader.json'],
  ])('are offered to %s, until the user answers', async (_name, before, [from, to], after) => {
    const { at } = project()
    let client = await startClient()
    await client.open(at(before))
    await client.edit((config) => batchOf(9)(excluding('train.csv#1')(config)))
    renameSync(at(from), at(to))
    await client.open(at(after))
    await client.edit(batchOf(4))
    client = await restart(client)
    expect((await client.state()).offer).toMatchObject({ kind: 'moved', from: at(before) })
    const key = after.endsWith('.csv') ? 'rows.csv#1' : 'train.csv#1'
    expect((await answer(client, true)).config).toMatchObject({ batchSize: 9, dataset: { exclude: [key] } })
    expect((await client.open(at(after))).offer).toBeUndefined()
    expect((await client.open(scratchFolder({ 'train.csv': 'x\n1\n' }))).offer).toBeUndefined()
  })

  it('are offered to a dataset that is moved back, with what was edited meanwhile', async () => {
    const { at } = project()
    const client = await startClient()
    await client.open(at('here/data'))
    await client.edit(batchOf(3))
    renameSync(at('here'), at('there'))
    await client.open(at('there/data'))
    await client.edit(excluding('train.csv#2'))
    renameSync(at('there'), at('here'))
    expect((await client.open(at('here/data'))).offer?.config.dataset.exclude).toEqual(['train.csv#2'])
  })
})
