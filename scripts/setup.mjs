// Shared by the npm scripts. It runs before anything is installed, so it imports only Node's own modules.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { announce, runAttached, runStep, SetupError } from '../engine/cli/electron/commands.mjs'
import { readyElectron } from '../engine/cli/electron/launch.mjs'
import { onSomeDisplay } from '../engine/cli/electron/system.mjs'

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

/**
 * Runs no install scripts: every dependency ships its binaries, and our callers build just what they need.
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function runNpm(args, options) {
  const npm = process.env.npm_execpath
  const quiet = [...args, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']
  if (npm?.endsWith('npm-cli.js')) return runStep(process.execPath, [npm, ...quiet], { cwd: root, ...options })
  return runStep('npm', quiet, { cwd: root, shell: process.platform === 'win32', ...options })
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
    throw new SetupError(`Batchscope needs Node 20.19 or later, and this is ${process.version}.\nInstall a newer Node.`)
  }
  if (missingDependencies().length === 0) return
  announce('Installing the npm packages that package-lock.json lists.')
  runNpm(['install', '--no-save', '--include=dev'])
}

/** @param {string[]} parts none for a full build from nothing */
export function build(...parts) {
  runStep(process.execPath, [path.join(root, 'scripts/build.mjs'), ...parts])
}

/** A full build, unless one is newer than all the source. */
export function buildIfStale() {
  // The declarations are the last step of a full build.
  const builtAt = statSync(path.join(root, 'dist/engine/index.d.ts'), { throwIfNoEntry: false })?.mtimeMs ?? 0
  const sources = ['engine', 'src', 'scripts'].flatMap((folder) => [
    folder,
    ...readdirSync(path.join(root, folder), { recursive: true, encoding: 'utf8' }).map((file) => `${folder}/${file}`),
  ])
  const settings = readdirSync(root).filter((file) => file.endsWith('.json'))
  if ([...sources, ...settings].some((file) => statSync(path.join(root, file)).mtimeMs > builtAt)) build()
}

/** Points this process's children at Electron, and gives its folder. */
export function useElectron() {
  return (process.env.ELECTRON_OVERRIDE_DIST_PATH = readyElectron().folder)
}

/**
 * Runs a Node script that opens windows, and gives its exit status.
 * @param {string[]} args
 * @param {string} cwd
 */
export function runOnDisplay(args, cwd) {
  const [program, ...rest] = onSomeDisplay([process.execPath, ...args])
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
    if (!(error instanceof SetupError)) throw error
    announce(`Error: ${error.message}`)
    process.exitCode = 1
  }
}
