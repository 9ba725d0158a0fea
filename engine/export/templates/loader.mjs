// Exported by Batchscope. It gives the batches that loader.json, beside it, describes.
//
//   import { makeLoader } from './loader.mjs'
//   for await (const batch of await makeLoader()) { … }
//
// Or run it, for a summary of each batch:
//
//   node loader.mjs [--split NAME] [--root DATASET] [--epochs N] [--batches N]
import { createHash } from 'node:crypto'
import { existsSync, realpathSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { parseArgs } from 'node:util'

/** The install that wrote this file, unless it has no lasting place. */
const EXPORTED_BY = ''
/** The data's file name or pattern inside its folder, where it is not the whole folder. */
const WITHIN_ROOT = ''
const DEFAULT_SPLIT = ''

const SCRIPT = fileURLToPath(import.meta.url)
const ENTRY = 'dist/engine/index.js'

/** @import * as Batchscope from '../../index.js' */

/**
 * Opens the loader. `root`, or else the variable BATCHSCOPE_DATASET, says where the dataset is now.
 * The other options are those of `openLoader`; `rank` and `worldSize` default to the launcher's.
 * Warnings about the dataset and about skipped samples go to `onWarning`, or else to standard error.
 * @param {{ root?: string, onWarning?: (message: string) => void } & Parameters<typeof Batchscope.openLoader>[1]} [options]
 */
export async function makeLoader({
  root = process.env.BATCHSCOPE_DATASET,
  split = DEFAULT_SPLIT,
  onWarning = warn,
  ...options
} = {}) {
  const engine = await /** @type {Promise<typeof Batchscope>} */ (import(pathToFileURL(findEngine()).href))
  const config = await engine.readConfigFile(path.join(path.dirname(SCRIPT), 'loader.json'))
  if (root && /^(?!file)\w{2,}:\/\//.test(root)) {
    config.dataset.path = root.endsWith('/') ? root + WITHIN_ROOT : root
  } else if (root) {
    config.dataset.path = path.resolve(root, existsSync(root) && statSync(root).isDirectory() ? WITHIN_ROOT : '')
  }
  const loader = await engine.openLoader(config, { split, ...options })
  for (const warning of loader.warnings) onWarning(warning)
  const epoch = loader[Symbol.asyncIterator].bind(loader)
  loader[Symbol.asyncIterator] = async function* () {
    let told = 0
    for await (const batch of epoch()) {
      for (const { key, message } of loader.skipped.slice(told)) onWarning(`Skipped ${key}: ${message}`)
      told = loader.skipped.length
      yield batch
    }
  }
  return loader
}

/** @param {string} message */
function warn(message) {
  console.warn(`Warning: ${message}`)
}

function findEngine() {
  const chosen = process.env.BATCHSCOPE_ENGINE
  const candidates = chosen
    ? [path.resolve(chosen, ENTRY), ...(existsSync(chosen) ? entriesAbove(realpathSync(chosen)) : [])]
    : [
        installedEntry(SCRIPT),
        installedEntry(path.resolve('package.json')),
        EXPORTED_BY && path.join(EXPORTED_BY, ENTRY),
      ]
  const found = candidates.find((file) => existsSync(file))
  if (found) return found
  throw new Error(
    `Cannot find the Batchscope engine${chosen ? ` at BATCHSCOPE_ENGINE, which is ${chosen}` : ''}.\n` +
      'Install Batchscope with "npm install PATH_OR_GIT_URL" in this project, ' +
      'or set BATCHSCOPE_ENGINE to a clone in which "npm install" and "npm run build" have run.',
  )
}

/** @type {(inside: string) => string[]} */
function entriesAbove(inside) {
  const folder = path.dirname(inside)
  return folder === inside ? [] : [path.join(folder, ENTRY), ...entriesAbove(folder)]
}

/** @param {string} importer */
function installedEntry(importer) {
  try {
    return createRequire(importer).resolve('batchscope')
  } catch {
    return ''
  }
}

/**
 * The checksum is the one that the app's Batches view shows.
 * @param {Batchscope.Batch} batch
 */
function summarise(batch) {
  const hash = createHash('sha256')
  const fields = []
  for (const name of Object.keys(batch).sort()) {
    const { dtype, shape, bytes } = /** @type {Batchscope.Tensor} */ (batch[name] ?? {})
    const isTensor = bytes instanceof Uint8Array
    if (isTensor) hash.update(bytes)
    if (name !== '__index__') fields.push(isTensor ? `${name} ${dtype} [${shape.join(', ')}]` : name)
  }
  const indices = batch.__index__.toArray()
  const shown = `${indices.slice(0, 8).join(' ')}${indices.length > 8 ? ' …' : ''}`
  return `${fields.join(', ')}; indices ${shown}; checksum ${hash.digest('hex').slice(0, 8)}`
}

async function main() {
  const text = /** @type {const} */ ({ type: 'string' })
  const { values } = parseArgs({ options: { split: text, root: text, epochs: text, batches: text } })
  const [epochs, batches] = [Number(values.epochs ?? 1), Number(values.batches ?? Infinity)]
  if (!(epochs >= 1 && batches >= 1)) throw new Error('--epochs and --batches take a number from 1.')
  const loader = await makeLoader({ split: values.split, root: values.root, reuseBuffers: true })
  try {
    for (let epoch = 0; epoch < epochs; epoch++) {
      let number = 0
      for await (const batch of loader) {
        console.log(`epoch ${epoch} batch ${number}: ${summarise(batch)}`)
        if (++number >= batches) break
      }
    }
  } finally {
    await loader.close()
  }
}

if (existsSync(process.argv[1] ?? '') && realpathSync(process.argv[1]) === realpathSync(SCRIPT)) {
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', () => process.exit())
  main().catch((/** @type {Error} */ error) => {
    console.error(error.message)
    process.exitCode = 1
  })
}
