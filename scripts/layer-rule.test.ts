import { expect, it } from 'vitest'
import { checkImport } from './layer-rule.mjs'

it.for([
  ['engine/loader/core.ts', '../tensor/tensor.js', true],
  ['engine/tensor/tensor.ts', '../loader/core.js', false],
  ['engine/loader/core.ts', 'electron', false],
  ['engine/loader/core.ts', '../../src/main/index.js', false],
  ['engine/index.ts', '@tensorflow/tfjs-core', false],
  ['src/renderer/app.tsx', '../../engine/config/schema.js', true],
  ['src/renderer/app.tsx', '../../engine/loader/open.js', false],
  ['src/renderer/app.tsx', 'node:fs', false],
] as const)('%s importing %s: %s', ([file, specifier, allowed]) => {
  expect(checkImport(file, specifier, false) === undefined).toBe(allowed)
})
