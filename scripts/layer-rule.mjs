import path from 'node:path'

const root = path.resolve(import.meta.dirname, '..')

/** A folder may import itself and the rows below its own. */
const LAYERS = [
  ['e2e', 'bench'],
  ['src/renderer'],
  ['src/main'],
  ['src/preload'],
  ['engine/cli'],
  ['engine'],
  ['engine/service'],
  ['engine/adopt', 'engine/tune'],
  ['engine/watch'],
  ['engine/export', 'engine/inspect'],
  ['engine/loader'],
  ['engine/config'],
  ['engine/collate'],
  ['engine/ops'],
  ['engine/formats'],
  ['engine/hosted'],
  ['engine/media'],
  ['engine/storage'],
  ['engine/sampling'],
  ['engine/dataset'],
  ['engine/codegen'],
  ['engine/tensor'],
  ['engine/runtime'],
  ['engine/errors'],
]

/** What the sandboxed renderer may import at run time. From anywhere else it takes only types. */
const RENDERER_VALUES = [
  /^engine\/(adopt\/wording|watch\/report)/,
  /^src\/preload\//,
  /^engine\/(errors\/|hosted\/reference|service\/(calls\/|contract|events))/,
  /^engine\/(config\/(?!file|probe)|ops\/(schemas|recipes|batch\/schema|audio\/rates)|(ops|sampling)\/registry|\w+\/(table-)?options)/,
]

/** @param {string} file */
function layerOf(file) {
  const [folder] = LAYERS.flat()
    .filter((candidate) => file.startsWith(`${candidate}/`))
    .sort((a, b) => b.length - a.length)
  return { folder, row: LAYERS.findIndex((row) => row.includes(folder)) }
}

/**
 * @param {string} file
 * @param {string} specifier
 * @param {boolean} typesOnly
 * @returns {string | undefined} why the import is refused
 */
export function checkImport(file, specifier, typesOnly) {
  const inRenderer = file.startsWith('src/renderer/')
  if (!specifier.startsWith('.')) {
    if (file.startsWith('engine/') && specifier === 'electron') return 'The engine never imports Electron.'
    if (specifier.startsWith('@tensorflow/') && file !== 'engine/tfjs.ts') return 'Only tfjs.ts imports TensorFlow.js.'
    if (file.startsWith('engine/formats/') && /^(node:)?fs\b/.test(specifier))
      return 'Formats read through engine/storage.'
    if (inRenderer && /^(node:|electron$)/.test(specifier)) return 'The renderer is sandboxed.'
    return undefined
  }
  const target = path.posix.join(path.posix.dirname(file), specifier)
  const from = layerOf(file)
  const to = layerOf(target)
  if (from.row < 0 || to.row < 0 || from.folder === to.folder) return undefined
  if (to.row <= from.row) return `${from.folder} may not import ${to.folder}: see docs/architecture.md.`
  if (inRenderer && !typesOnly && !RENDERER_VALUES.some((allowed) => allowed.test(target))) {
    return 'From the engine, the renderer imports only types, errors, the call table and the config schema.'
  }
  if (/^src\/(main|preload)\//.test(file) && target.startsWith('engine/') && to.folder !== 'engine/service') {
    return 'Of the engine, the main process imports only the service.'
  }
  return undefined
}

/** @type {import('eslint').Rule.RuleModule} */
export const layerRule = {
  create(context) {
    const file = path.relative(root, context.filename).split(path.sep).join('/')
    /** @param {import('eslint').Rule.Node & { source?: unknown, importKind?: string, exportKind?: string }} node */
    const check = (node) => {
      const specifier = /** @type {{ value?: unknown } | null} */ (node.source)?.value
      if (typeof specifier !== 'string') return
      const message = checkImport(file, specifier, (node.importKind ?? node.exportKind) === 'type')
      if (message) context.report({ node, message })
    }
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    }
  },
}
