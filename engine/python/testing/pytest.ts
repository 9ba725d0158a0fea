import { readFileSync } from 'node:fs'
import path from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { cliPath, python, run, scratchFolder } from '../../testing/environment.js'

/** Keeps the ranks of a job on this machine, and on one thread each. */
export const loopback = {
  MASTER_ADDR: '127.0.0.1',
  GLOO_SOCKET_IFNAME: process.platform === 'darwin' ? 'lo0' : 'lo',
  OMP_NUM_THREADS: '1',
}

/** Runs pytest files in one process, since importing torch is slow, and reports each of their functions as a test. */
export function pytestCases(...files: string[]) {
  const source = files.map((file) => readFileSync(file, 'utf8')).join('\n')
  const names = [...source.matchAll(/^def (test_\w+)/gm)].map(([, name]) => name)
  let report = ''

  beforeAll(() => {
    const flags = ['-rA', '--tb=short', '--show-capture=no', '-p', 'no:cacheprovider', '--basetemp', scratchFolder()]
    const env = {
      ...process.env,
      PYTHONPATH: path.dirname(import.meta.dirname),
      PYTHONDONTWRITEBYTECODE: '1',
      ...loopback,
      BATCHSCOPE_NODE: process.execPath,
      BATCHSCOPE_CLI: cliPath,
    }
    const { stdout, stderr } = run(python, ['-m', 'pytest', ...flags, ...files], { env, timeout: 600_000 })
    report = stdout + stderr
  }, 600_000)

  test.each(names)('%s', (name) => {
    const results = [...report.matchAll(new RegExp(`^([A-Z]+) \\S*::${name}\\b`, 'gm'))].map(([, result]) => result)
    expect(new Set(results), report).toEqual(new Set(['PASSED']))
  })
}
