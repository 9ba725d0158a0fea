import { existsSync } from 'node:fs'
import path from 'node:path'
import { openDawn } from '../dawn.js'

// `npm test` sets this too; here it serves a test file that is run by itself.
const swiftShader = path.join(process.env.ELECTRON_OVERRIDE_DIST_PATH ?? '', 'vk_swiftshader_icd.json')
if (existsSync(swiftShader)) process.env.VK_ICD_FILENAMES ??= swiftShader

async function findAdapter() {
  try {
    const collator = await openDawn(0)
    await collator.close()
    return collator.metrics().adapter
  } catch (error) {
    if (process.env.BATCHSCOPE_NO_SKIP || Object(error).code !== 'GPU_UNAVAILABLE') throw error
    return undefined
  }
}

/** Dawn's adapter, for `describe.skipIf(!dawnAdapter)`. Under `.ci/run`, having none is a failure. */
export const dawnAdapter = await findAdapter()
