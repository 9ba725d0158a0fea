import fc from 'fast-check'
import { expect, test } from 'vitest'
import { sampleSeed } from '../../sampling/seed.js'
import { drawGroups } from './draw.js'

const SEEDED = { seed: 15, numRuns: 200 }

/** Each sample's part, for samples given as [class, group]. */
function draw(samples: number[][], shares: number[], seed = 0) {
  const numbered = (at: number) => {
    const names = [...new Set(samples.map((sample) => sample[at]))]
    const numbers = new Map(names.map((name, number) => [name, number]))
    const tickets = Uint32Array.from(names, (name) => sampleSeed(seed, at, name, 0))
    return [Uint32Array.from(samples, (sample) => numbers.get(sample[at])!), tickets]
  }
  const [[classOf, classTickets], [groupOf, groupTickets]] = [0, 1].map(numbered)
  const parts = drawGroups({ classOf, classTickets, groupOf, groupTickets }, shares)
  return [...groupOf].map((group) => parts[group])
}

const ofSizes = (sizes: number[]) => sizes.flatMap((size, kind) => Array(size).fill(kind)).map((kind, at) => [kind, at])
const countIn = (parts: number[], part: number, among = (_at: number) => true) =>
  parts.filter((own, at) => own === part && among(at)).length
const sizes = fc.array(fc.integer({ min: 3, max: 60 }), { minLength: 2, maxLength: 20 })
const shares = fc.array(fc.constantFrom(0.1, 0.15, 0.2, 0.3), { minLength: 1, maxLength: 2 })

test('each class is within one sample of its share, and the total is exact', () => {
  const holds = (classes: number[], asked: number[], seed: number) => {
    const samples = ofSizes(classes)
    const parts = draw(samples, asked, seed)
    asked.forEach((share, part) => {
      expect(countIn(parts, part)).toBe(Math.round(share * samples.length + 1e-6))
      classes.forEach((size, kind) => {
        expect(Math.abs(countIn(parts, part, (at) => samples[at][0] === kind) - share * size)).toBeLessThan(1)
      })
    })
  }
  fc.assert(fc.property(sizes, shares, fc.nat(), holds), SEEDED)
})

test('a hundred classes of three give a fifth in all, and a lone sample stays', () => {
  expect(countIn(draw(ofSizes(Array(100).fill(3)), [0.2]), 0)).toBe(60)
  expect(draw(ofSizes([1, 1, 2]), [0.9]).slice(0, 2)).toEqual([-1, -1])
})

test('a new sample moves at most three others for each split', () => {
  const holds = (classes: number[], asked: number[], kind: number, seed: number) => {
    const samples = ofSizes(classes)
    const before = draw(samples, asked, seed)
    const after = draw([[kind, 10_000], ...samples], asked, seed).slice(1)
    expect(after.filter((part, at) => part !== before[at]).length).toBeLessThanOrEqual(3 * asked.length)
  }
  fc.assert(fc.property(sizes, shares, fc.nat(20), fc.nat(), holds), SEEDED)
})

test('groups of mixed classes give a rare class its share, and a new group moves few', () => {
  const holds = (counts: number[], seed: number) => {
    // Every tenth patient has one sample of the rare class.
    const samples = counts.flatMap((count, group) =>
      Array.from({ length: count }, (_, at) => [Number(at === 0 && group % 10 === 0), group]),
    )
    const parts = draw(samples, [0.2], seed)
    expect(Math.abs(countIn(parts, 0) - 0.2 * samples.length)).toBeLessThanOrEqual(5)
    expect(Math.abs(countIn(parts, 0, (at) => samples[at][0] === 1) - 4)).toBeLessThanOrEqual(1)
    const after = draw([...samples, [0, 999], [0, 999]], [0.2], seed)
    const moved = new Set(samples.filter((_, at) => parts[at] !== after[at]).map(([, group]) => group))
    expect(moved.size).toBeLessThanOrEqual(5)
  }
  const patients = fc.array(fc.integer({ min: 1, max: 8 }), { minLength: 200, maxLength: 200 })
  fc.assert(fc.property(patients, fc.nat(), holds), { ...SEEDED, numRuns: 50 })
})

test('groups larger than their class’s quota still fill the split', () => {
  const samples = ofSizes(Array(20).fill(10)).map(([kind, at]) => [kind, Math.floor(at / 5)])
  expect(countIn(draw(samples, [0.2]), 0)).toBe(40)
  expect(countIn(draw(samples, [0.3]), 0)).toBe(60)
})
