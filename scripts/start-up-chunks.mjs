// Node takes about as long to find and link a module as to parse ten, and each thread does so anew. So the modules
// that the engine starts with are built into a few chunks. Each keeps a file at its own path, which exports it from there.
import path from 'node:path'

/** Where a process or a thread starts, or takes a large step. Each loads only chunks that it needs whole. */
const STARTS = [
  'cli/main',
  'index',
  'service/index',
  'config/file',
  'loader/open',
  'formats/open',
  'runtime/thread-entry',
  'formats/index-task',
  'loader/workers/job-runner',
].map((name) => `engine/${name}.ts`)

/** Libraries of many small modules, which are built in. */
export const BUILT_IN = ['zod', 'commander', 'fastest-levenshtein', '@exodus/bytes']

const DIST = '__DIST__'

/** @param {string} id */
const fileOf = (id) => path.relative('.', id).replaceAll(path.sep, '/')

/** @param {string} id */
const isOwn = (id) => /^(engine|src|bench)\/.*\.ts$/.test(fileOf(id))

/** @param {string} id */
const builtInOf = (id) => BUILT_IN.find((name) => fileOf(id).includes(`node_modules/${name}/`))

/** @param {string} id */
const libraryOf = (id) => builtInOf(id) ?? (path.isAbsolute(id) || /^\0|^node:/.test(id) ? undefined : id)

/**
 * @param {string} id
 * @param {(id: string) => readonly string[]} importsOf
 */
function reachedFrom(id, importsOf) {
  const reached = new Set([id])
  for (const each of reached) for (const imported of importsOf(each)) reached.add(imported)
  return reached
}

/**
 * Modules share a chunk if the same starts need them, and they need the same libraries. Imports then never lead from
 * a chunk back to it, and no module brings along a library that it does not use. A chunk lies beside its first module.
 * @param {string[]} ids
 * @param {(id: string) => readonly string[]} importsOf
 */
function assignChunks(ids, importsOf) {
  const needs = ids.filter((id) => STARTS.includes(fileOf(id))).map((start) => reachedFrom(start, importsOf))
  const imported = new Set(ids.flatMap(importsOf))
  /** @type {Map<string, string>} */
  const names = new Map()
  /** @type {Map<string, string>} */
  const chunks = new Map()
  for (const id of ids.filter((each) => isOwn(each) && imported.has(each)).sort()) {
    const users = needs.map((needed) => needed.has(id))
    const libraries = new Set([...reachedFrom(id, importsOf)].flatMap((each) => libraryOf(each) ?? []))
    const key = users.includes(true) ? [users, [...libraries].sort()].join() : id
    if (!names.has(key)) names.set(key, fileOf(id).replace(/\.ts$/, ''))
    chunks.set(id, /** @type {string} */ (names.get(key)))
  }
  return chunks
}

/** @returns {import('vite').Plugin} */
export function startUpChunks() {
  /** @type {Map<string, string>} */
  let chunks = new Map()
  return {
    name: 'start-up-chunks',
    // Half of zod is its messages in other languages.
    load: (id) => (fileOf(id).endsWith('/zod/v4/locales/index.js') ? "export { default as en } from './en.js'" : null),
    // A module's URL stays that of its own file, since threads load it by that, and it finds its neighbours from there.
    transform(code, id) {
      if (!isOwn(id) || !code.includes('import.meta')) return null
      if (fileOf(id).startsWith('engine/') && /import\.meta\.(dirname|filename)/.test(code))
        this.error('A module of the engine may be built into another folder, so use import.meta.url.')
      const url = `(new URL("${DIST}/${fileOf(id).replace(/ts$/, 'js')}", import.meta.url).href)`
      return { code: code.replaceAll('import.meta.url', url), map: null }
    },
    buildEnd() {
      chunks = assignChunks([...this.getModuleIds()], (id) => this.getModuleInfo(id)?.importedIds ?? [])
    },
    outputOptions: (options) => ({
      ...options,
      chunkFileNames: '[name].chunk.js',
      minifyInternalExports: false,
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [{ name: (id) => chunks.get(id) ?? builtInOf(id)?.replace(/^@?/, 'engine/libraries/') }],
      },
    }),
    renderChunk(code, { fileName }) {
      const toDist = path.posix.relative(path.posix.dirname(fileName), '.') || '.'
      return code.includes(DIST) ? { code: code.replaceAll(DIST, toDist), map: null } : null
    },
  }
}
