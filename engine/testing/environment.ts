import { spawnSync, type SpawnSyncOptions } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'

export const projectRoot = path.resolve(import.meta.dirname, '../..')
export const cliPath = path.join(projectRoot, 'dist/engine/cli/main.js')

/** An optional resource. Tests skip without it, except under `.ci/run`, which allows no skip. */
function optional(what: string, location: string | undefined): string {
  if (location && existsSync(location)) return location
  if (process.env.BATCHSCOPE_NO_SKIP) throw new Error(`${what} is required in CI, and was not found`)
  return ''
}

/** The public datasets, or '' when absent: `describe.skipIf(!realData)`. */
export const realData = optional('BATCHSCOPE_DATA', process.env.BATCHSCOPE_DATA)
export const fashionMnist = optional(
  'Fashion-MNIST',
  process.env.BATCHSCOPE_FASHION_MNIST ?? '/usr/share/datasets/fashion-mnist',
)
/** A Python with torch, torchvision, Pillow, pyarrow and datasets, or '' when absent. */
export const python = optional('BATCHSCOPE_PYTHON', process.env.BATCHSCOPE_PYTHON)
/**
 * Stands in for `python`, and for `sys.executable` within it, with torch and torchvision already imported. What it runs
 * is a fork of a server, so use `python` itself to test imports, start-up, signals or the tree of processes.
 */
export const warmPython = process.env.BATCHSCOPE_TEST_TORCH ?? python
/** The same, with Lightning and Accelerate too. */
export const warmLightning = process.env.BATCHSCOPE_TEST_LIGHTNING ?? python

/** A new folder holding `files`, removed when the test run ends. */
export function scratchFolder(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(path.join(process.env.BATCHSCOPE_TEST_SCRATCH ?? tmpdir(), 'case-'))
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    writeFileSync(path.join(folder, name), content)
  }
  return folder
}

export function run(command: string, args: string[], options: SpawnSyncOptions = {}) {
  return spawnSync(command, args, { maxBuffer: 1 << 30, timeout: 300_000, ...options, encoding: 'utf8' })
}

export function runCli(args: string[], options: SpawnSyncOptions = {}) {
  return run(process.execPath, [cliPath, ...args], options)
}

const printedBy =
  (program: string) =>
  (code: string, args: string[] = [], options: SpawnSyncOptions = {}): string => {
    const result = run(program, ['-c', code, ...args], options)
    if (result.status !== 0) throw new Error(`Python failed:\n${result.stderr}`)
    return result.stdout
  }

/** Runs Python code and returns what it printed. */
export const runPython = printedBy(python)
/** The same in `warmPython`, for code that needs torch. */
export const runTorch = printedBy(warmPython)
