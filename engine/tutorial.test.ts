import { chmodSync, cpSync, readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { codeBlocks } from './testing/docs.js'
import { cliPath, python, realData, run, scratchFolder } from './testing/environment.js'

it.skipIf(!python || !realData)('the tutorial runs as it is written', { timeout: 300_000 }, () => {
  const blocks = codeBlocks('docs/tutorial.md')
  const folder = scratchFolder(Object.fromEntries(blocks.flatMap(({ file, code }) => (file ? [[file, code]] : []))))
  for (const name of ['daisy', 'roses']) {
    readdirSync(path.join(realData, 'flowers', name)).forEach((photo, at) => {
      cpSync(
        path.join(realData, 'flowers', name, photo),
        path.join(folder, 'photos', at < 5 ? 'val' : 'train', name, photo),
      )
    })
  }
  const commands = scratchFolder({ batchscope: `#!/bin/sh\nexec "${process.execPath}" "${cliPath}" "$@"` })
  chmodSync(path.join(commands, 'batchscope'), 0o755)
  const env = { ...process.env, PATH: [commands, path.dirname(python), process.env.PATH].join(path.delimiter) }

  const printed = blocks
    .filter(({ language }) => language === 'sh')
    .map(({ code }) => {
      const { status, stdout, stderr } = run('sh', ['-ec', code], { cwd: folder, env })
      expect(status, `${code}\n${stdout}\n${stderr}`).toBe(0)
      return stdout
    })

  expect(readdirSync(path.join(folder, 'seen'))).toEqual(['000000.npz'])
  const [{ workers, prefetch }, exported] = ['tuned.json', 'exported/loader.json'].map((file) =>
    JSON.parse(readFileSync(path.join(folder, file), 'utf8')),
  )
  expect(exported).toMatchObject({ workers, prefetch })
  expect(printed.at(-1)).toMatch(/^(epoch \d: \d+ of 10 right\n){3}$/)
})
