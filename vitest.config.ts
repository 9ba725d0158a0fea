import path from 'node:path'
import type { ProjectConfig } from 'vitest/node'
import { defineConfig, type Plugin } from 'vitest/config'

const root = import.meta.dirname

/** Tests import the built engine: worker threads load it too, and both sides must share one copy of each class. */
const builtEngine: Plugin = {
  name: 'built-engine',
  enforce: 'pre',
  resolveId(source, importer) {
    if (!importer || !source.startsWith('.') || !source.endsWith('.js')) return null
    const file = path.relative(root, path.resolve(path.dirname(importer), source))
    const folders = file.split(path.sep)
    return folders[0] === 'engine' && !folders.includes('testing') ? path.join(root, 'dist', file) : null
  },
}

const TESTS = '{engine,src,scripts}/**/*.test.ts'
/** These leave nothing running and mock no module, so they can share a process with its loaded and compiled engine. */
const SHARING = '{engine/{codegen,config,dataset,errors,formats,inspect,media,ops,sampling,tensor},src}/**/*.test.ts'

const project = (test: ProjectConfig) => ({
  plugins: [builtEngine],
  test: {
    setupFiles: 'engine/testing/setup.ts',
    server: { deps: { external: [/\/dist\//] } },
    testTimeout: 300_000,
    hookTimeout: 300_000,
    ...test,
  },
})

export default defineConfig({
  test: {
    globalSetup: 'engine/testing/global-setup.ts',
    maxWorkers: 2,
    projects: [
      project({ name: 'isolated', include: [TESTS], exclude: [SHARING] }),
      project({ name: 'sharing', include: [SHARING], isolate: false }),
    ],
  },
})
