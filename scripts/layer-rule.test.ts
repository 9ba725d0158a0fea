import { expect, it } from 'vitest'
import { checkImport } from './layer-rule.mjs'

it.for([
  ['engine/loader/loader.ts', '../tensor/tensor.js', true],
  ['engine/tensor/tensor.ts', '../loader/epoch-loader.js', false],
  ['engine/loader/loader.ts', 'electron', false],
  ['engine/loader/loader.ts', '../../src/main/index.js', false],
  ['engine/index.ts', '@tensorflow/tfjs-core', false],
  ['src/renderer/app.tsx', '../../engine/config/schema.js', true],
  ['src/renderer/app.tsx', '../../engine/loader/open.js', false],
  ['src/renderer/app.tsx', 'node:fs', false],
  ['src/main/index.ts', '../../engine/service/index.js', true],
  ['src/main/index.ts', '../../engine/loader/open.js', false],
  ['engine/formats/tar/tar.ts', 'node:fs/promises', false],
] as const)('%s importing %s: %s', ([file, specifier, allowed]) => {
  expect(checkImport(file, specifier, false) === undefined).toBe(allowed)
})
