// npm test [-- unit|e2e [ARGUMENTS FOR THAT RUNNER]]
import { existsSync } from 'node:fs'
import path from 'node:path'
import { build, installDependencies, main, root, runNode, useElectron } from './setup.mjs'

const RUNNERS = new Map([
  ['unit', ['node_modules/vitest/vitest.mjs', 'run']],
  ['e2e', ['node_modules/@playwright/test/cli.js', 'test']],
])

/** What some tests compare with, where to find it, and how to get it. */
const REFERENCES = [
  ['PyTorch, Lightning, Pillow and pyarrow', process.env.BATCHSCOPE_PYTHON, 'set BATCHSCOPE_PYTHON'],
  ['public datasets', process.env.BATCHSCOPE_DATA, 'set BATCHSCOPE_DATA'],
  [
    'Fashion-MNIST',
    process.env.BATCHSCOPE_FASHION_MNIST ?? '/usr/share/datasets/fashion-mnist',
    'apt-get install dataset-fashion-mnist',
  ],
]

function reportSkipped() {
  const skipped = REFERENCES.flatMap(([what, place, how]) => (place && existsSync(place) ? [] : `${what} (${how})`))
  if (skipped.length > 0)
    console.log(`Skipped the comparisons with: ${skipped.join('; ')}. See docs/architecture.md#tests.`)
}

await main(async () => {
  const [chosen, ...args] = process.argv.slice(2)
  if (chosen && !RUNNERS.has(chosen)) {
    throw new Error(`There are no tests called "${chosen}".\nRun: npm test [-- unit|e2e [FILE...]]`)
  }
  installDependencies()
  build('bench')
  process.env.BATCHSCOPE_TEST_BUILT = '1'
  const swiftShader = path.join(await useElectron(), 'vk_swiftshader_icd.json')
  if (existsSync(swiftShader)) process.env.VK_ICD_FILENAMES ??= swiftShader
  let status = 0
  for (const [name, runner] of RUNNERS) {
    // The second runner goes ahead after a failure, so that one run shows everything that is wrong.
    if (!chosen || chosen === name)
      status = (await runNode([...runner, ...args], { cwd: root, needsDisplay: true })) || status
    if (status > 128) break
  }
  reportSkipped()
  return status
})
