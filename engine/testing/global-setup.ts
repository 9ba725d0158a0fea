import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { getPriority, setPriority, tmpdir } from 'node:os'
import path from 'node:path'
import { startWarmPythons } from './warm/start.js'

export default async function setup() {
  // `npm test` has built everything, and another runner may be using it.
  if (!process.env.BATCHSCOPE_TEST_BUILT) {
    const build = ['node_modules/electron-vite/bin/electron-vite.js', 'build', '--mode=engine', '--logLevel=error']
    execFileSync(process.execPath, build, { stdio: 'inherit' })
  }
  // The app's tests run one at a time beside these, and would otherwise go on long after them with a core idle.
  setPriority(Math.min(19, getPriority() + 4))
  const scratch = mkdtempSync(path.join(tmpdir(), 'batchscope-test-'))
  process.env.BATCHSCOPE_TEST_SCRATCH = scratch
  // Tests reach no outside host, and reading certificates would triple the time that each Node takes to start.
  delete process.env.NODE_EXTRA_CA_CERTS
  // The idle threads of torch and NumPy spin, and other tests need the cores.
  process.env.OMP_NUM_THREADS = '1'
  const stopWarmPythons = await startWarmPythons(scratch)
  return async () => {
    await stopWarmPythons()
    rmSync(scratch, { recursive: true, force: true })
  }
}
