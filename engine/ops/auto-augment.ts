import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import type { Generator } from '../sampling/generator.js'
import { drawChange, type Magnitudes, type Space } from './picture/augment-space.js'
import { checkField, checkLevels } from './picture/check-levels.js'
import { defineOp, type Apply, type Host, type OutputField, type TorchForm } from './pipeline/op.js'
import type { Picture } from './picture/picture.js'
import { samplingOf, torchFill, torchInterpolation } from './pipeline/parameters.js'
import type { ConfigOf, SchemaKit } from './pipeline/schema-kit.js'

const USUAL_BINS = 31
const DTYPES = ['uint8']
const NARROW: Space = { shear: 0.3, shift: (side) => (150 / 331) * side, degrees: 30, enhance: 0.9, droppedBits: 4 }
const WIDE: Space = { shear: 0.99, shift: () => 32, degrees: 135, enhance: 0.99, droppedBits: 6 }

const sharedSchema = ({ z, nearest, fill }: SchemaKit) =>
  z.object({ numMagnitudeBins: z.int().min(2).max(10_000).default(USUAL_BINS), interpolation: nearest, fill })

type Shared = ConfigOf<typeof sharedSchema>

/** Some of their changes move pixels, and masks and objects then move too. */
const TRAITS = {
  takes: 'image',
  spoilsMasks: true,
  geometry: 'random',
  warps: true,
  check: (field: OutputField): void => checkField(field, DTYPES),
  fixed: (): object[] => [],
} as const

function augmenting(
  config: Shared & { numOps: number },
  field: OutputField,
  host: Host,
  magnitudes: (random: Generator) => Omit<Magnitudes, 'bins'>,
): Apply<Picture> {
  const sampling = samplingOf(config, field)
  return (given, context) => {
    const { random } = context
    let picture = given
    checkLevels(picture.hasLevels ? 'uint8' : null, picture.channels, DTYPES)
    for (let count = 0; count < config.numOps; count++) {
      const change = drawChange(picture, { ...magnitudes(random), bins: config.numMagnitudeBins }, sampling, random)
      if (change?.kind === 'warp') picture = context.move(picture, change)
      else if (change) picture = host.recolour(picture, [change])
    }
    return picture
  }
}

function torchForm(name: string, keywords: object, config: Shared, field: OutputField): TorchForm {
  const code = call(name, [], {
    ...keywords,
    num_magnitude_bins: unless(config.numMagnitudeBins, USUAL_BINS),
    interpolation: torchInterpolation(config.interpolation, 'nearest'),
    fill: torchFill(config, field),
  })
  const onlyMoving = call('augments.Moves', [code])
  return { on: 'image', code: field.amongObjects ? call('augments.WithObjects', [code]) : code, onlyMoving }
}

export const randAugment = defineOp({
  schema: (kit) =>
    kit.z
      .strictObject({
        op: kit.z.literal('randAugment'),
        numOps: kit.z.int().min(0).max(100).default(2),
        magnitude: kit.z.int().min(0).default(9),
        ...sharedSchema(kit).shape,
      })
      .refine(({ magnitude, numMagnitudeBins }) => magnitude < numMagnitudeBins, {
        path: ['magnitude'],
        message: 'must be below "numMagnitudeBins"',
      }),
  ...TRAITS,
  create: (config, field, host) =>
    augmenting(config, field, host, () => ({ space: NARROW, bin: () => config.magnitude })),
  torch: (config, field) =>
    torchForm('v2.RandAugment', { num_ops: config.numOps, magnitude: config.magnitude }, config, field),
})

export const trivialAugmentWide = defineOp({
  schema: (kit) => kit.z.strictObject({ op: kit.z.literal('trivialAugmentWide'), ...sharedSchema(kit).shape }),
  ...TRAITS,
  create: (config, field, host) =>
    augmenting({ ...config, numOps: 1 }, field, host, (random) => ({
      space: WIDE,
      bin: () => random.below(config.numMagnitudeBins),
    })),
  torch: (config, field) => torchForm('v2.TrivialAugmentWide', {}, config, field),
})
