import { execFileSync } from 'node:child_process'
import { chmodSync, cpSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import path from 'node:path'

/** Each kernel's folder of sources, by the file that it becomes. */
const KERNELS = {
  'dist/engine/ops/kernels/image.wasm': 'engine/ops/kernels/assembly',
  'dist/engine/media/jpeg/scan.wasm': 'engine/media/jpeg/assembly',
  'dist/engine/media/png/filters.wasm': 'engine/media/png/assembly',
}
/** What more than one kernel uses. */
const SHARED_SOURCES = 'engine/runtime/assembly'
const GPU_PAGE = 'src/main/gpu/page.html'

/** @param {string[]} args */
function node(...args) {
  return execFileSync(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] })
}

/** @param {string} folder */
const filesIn = (folder) => readdirSync(folder).map((file) => path.resolve(folder, file))

/**
 * @param {string} kernel
 * @param {string} source
 */
function compileKernel(kernel, source) {
  const builtAt = statSync(kernel, { throwIfNoEntry: false })?.mtimeMs ?? 0
  if ([source, SHARED_SOURCES].flatMap(filesIn).every((file) => statSync(file).mtimeMs < builtAt)) return
  // Warning 112 is about handing vectors to JavaScript, and is given for what one kernel file exports to another too.
  const flags = [
    '-O3',
    '--noAssert',
    '--enable',
    'simd',
    '--runtime',
    'stub',
    '--use',
    'abort=',
    '--disableWarning',
    '112',
  ]
  // Optimising the compiler's own WebAssembly would take longer than running it. Without source maps it starts twice.
  const compiler = ['--liftoff-only', '--enable-source-maps', 'node_modules/assemblyscript/bin/asc.js']
  node(...compiler, `${source}/index.ts`, '-o', kernel, ...flags)
}

function writeJsonSchema() {
  const print = `import('./dist/engine/config/json-schema.js')
    .then(({ configJsonSchema }) => console.log(JSON.stringify(configJsonSchema(), null, 2)))`
  writeFileSync('dist/loader.schema.json', node('--eval', print))
}

/**
 * Adds to dist/ what is no module: the SIMD kernels, the GPU window's page and the config's JSON Schema.
 * @returns {import('vite').Plugin}
 */
export function besideModules() {
  return {
    name: 'beside-modules',
    buildStart() {
      const sources = [...Object.values(KERNELS), SHARED_SOURCES].flatMap(filesIn)
      for (const file of [...sources, path.resolve(GPU_PAGE)]) this.addWatchFile(file)
    },
    writeBundle() {
      for (const [kernel, source] of Object.entries(KERNELS)) compileKernel(kernel, source)
      cpSync(GPU_PAGE, `dist/${GPU_PAGE}`)
      writeJsonSchema()
      chmodSync('dist/engine/cli/main.js', 0o755)
    },
  }
}
