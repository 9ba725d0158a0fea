// Runs before each test file. Some files share a process, so each leaves it as it was.
import { afterAll, vi } from 'vitest'
import { scratchFolder } from './environment.js'
import { reuseOpeningThreads } from './opening-threads.js'

const variables = { ...process.env }
// Each opening looks over the whole cache, so one for the run would grow ever slower.
process.env.BATCHSCOPE_CACHE = scratchFolder()
const endOpeningThreads = reuseOpeningThreads()

afterAll(async () => {
  await endOpeningThreads()
  vi.restoreAllMocks()
  vi.unstubAllEnvs().resetModules()
  for (const name of Object.keys(process.env)) if (!(name in variables)) Reflect.deleteProperty(process.env, name)
  Object.assign(process.env, variables)
})
