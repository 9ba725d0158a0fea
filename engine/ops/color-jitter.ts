import { call } from '../codegen/literals.js'
import { bound } from '../codegen/python-code.js'
import { defineOp } from './pipeline/op.js'

const KINDS = ['brightness', 'contrast', 'saturation', 'hue'] as const

/** The range to draw a factor from, or undefined when it is switched off and draws nothing. */
function rangeAround(neutral: number, amount: number | [number, number], floor: number): [number, number] | undefined {
  const [low, high] = typeof amount === 'number' ? [Math.max(floor, neutral - amount), neutral + amount] : amount
  return low === neutral && high === neutral ? undefined : [low, high]
}

export const colorJitter = defineOp({
  schema: ({ z, range }) => {
    const jitter = z.union([z.number().min(0), range(z.number().min(0))]).default(0)
    return z.strictObject({
      op: z.literal('colorJitter'),
      brightness: jitter,
      contrast: jitter,
      saturation: jitter,
      hue: z.union([z.number().min(0).max(0.5), range(z.number().min(-0.5).max(0.5))]).default(0),
    })
  },
  takes: 'image',
  spoilsMasks: true,
  create({ brightness, contrast, saturation, hue }, _, host) {
    const ranges = [
      ...[brightness, contrast, saturation].map((amount) => rangeAround(1, amount, 0)),
      rangeAround(0, hue, -1),
    ]
    return (picture, { random }) => {
      const order = [...random.permutation(KINDS.length)]
      const drawn = ranges.map((range, at) => (range ? [{ kind: KINDS[at], factor: random.uniform(...range) }] : []))
      return host.recolour(
        picture,
        order.flatMap((at) => drawn[at]),
      )
    }
  },
  fixed: () => [],
  torch({ op, ...amounts }, { dtype }) {
    const code = call('transforms.ColorJitter', [], amounts)
    return { on: 'image', code: dtype === 'uint16' ? bound('images.on_16_bits', { op: code }) : code }
  },
  // With the schema's defaults it would change nothing.
  start: () => ({ brightness: 0.4, contrast: 0.4, saturation: 0.4 }),
})
