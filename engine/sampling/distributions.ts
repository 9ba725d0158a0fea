import type { Generator } from './generator.js'

// torch's CPU algorithms. They take the same draws, and agree with it but for the last bit of a logarithm or a sine.

const { fround } = Math
const SMALLEST_FLOAT = 2 ** -126
const BLOCK = 16

/** `torch.empty(count).normal_()` */
export function normals(random: Generator, count: number): Float32Array {
  if (count < BLOCK) return Float32Array.from({ length: count }, () => random.normal())
  const values = new Float32Array(count)
  const drawFrom = (first: number): void => {
    for (let at = first; at < count; at++) values[at] = random.float()
  }
  const shapeBlock = (first: number): void => {
    for (let at = first; at < first + BLOCK / 2; at++) {
      const radius = Math.sqrt(-2 * Math.log(1 - values[at]))
      const angle = fround(2 * Math.PI * values[at + BLOCK / 2])
      values[at] = radius * Math.cos(angle)
      values[at + BLOCK / 2] = radius * Math.sin(angle)
    }
  }
  drawFrom(0)
  for (let first = 0; first + BLOCK <= count; first += BLOCK) shapeBlock(first)
  if (count % BLOCK === 0) return values
  drawFrom(count - BLOCK)
  shapeBlock(count - BLOCK)
  return values
}

/** Marsaglia and Tsang's method. */
function gamma(random: Generator, alpha: number): number {
  if (alpha < 1) return (1 - random.double()) ** (1 / alpha) * gamma(random, alpha + 1)
  const base = alpha - fround(1 / 3)
  for (;;) {
    const x = random.normal()
    const cube = (1 + x / Math.sqrt(9 * base)) ** 3
    if (cube <= 0) continue
    const chance = 1 - random.double()
    if (chance < 1 - fround(0.0331) * x ** 4 || Math.log(chance) < x ** 2 / 2 + base * (1 - cube + Math.log(cube)))
      return base * cube
  }
}

/** `torch.distributions.Beta(alpha, alpha).sample()` */
export function beta(random: Generator, alpha: number): number {
  const [one, other] = [0, 1].map(() => Math.max(2 ** -1022, gamma(random, fround(alpha))))
  return Math.min(1 - 2 ** -24, Math.max(SMALLEST_FLOAT, fround(one / (one + other))))
}

/** `torch.multinomial(weights, 1)` */
export function choice(random: Generator, weights: readonly number[]): number {
  const scores = weights.map((weight) => weight / -Math.log1p(-random.double()))
  return scores.indexOf(Math.max(...scores))
}
