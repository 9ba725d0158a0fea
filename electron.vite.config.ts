import { readdirSync } from 'node:fs'
import path from 'node:path'
import react from '@vitejs/plugin-react'
import { defineConfig, type UserConfig } from 'electron-vite'
import manifest from './package.json' with { type: 'json' }
import { besideModules } from './scripts/beside-modules.mjs'

function modulesIn(...folders: string[]): string[] {
  return folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => `${folder}/${file}`))
    .map((file) => file.replaceAll(path.sep, '/'))
    .filter(
      (file) => file.endsWith('.ts') && !/\.(test|d)\.ts$|\/(assembly|testing)\/|(preload|bridge)\.ts$/.test(file),
    )
}

/** One output file for each module: threads load them by path, and the app runs the same files as the CLI. */
function nodeModules(...folders: string[]): UserConfig['main'] {
  return {
    plugins: [besideModules()],
    build: {
      target: 'node20',
      outDir: 'dist',
      emptyOutDir: false,
      sourcemap: true,
      externalizeDeps: { include: Object.keys({ ...manifest.devDependencies, ...manifest.optionalDependencies }) },
      rolldownOptions: {
        input: modulesIn(...folders),
        preserveEntrySignatures: 'strict',
        output: { preserveModules: true, preserveModulesRoot: '.', entryFileNames: '[name].js', topLevelVar: false },
      },
    },
  }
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
    chunkSizeWarningLimit: 2000,
  },
}

// `--mode engine` builds only what the CLI and the unit tests need, and `--mode bench` adds the benchmark.
export default defineConfig(({ mode }) => {
  if (mode === 'engine') return { main: nodeModules('engine') }
  return {
    main: nodeModules('engine', 'src/main', 'src/preload', ...(mode === 'bench' ? ['bench'] : [])),
    preload,
    renderer,
  }
})
