// Shared by the npm scripts. It runs before anything is installed, so it imports only Node's own modules.
import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'

export const root = path.resolve(import.meta.dirname, '..')
/** npm runs its scripts in the project's folder, but the user's paths are meant from where they typed them. */
export const userFolder = process.env.INIT_CWD ?? process.cwd()

/** @typedef {'dependencies' | 'devDependencies' | 'optionalDependencies'} DependencyKind */
/** @typedef {{ version: string } & Partial<Record<DependencyKind, Record<string, string>>>} Manifest */

/**
 * @param {string} file
 * @returns {unknown}
 */
export function readJson(file) {
  return JSON.parse(readFileSync(path.resolve(root, file), 'utf8'))
}

/** @typedef {import('node:child_process').ExecFileSyncOptions} StepOptions */

/** @type {StepOptions} A step runs in the project's folder, with all of its output on stderr. */
const STEP = { cwd: root, stdio: ['ignore', 2, 2] }

/**
 * Runs no install scripts: every dependency ships its binaries, and our callers build just what they need.
 * @param {string[]} args
 * @param {StepOptions} [options]
 */
function runNpm(args, options) {
  const npm = process.env.npm_execpath
  const quiet = [...args, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']
  if (npm?.endsWith('npm-cli.js')) return execFileSync(process.execPath, [npm, ...quiet], { ...STEP, ...options })
  return execFileSync('npm', quiet, { ...STEP, shell: process.platform === 'win32', ...options })
}

/** The direct dependencies that are absent, or not at the version that the lock file names. */
export function missingDependencies(folder = root) {
  const lock = /** @type {{ packages: Record<string, Manifest> }} */ (readJson(path.join(folder, 'package-lock.json')))
  const { dependencies, devDependencies, optionalDependencies } = lock.packages['']
  return Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies }).filter((name) => {
    const file = path.join(folder, 'node_modules', name, 'package.json')
    const wanted = lock.packages[`node_modules/${name}`].version
    return !existsSync(file) || /** @type {Manifest} */ (readJson(file)).version !== wanted
  })
}

export function installDependencies() {
  const [major, minor] = process.versions.node.split('.').map(Number)
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new Error(`Batchscope needs Node 20.19 or later, and this is ${process.version}.\nInstall a newer Node.`)
  }
  if (missingDependencies().length === 0) return
  console.error('Installing the npm packages that package-lock.json lists.')
  runNpm(['install', '--no-save', '--include=dev'])
}

export const ELECTRON_VITE = path.join(root, 'node_modules/electron-vite/bin/electron-vite.js')

export function build() {
  execFileSync(process.execPath, [ELECTRON_VITE, 'build', '--logLevel=error'], STEP)
}

/** @param {string} output the last file that a build writes */
function isStale(output) {
  const builtAt = statSync(path.join(root, output), { throwIfNoEntry: false })?.mtimeMs ?? 0
  const sources = ['engine', 'src', 'scripts'].flatMap((folder) =>
    readdirSync(path.join(root, folder), { recursive: true, encoding: 'utf8' }).map((file) => `${folder}/${file}`),
  )
  return [...sources, ...readdirSync(root)]
    .filter((file) => /\.(tsx?|mjs|css|html|json)$/.test(file))
    .some((file) => statSync(path.join(root, file)).mtimeMs > builtAt)
}

export function buildAppIfStale() {
  if (isStale('dist/src/renderer/index.html')) build()
}

/** What is packed is built from nothing, and has type declarations. */
export function buildPackageIfStale() {
  if (!isStale('dist/engine/index.d.ts')) return
  rmSync(path.join(root, 'dist'), { recursive: true, force: true })
  build()
  execFileSync(process.execPath, ['node_modules/typescript-native/bin/tsc', '-p', 'tsconfig.types.json'], STEP)
}

/** The npm package's files, from which the app and the wheel are made too. */
export function shippedFiles() {
  /** @type {unknown} */
  const listing = JSON.parse(runNpm(['pack', '--dry-run', '--json'], { stdio: ['ignore', 'pipe', 2] }).toString())
  const [{ files }] = Object.values(/** @type {Record<string, { files: { path: string }[] }>} */ (listing))
  return files.map((file) => file.path)
}

/** The product's own way to find and start Electron, once it is built. */
export async function launcher() {
  /** @type {object[]} */
  const modules = await Promise.all(
    ['commands', 'launch', 'system'].map(
      (name) => import(pathToFileURL(`${root}/dist/engine/cli/electron/${name}.js`).href),
    ),
  )
  /** @type {unknown} */
  const merged = Object.assign({}, ...modules)
  return /** @type {Launcher} */ (merged)
}

/**
 * @typedef {typeof import('../engine/cli/electron/commands.js') &
 *   typeof import('../engine/cli/electron/launch.js') &
 *   typeof import('../engine/cli/electron/system.js')} Launcher
 */

/** Points this process's children at Electron, and gives its folder. */
export async function useElectron() {
  const { folder, executable } = (await launcher()).readyElectron()
  Object.assign(process.env, { ELECTRON_OVERRIDE_DIST_PATH: folder, ELECTRON_EXEC_PATH: executable })
  return folder
}

/**
 * Runs a Node script on this terminal, and gives its exit status.
 * @param {string[]} args
 * @param {{ cwd: string, needsDisplay?: boolean }} options
 */
export async function runNode(args, { cwd, needsDisplay }) {
  const { onSomeDisplay, runAttached } = await launcher()
  const command = [process.execPath, ...args]
  const [program, ...rest] = needsDisplay ? onSomeDisplay(command) : command
  return runAttached(program, rest, { cwd })
}

/**
 * Runs a script's body, and exits with the status that it gives.
 * @param {() => Promise<number | void> | number | void} body
 */
export async function main(body) {
  try {
    process.exitCode = (await body()) ?? 0
  } catch (error) {
    console.error(process.env.BATCHSCOPE_DEBUG ? error : `Error: ${/** @type {Error} */ (error).message}`)
    process.exitCode = 1
  }
}
