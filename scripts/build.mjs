// Builds dist/. Name parts (engine, app, types) to build only those.
import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { build } from 'esbuild'
import { buildApp } from './build-app.mjs'

const root = path.resolve(import.meta.dirname, '..')
const require = createRequire(import.meta.url)
process.chdir(root)

/**
 * Compiles a folder file by file, so that worker threads load modules by the paths that the source uses.
 * @param {string} folder
 */
async function transpile(folder) {
  const entryPoints = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((file) => path.posix.join(folder, ...file.split(path.sep)))
    .filter((file) => file.endsWith('.ts') && !/\.(test|d)\.ts$|\/(assembly|testing)\//.test(file))
  await build({ entryPoints, outbase: '.', outdir: 'dist', format: 'esm', target: 'node20', sourcemap: true })
}

function compileKernel() {
  const folder = 'engine/ops/kernels/assembly'
  const output = 'dist/engine/ops/kernels/image.wasm'
  if (!existsSync(folder)) return
  const edited = Math.max(...readdirSync(folder).map((file) => statSync(path.join(folder, file)).mtimeMs))
  if (existsSync(output) && statSync(output).mtimeMs > edited) return
  const flags = ['-O3', '--noAssert', '--enable', 'simd', '--runtime', 'stub', '--use', 'abort=']
  const compiler = path.join(path.dirname(require.resolve('assemblyscript/package.json')), 'bin/asc.js')
  execFileSync(process.execPath, [compiler, `${folder}/index.ts`, '-o', output, ...flags], { stdio: 'inherit' })
}

async function writeJsonSchema() {
  const url = pathToFileURL('dist/engine/config/json-schema.js').href
  /** @type {{ configJsonSchema: () => unknown }} */
  // eslint-disable-next-line @typescript-eslint/no-unsafe-assignment -- the module exists only once it is built
  const { configJsonSchema } = await import(url)
  writeFileSync('dist/loader.schema.json', JSON.stringify(configJsonSchema(), null, 2))
}

/** @type {Record<string, () => Promise<void> | void>} */
const parts = {
  async engine() {
    await transpile('engine')
    compileKernel()
    await writeJsonSchema()
    if (existsSync('dist/engine/cli/main.js')) chmodSync('dist/engine/cli/main.js', 0o755)
  },
  app: () => buildApp(transpile),
  types() {
    execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), '-p', 'tsconfig.types.json'], {
      stdio: 'inherit',
    })
  },
}

const named = process.argv.slice(2)
if (named.length === 0) rmSync('dist', { recursive: true, force: true })
mkdirSync('dist', { recursive: true })
for (const part of named.length > 0 ? named : Object.keys(parts)) await parts[part]()
