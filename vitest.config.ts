import path from 'node:path'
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

export default defineConfig({
  plugins: [builtEngine],
  test: {
    include: ['{engine,src,scripts}/**/*.test.ts'],
    globalSetup: 'engine/testing/global-setup.ts',
    server: { deps: { external: [/\/dist\//] } },
    maxWorkers: 2,
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
})
