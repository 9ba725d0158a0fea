import { execFileSync } from 'node:child_process'
import { chmodSync, cpSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import path from 'node:path'

const KERNEL_SOURCE = 'engine/ops/kernels/assembly'
const KERNEL = 'dist/engine/ops/kernels/image.wasm'
const GPU_PAGE = 'src/main/gpu/page.html'

/** @param {string[]} args */
function node(...args) {
  return execFileSync(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] })
}

const kernelFiles = () => readdirSync(KERNEL_SOURCE).map((file) => path.resolve(KERNEL_SOURCE, file))

function compileKernel() {
  const builtAt = statSync(KERNEL, { throwIfNoEntry: false })?.mtimeMs ?? 0
  if (kernelFiles().every((file) => statSync(file).mtimeMs < builtAt)) return
  const flags = ['-O3', '--noAssert', '--enable', 'simd', '--runtime', 'stub', '--use', 'abort=']
  node('node_modules/assemblyscript/bin/asc.js', `${KERNEL_SOURCE}/index.ts`, '-o', KERNEL, ...flags)
}

function writeJsonSchema() {
  const print = `import('./dist/engine/config/json-schema.js')
    .then(({ configJsonSchema }) => console.log(JSON.stringify(configJsonSchema(), null, 2)))`
  writeFileSync('dist/loader.schema.json', node('--eval', print))
}

/**
 * Adds to dist/ what is no module: the SIMD kernel, the GPU window's page and the config's JSON Schema.
 * @returns {import('vite').Plugin}
 */
export function besideModules() {
  return {
    name: 'beside-modules',
    buildStart() {
      for (const file of [...kernelFiles(), path.resolve(GPU_PAGE)]) this.addWatchFile(file)
    },
    writeBundle() {
      compileKernel()
      cpSync(GPU_PAGE, `dist/${GPU_PAGE}`)
      writeJsonSchema()
      chmodSync('dist/engine/cli/main.js', 0o755)
    },
  }
}
