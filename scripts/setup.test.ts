import { expect, it } from 'vitest'
import { scratchFolder } from '../engine/testing/environment.js'
import { missingDependencies } from './setup.mjs'

it('finds the packages that are absent or out of date', () => {
  const packages = {
    '': { dependencies: { current: '1', old: '1' }, devDependencies: { absent: '1' } },
    ...Object.fromEntries(['current', 'old', 'absent'].map((name) => [`node_modules/${name}`, { version: '1.1.0' }])),
  }
  const folder = scratchFolder({
    'package-lock.json': JSON.stringify({ packages }),
    'node_modules/current/package.json': '{ "version": "1.1.0" }',
    'node_modules/old/package.json': '{ "version": "1.0.0" }',
  })
  expect(missingDependencies(folder)).toEqual(['old', 'absent'])
})
