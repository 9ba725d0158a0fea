import { readdirSync } from 'node:fs'
import path from 'node:path'
import react from '@vitejs/plugin-react'
import { defineConfig, type UserConfig } from 'electron-vite'
import manifest from './package.json' with { type: 'json' }
import { besideModules } from './scripts/beside-modules.mjs'
import { BUILT_IN, startUpChunks } from './scripts/start-up-chunks.mjs'

function modulesIn(...folders: string[]): string[] {
  return folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => `${folder}/${file}`))
    .map((file) => file.replaceAll(path.sep, '/'))
    .filter(
      (file) => file.endsWith('.ts') && !/\.(test|d)\.ts$|\/(assembly|testing)\/|(preload|bridge)\.ts$/.test(file),
    )
}

const modules = modulesIn('engine', 'src/main', 'src/preload', 'bench')

/** Each module has a file at its own path: threads and tests load them by it, and the app runs the same files as the CLI. */
const main: UserConfig['main'] = {
  plugins: [startUpChunks(), besideModules()],
  build: {
    target: 'node20',
    outDir: 'dist',
    emptyOutDir: false,
    sourcemap: true,
    externalizeDeps: {
      include: Object.keys({ ...manifest.devDependencies, ...manifest.optionalDependencies }),
      exclude: BUILT_IN,
    },
    rolldownOptions: {
      input: Object.fromEntries(modules.map((file) => [file.replace(/\.ts$/, ''), file])),
      preserveEntrySignatures: 'allow-extension',
      output: { entryFileNames: '[name].js', topLevelVar: false },
    },
  },
}

/** A preload must be one CommonJS file. */
const preload: UserConfig['preload'] = {
  build: {
    target: 'node20',
    outDir: 'dist',
    emptyOutDir: false,
    externalizeDeps: false,
    isolatedEntries: true,
    rolldownOptions: {
      input: { 'src/preload/bridge': 'src/preload/bridge.ts', 'src/main/gpu/preload': 'src/main/gpu/preload.ts' },
      output: { format: 'cjs', entryFileNames: '[name].cjs' },
    },
  },
}

const renderer: UserConfig['renderer'] = {
  plugins: [react()],
  server: { host: '127.0.0.1' },
  // The page's policy allows no inlined font, and its protocol serves one flat folder.
  build: {
    target: 'chrome146',
    outDir: 'dist/src/renderer',
    assetsDir: '',
    assetsInlineLimit: 0,
    minify: true,
    license: { fileName: 'licences.txt' },
    chunkSizeWarningLimit: 2000,
  },
}

// `--mode engine` leaves out the windows' pages, which the CLI and the unit tests do not need.
export default defineConfig(({ mode }) => (mode === 'engine' ? { main } : { main, preload, renderer }))
