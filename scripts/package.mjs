// npm run package [-- --installers] builds the desktop app for this system into release/.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { builderConfig } from './builder-config.mjs'
import { bundledPackages } from './bundled-packages.mjs'
import { noticesOf } from './notices.mjs'
import { buildPackageIfStale, installDependencies, main, readJson, root, shippedFiles, useElectron } from './setup.mjs'

const release = path.join(root, 'release')
/** The build lists the libraries that it puts into the page. */
const PAGE = { title: 'The page', licences: ['dist/src/renderer/licences.txt'] }

/**
 * electron-builder gets a copy with just the files that ship. It refuses a manifest that depends on `electron`.
 * @param {string} stage
 */
function stageApp(stage) {
  rmSync(stage, { recursive: true, force: true })
  const packages = bundledPackages()
  for (const file of [...shippedFiles(), ...packages.flatMap(({ files }) => files)])
    cpSync(path.join(root, file), path.join(stage, file))
  writeFileSync(path.join(stage, 'NOTICES'), noticesOf([PAGE, ...packages]))
  const manifest = /** @type {Record<string, unknown>} */ (readJson('package.json'))
  const kept = Object.entries(manifest).filter(([key]) => !/^(scripts|files)$|dependencies/i.test(key))
  writeFileSync(path.join(stage, 'package.json'), JSON.stringify(Object.fromEntries(kept), null, 2))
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
