// npm test [-- unit|e2e [ARGUMENTS FOR THAT RUNNER]]
import { existsSync } from 'node:fs'
import path from 'node:path'
import { SetupError } from '../engine/cli/electron/commands.mjs'
import { buildIfStale, installDependencies, main, root, runOnDisplay, useElectron } from './setup.mjs'

const RUNNERS = new Map([
  ['unit', ['node_modules/vitest/vitest.mjs', 'run']],
  ['e2e', ['node_modules/@playwright/test/cli.js', 'test']],
])

await main(async () => {
  const [chosen, ...args] = process.argv.slice(2)
  if (chosen && !RUNNERS.has(chosen)) {
    throw new SetupError(`There are no tests called "${chosen}".\nRun: npm test [-- unit|e2e [FILE...]]`)
  }
  installDependencies()
  buildIfStale()
  const swiftShader = path.join(useElectron(), 'vk_swiftshader_icd.json')
  if (existsSync(swiftShader)) process.env.VK_ICD_FILENAMES ??= swiftShader
  let status = 0
  for (const [name, runner] of RUNNERS) {
    // The second runner goes ahead after a failure, so that one run shows everything that is wrong.
    if (!chosen || chosen === name) status = (await runOnDisplay([...runner, ...args], root)) || status
    if (status > 128) break
  }
  return status
})
