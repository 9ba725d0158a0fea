import type { Generator } from '../../sampling/generator.js'
import { roundHalfEven } from '../../tensor/half.js'

const { fround } = Math

/** torchvision tries this many boxes before it gives up. */
export const BOX_TRIES = 10

/** Draws an area and then an aspect ratio, in float32 as torchvision does. Returns √(area × ratio) and √(area ÷ ratio). */
export function drawSides(
  random: Generator,
  area: number,
  scale: [number, number],
  ratio: [number, number],
): [number, number] {
  const target = area * random.uniform(scale[0], scale[1])
  const aspect = fround(Math.exp(random.uniform(Math.log(fround(ratio[0])), Math.log(fround(ratio[1])))))
  return [roundHalfEven(Math.sqrt(target * aspect)), roundHalfEven(Math.sqrt(target / aspect))]
}

/** `low + torch.rand(1) * (high - low)`, which rounds otherwise than `uniform_` does. */
export function between(random: Generator, [low, high]: [number, number]): number {
  return fround(fround(low) + fround(random.float() * fround(high - low)))
}

/** `int(length * share)`, for a share that is a float32 tensor. */
export function partOf(length: number, share: number): number {
  return Math.trunc(fround(length * share))
}
