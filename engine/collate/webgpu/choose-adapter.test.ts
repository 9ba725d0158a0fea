import { expect, it } from 'vitest'
import { adapterForRank } from './choose-adapter.js'

const listing = (...names: string[]) =>
  `no suitable backends found\nAvailable adapters:${names.map((name) => `\n * backend: 'vulkan', name: '${name}'`).join('')}`

it('gives each rank a GPU of its own, and no software adapter', () => {
  const gpus = listing('RTX 4090', 'llvmpipe (LLVM 15)', 'RTX 3090')
  expect([0, 1, 2].map((rank) => adapterForRank(gpus, rank))).toEqual(['RTX 4090', 'RTX 3090', 'RTX 4090'])
})

it('lets ranks share the only GPU, whichever backends list it', () => {
  expect(adapterForRank(`${listing('H100', 'SwiftShader')}\n * backend: 'opengl', name: 'H100'`, 1)).toBeUndefined()
})

it.for([
  ['H100', 'H100'],
  ['RTX 3080 Ti', 'RTX 3080'],
])('refuses %s beside %s on every rank', (names) => {
  for (const rank of [0, 1]) expect(() => adapterForRank(listing(...names), rank)).toThrow(/collate\.device/)
})
