import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { startWarmPythons } from '../../engine/testing/warm/start.js'

/** One scratch folder and one cache for the whole run, so that the demo dataset is drawn once. */
export default async function setup() {
  const scratch = mkdtempSync(path.join(tmpdir(), 'batchscope-e2e-'))
  process.env.BATCHSCOPE_TEST_SCRATCH = scratch
  process.env.BATCHSCOPE_CACHE = path.join(scratch, 'cache')
  // npm's cache has every package by now, and it would fetch them all again.
  Object.assign(process.env, { npm_config_prefer_offline: 'true', npm_config_audit: 'false' })
  // The idle threads of torch and NumPy spin, and other tests need the cores.
  process.env.OMP_NUM_THREADS = '1'
  const stopWarmPythons = await startWarmPythons(scratch)
  return async () => {
    await stopWarmPythons()
    rmSync(scratch, { recursive: true, force: true })
  }
}
