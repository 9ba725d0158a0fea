import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'

/** One scratch folder and one cache for the whole run, so that the demo dataset is drawn once. */
export default function setup() {
  const scratch = mkdtempSync(path.join(tmpdir(), 'batchscope-e2e-'))
  process.env.BATCHSCOPE_TEST_SCRATCH = scratch
  process.env.BATCHSCOPE_CACHE = path.join(scratch, 'cache')
  return () => rmSync(scratch, { recursive: true, force: true })
}
