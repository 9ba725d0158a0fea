import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { python } from '../environment.js'

const TORCH = ['torch', 'torchvision']
const PRELOADED = { torch: TORCH, lightning: [...TORCH, 'lightning', 'accelerate'] }
/** Leaves `__main__` empty, for the programs that the server runs. */
const RUN_SERVER = "__import__('runpy').run_path(__import__('sys').argv.pop(1))"

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`

async function startServer(launcher: string, modules: string[]) {
  const address = `${launcher}.socket`
  const client = [python, '-I', '-S', path.join(import.meta.dirname, 'client.py'), address].map(quoted).join(' ')
  writeFileSync(launcher, `#!/bin/sh\nexec ${client} "$0" "$@"\n`, { mode: 0o755 })
  const args = ['-B', '-u', '-c', RUN_SERVER, path.join(import.meta.dirname, 'server.py'), address, ...modules]
  const server = spawn(python, args, { cwd: path.dirname(launcher), stdio: ['pipe', 'pipe', 'inherit'] })
  const exited = once(server, 'exit')
  await once(server.stdout, 'readable')
  return () => {
    server.stdin.end()
    return exited
  }
}

/**
 * Makes `warmPython` and `warmLightning` quick, for the processes that this one starts from now on. Their servers
 * import nothing until they are first used. Returns what stops them.
 */
export async function startWarmPythons(folder: string) {
  // Elsewhere it is not safe to fork once torch is imported.
  const kinds = python && process.platform === 'linux' ? Object.entries(PRELOADED) : []
  const stops = await Promise.all(
    kinds.map(([name, modules]) => {
      const launcher = (process.env[`BATCHSCOPE_TEST_${name.toUpperCase()}`] = path.join(folder, `python-${name}`))
      return startServer(launcher, modules)
    }),
  )
  return () => Promise.all(stops.map((stop) => stop()))
}
