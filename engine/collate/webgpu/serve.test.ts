import { expect, it } from 'vitest'
import { summariseAdapter } from './serve.js'

it.each([
  ['nvidia', 'ampere', '', false, { name: 'nvidia ampere', software: false }],
  ['google', 'swiftshader', '', true, { name: 'google swiftshader', software: true }],
  ['mesa', '', 'llvmpipe 15', false, { name: 'mesa (llvmpipe 15)', software: true }],
  ['', '', '', true, { name: 'unnamed', software: true }],
])('describes the adapter "%s %s %s"', (vendor, architecture, description, isFallbackAdapter, expected) => {
  expect(summariseAdapter({ vendor, architecture, description, isFallbackAdapter })).toEqual(expected)
})
