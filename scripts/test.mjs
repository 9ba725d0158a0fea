// npm test [-- unit|e2e|install [ARGUMENTS FOR THAT RUNNER]]
import { existsSync } from 'node:fs'
import path from 'node:path'
import { build, installDependencies, main, root, runNode, useElectron } from './setup.mjs'

const PLAYWRIGHT = ['node_modules/@playwright/test/cli.js', 'test']
const RUNNERS = new Map([
  ['unit', ['node_modules/vitest/vitest.mjs', 'run']],
  ['e2e', [...PLAYWRIGHT, '--project=app']],
  ['install', [...PLAYWRIGHT, '--project=install']],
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
    throw new Error(`There are no tests called "${chosen}".\nRun: npm test [-- unit|e2e|install [FILE...]]`)
  }
  installDependencies()
  build()
  process.env.BATCHSCOPE_TEST_BUILT = '1'
  const swiftShader = path.join(await useElectron(), 'vk_swiftshader_icd.json')
  if (existsSync(swiftShader)) process.env.VK_ICD_FILENAMES ??= swiftShader
  // Side by side, since the app's tests leave a core idle for much of their time.
  const statuses = await Promise.all(
    [...RUNNERS]
      .filter(([name]) => !chosen || chosen === name)
      .map(([name, runner]) => runNode([...runner, ...args], { cwd: root, needsDisplay: name !== 'unit' })),
  )
  reportSkipped()
  return Math.max(...statuses)
})
