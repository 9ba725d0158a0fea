// npm run package [-- --installers] builds the desktop app for this system into release/.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { builderConfig } from './builder-config.mjs'
import {
  buildPackageIfStale,
  installDependencies,
  main,
  readJson,
  root,
  runNpm,
  shippedFiles,
  useElectron,
} from './setup.mjs'

const release = path.join(root, 'release')

/**
 * electron-builder refuses `electron` as a dependency, which the npm package needs. So it gets a copy without it.
 * @param {string} stage
 */
function stageApp(stage) {
  rmSync(stage, { recursive: true, force: true })
  for (const file of [...shippedFiles(), 'package-lock.json']) cpSync(path.join(root, file), path.join(stage, file))
  const manifest = /** @type {Record<string, Record<string, string>>} */ (readJson('package.json'))
  const { scripts, files, devDependencies, peerDependencies, peerDependenciesMeta, ...kept } = manifest
  const { electron, ...dependencies } = manifest.dependencies
  writeFileSync(path.join(stage, 'package.json'), JSON.stringify({ ...kept, dependencies }, null, 2))
  runNpm(['install', '--prefer-offline'], { cwd: stage })
}

await main(async () => {
  const args = process.argv.slice(2)
  if (args.some((arg) => arg !== '--installers')) {
    throw new Error(`Unknown argument: ${args.join(' ')}\nRun: npm run package [-- --installers]`)
  }
  installDependencies()
  buildPackageIfStale()
  const folder = await useElectron()
  const stage = path.join(release, 'stage')
  stageApp(stage)
  const { build } = await import('electron-builder')
  await build({
    projectDir: stage,
    dir: !args.includes('--installers'),
    publish: 'never',
    config: {
      ...builderConfig,
      directories: { output: release },
      electronDist: folder,
      electronVersion: readFileSync(path.join(folder, 'version'), 'utf8').trim().replace(/^v/, ''),
    },
  })
  rmSync(stage, { recursive: true })
  console.error(`The app is in ${release}.`)
})
