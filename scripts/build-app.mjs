import { copyFileSync } from 'node:fs'
import { build } from 'esbuild'

/** @param {(folder: string) => Promise<void>} transpile */
export async function buildApp(transpile) {
  await transpile('src/main')
  await transpile('src/preload')
  // A preload must be one CommonJS file.
  await build({
    entryPoints: ['src/preload/bridge.ts', 'src/main/gpu/preload.ts'],
    outbase: '.',
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    platform: 'node',
    bundle: true,
    format: 'cjs',
    target: 'chrome146',
    external: ['electron'],
  })
  await build({
    entryPoints: ['src/renderer/index.tsx'],
    outdir: 'dist/src/renderer',
    bundle: true,
    minify: true,
    target: 'chrome146',
    loader: { '.woff2': 'file' },
    define: { 'process.env.NODE_ENV': '"production"' },
  })
  copyFileSync('src/renderer/index.html', 'dist/src/renderer/index.html')
  copyFileSync('src/main/gpu/page.html', 'dist/src/main/gpu/page.html')
}
