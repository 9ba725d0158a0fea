// The npm packages that go into the wheel and the desktop app, without what belongs to other systems or their own builds.
import { existsSync, readdirSync, statSync } from 'node:fs'
import path from 'node:path'
import { readJson, root } from './setup.mjs'

/** The app's runtime, and what a native package would compile itself with. */
const UNUSED = new Set(['electron', 'cmake-js', 'node-addon-api'])
const NOT_RUN =
  /\.(map|[cm]?ts|md|cc|hh|h)$|^node_modules\/(koffi\/(src|lib|vendor|doc)|h5wasm\/(test|dist\/(iife|node))|jschardet\/dist)\//
const NATIVE = /\.(node|bare|lib|exp|so\.\d+)$/
const THIS_SYSTEM = new RegExp(`${process.platform}[-_](${process.arch}|universal)\\b(?!-musl)`)
const LICENCE = /\/(licen[cs]e|copying|notice)[^/]*$/i

/** @typedef {import('./setup.mjs').Manifest & { name: string, license?: string, author?: string | { name: string } }} Manifest */

/**
 * Where Node finds a package from a folder. An optional one may be for another system, and absent.
 * @param {string} name
 * @param {string} from
 * @returns {string | undefined}
 */
function locate(name, from) {
  const folder = path.posix.join(from, 'node_modules', name)
  if (existsSync(path.join(root, folder))) return folder
  return from === '.' ? undefined : locate(name, path.posix.dirname(from))
}

/** @param {string} folder */
function filesOf(folder) {
  return readdirSync(path.join(root, folder), { recursive: true, encoding: 'utf8' })
    .map((file) => file.replaceAll(path.sep, '/'))
    .filter((file) => !file.startsWith('node_modules/') && statSync(path.join(root, folder, file)).isFile())
    .map((file) => `${folder}/${file}`)
    .sort()
}

/** @param {string} folder */
const manifestOf = (folder) => /** @type {Manifest} */ (readJson(`${folder}/package.json`))

export function bundledPackages() {
  const folders = new Set(['.'])
  for (const folder of folders) {
    const { dependencies, optionalDependencies } = manifestOf(folder)
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
      const found = UNUSED.has(name) || name.endsWith('-musl') ? undefined : locate(name, folder)
      if (found) folders.add(found)
    }
  }
  folders.delete('.')
  return [...folders].sort().map((folder) => {
    const { name, version, license, author } = manifestOf(folder)
    const files = filesOf(folder)
    return {
      title: `${name} ${version} (${license ?? 'see below'})`,
      license,
      author: typeof author === 'object' ? author.name : author,
      licences: files.filter((file) => LICENCE.test(file)),
      files: files.filter((file) => (NATIVE.test(file) ? THIS_SYSTEM.test(file) : !NOT_RUN.test(file))),
    }
  })
}
