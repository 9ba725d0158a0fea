import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { beforeAll, expect, test } from 'vitest'
import { exportConfig } from '../../export/testing/exports.js'
import { cliPath, scratchFolder, warmLightning, warmPython } from '../../testing/environment.js'

/** Keeps the ranks of a job on this machine, and on one thread each. */
export const loopback = {
  MASTER_ADDR: '127.0.0.1',
  GLOO_SOCKET_IFNAME: process.platform === 'darwin' ? 'lo0' : 'lo',
  OMP_NUM_THREADS: '1',
}

/** Answers exporting.py: with nothing, or with the error. */
async function serveExports(address: string) {
  const server = createServer((socket) => {
    createInterface(socket).once('line', (line) => {
      exportConfig(...(JSON.parse(line) as Parameters<typeof exportConfig>)).then(
        () => socket.end(),
        (error: unknown) => socket.end(String(error)),
      )
    })
  })
  await once(server.listen(address), 'listening')
  return server
}

/** Runs pytest files in one warm Python, and reports each of their functions as a test. */
export function pytestCases(...files: string[]) {
  const source = files.map((file) => readFileSync(file, 'utf8')).join('\n')
  const names = [...source.matchAll(/^def (test_\w+)/gm)].map(([, name]) => name)
  const python = /^(import|from) \w*lightning\b/m.test(source) ? warmLightning : warmPython
  let report = ''

  beforeAll(async () => {
    const flags = ['-rA', '--tb=short', '--show-capture=no', '-p', 'no:cacheprovider', '--basetemp', scratchFolder()]
    const env = {
      ...process.env,
      PYTHONPATH: [path.dirname(import.meta.dirname), import.meta.dirname].join(path.delimiter),
      PYTHONDONTWRITEBYTECODE: '1',
      PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1',
      ...loopback,
      BATCHSCOPE_NODE: process.execPath,
      BATCHSCOPE_CLI: cliPath,
      BATCHSCOPE_TEST_EXPORTS: path.join(scratchFolder(), 'exports'),
    }
    const server = await serveExports(env.BATCHSCOPE_TEST_EXPORTS)
    report = await new Promise((resolve) => {
      const options = { env, timeout: 600_000, maxBuffer: 1 << 30 }
      execFile(python, ['-m', 'pytest', ...flags, ...files], options, (_, stdout, stderr) => resolve(stdout + stderr))
    })
    server.close()
  }, 600_000)

  test.each(names)('%s', (name) => {
    const results = [...report.matchAll(new RegExp(`^([A-Z]+) \\S*::${name}\\b`, 'gm'))].map(([, result]) => result)
    expect(new Set(results), report).toEqual(new Set(['PASSED']))
  })
}
