import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'

export default function setup() {
  // `npm test` has built everything, and another runner may be using it.
  if (!process.env.BATCHSCOPE_TEST_BUILT) {
    const build = ['node_modules/electron-vite/bin/electron-vite.js', 'build', '--mode=engine', '--logLevel=error']
    execFileSync(process.execPath, build, { stdio: 'inherit' })
  }
  const scratch = mkdtempSync(path.join(tmpdir(), 'batchscope-test-'))
  process.env.BATCHSCOPE_TEST_SCRATCH = scratch
  process.env.BATCHSCOPE_CACHE = path.join(scratch, 'cache')
  return () => {
    rmSync(scratch, { recursive: true, force: true })
  }
}
