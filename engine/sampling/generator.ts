import { inSteps } from './in-steps.js'

const WORDS = 624
const OFFSET = 397
const { fround, imul } = Math

/** torch's CPU generator (MT19937), with torch's ways of turning its output into numbers. */
export class Generator {
  private readonly words = new Int32Array(WORDS)
  private position = 0
  private spareNormal?: number

  constructor(seed: number) {
    this.reseed(seed)
  }

  /** As `manual_seed`, which keeps the low 32 bits. */
  reseed(seed: number): void {
    const { words } = this
    let word = (words[0] = seed)
    for (let at = 1; at < WORDS; at++) word = words[at] = imul(1812433253, word ^ (word >>> 30)) + at
    this.position = 0
    this.spareNormal = undefined
  }

  /** Twists one word at a time, since most samples draw only a few. */
  uint32(): number {
    const { words, position } = this
    const next = (this.position = position + 1 === WORDS ? 0 : position + 1)
    const joined = (words[position] & 0x80000000) | (words[next] & 0x7fffffff)
    let word = (words[position] = words[(position + OFFSET) % WORDS] ^ (joined >>> 1) ^ (-(joined & 1) & 0x9908b0df))
    word ^= word >>> 11
    word ^= (word << 7) & 0x9d2c5680
    word ^= (word << 15) & 0xefc60000
    return (word ^ (word >>> 18)) >>> 0
  }

  /** `torch.rand(1)` */
  float(): number {
    return (this.uint32() & 0xffffff) / 2 ** 24
  }

  /** `torch.rand(1, dtype=torch.float64)` */
  double(): number {
    return ((this.uint32() & 0x1fffff) * 2 ** 32 + this.uint32()) / 2 ** 53
  }

  /** `torch.empty(1).uniform_(low, high)` */
  uniform(low: number, high: number): number {
    return fround(this.float() * fround(fround(high) - fround(low)) + fround(low))
  }

  /** `torch.randn(1, dtype=torch.float64)`. They are made in pairs. */
  normal(): number {
    const spare = this.spareNormal
    this.spareNormal = undefined
    if (spare !== undefined) return spare
    const angle = 2 * Math.PI * this.double()
    const radius = Math.sqrt(-2 * Math.log1p(-this.double()))
    this.spareNormal = radius * Math.sin(angle)
    return radius * Math.cos(angle)
  }

  /** `torch.randint(0, count, (1,))` */
  below(count: number): number {
    return this.uint32() % count
  }

  /** `torch.randperm(count)` */
  permutation(count: number): Uint32Array {
    return inSteps(count - 1, [identity(count), this], swapEach)[0]
  }
}

function swapEach([order, random]: [Uint32Array, Generator], from: number, to: number): void {
  for (let at = from; at < to; at++) {
    const other = at + random.below(order.length - at)
    const held = order[at]
    order[at] = order[other]
    order[other] = held
  }
}

function numberEach(order: Uint32Array, from: number, to: number): void {
  for (let at = from; at < to; at++) order[at] = at
}

export function identity(count: number): Uint32Array {
  return inSteps(count, new Uint32Array(count), numberEach)
}
