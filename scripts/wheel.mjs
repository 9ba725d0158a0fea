// npm run wheel [-- --out DIR] builds the Python wheel for this system, with the engine and this Node inside.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { bundledPackages } from './bundled-packages.mjs'
import { noticesOf } from './notices.mjs'
import { buildPackageIfStale, installDependencies, main, root, shippedFiles, userFolder } from './setup.mjs'
import { nodeRuntime, platformTag } from './wheel/platform.mjs'

const ENGINE = 'batchscope_engine'
const PYTHON = 'engine/python/'
const MOST_BYTES = 70e6

/** @param {string} file */
const read = (file) => readFileSync(path.resolve(root, file))

await main(async () => {
  const { out } = parseArgs({ options: { out: { type: 'string' } } }).values
  const node = nodeRuntime()
  installDependencies()
  buildPackageIfStale()
  const packages = bundledPackages()
  const own = shippedFiles().filter((file) => !/^(dist\/src|docs|assets)\//.test(file))
  const files = new Map([[`${ENGINE}/${node.name}`, read(process.execPath)]])
  for (const file of [...own, ...packages.flatMap((each) => each.files)]) files.set(`${ENGINE}/${file}`, read(file))
  // The engine keeps its own copy of the Python package, which exports and watched scripts get.
  for (const file of own) if (file.startsWith(`${PYTHON}batchscope`)) files.set(file.slice(PYTHON.length), read(file))

  const { wheelArchive } = await import('./wheel/archive.mjs')
  const { name, bytes } = wheelArchive(files, {
    platform: platformTag(files),
    executable: `${ENGINE}/${node.name}`,
    command: `${ENGINE}:main`,
    notices: noticesOf([node, ...packages]),
  })
  const size = `${(bytes.length / 1e6).toFixed(1)} MB`
  if (bytes.length >= MOST_BYTES) throw new Error(`The wheel would be ${size}, and must stay under 70 MB.`)
  const folder = out ? path.resolve(userFolder, out) : path.join(root, 'release')
  mkdirSync(folder, { recursive: true })
  writeFileSync(path.join(folder, name), bytes)
  console.error(`The wheel is ${path.join(folder, name)} (${size}).`)
})
