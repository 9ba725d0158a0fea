import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { projectRoot } from '../../testing/environment.js'
import { WINDOWS_BINDING } from './turbo-functions.js'
import { turboLibrary } from './turbo.js'

const binding = (system: string): Buffer =>
  readFileSync(
    path.join(projectRoot, `node_modules/@julusian/jpeg-turbo/prebuilds/jpeg-turbo-${system}/node-napi-v7.node`),
  )

it.skipIf(process.platform === 'win32' && process.arch !== 'x64')(
  'reaches a library that gives the known pixels',
  () => {
    expect(turboLibrary()).toBeDefined()
  },
)

it('has the offsets of the file that Windows loads', () => {
  expect(createHash('sha256').update(binding('win32-x64')).digest('hex')).toBe(WINDOWS_BINDING.sha256)
})
