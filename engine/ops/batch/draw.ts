import type { Box, Size } from '../../media/raster.js'
import { beta, choice } from '../../sampling/distributions.js'
import type { Generator } from '../../sampling/generator.js'
import type { BatchOp } from './schema.js'

/** Each sample keeps `share` of itself, and takes the rest from the one before it: within `box`, or else all over. */
export interface Mix {
  share: number
  box?: Box
}

function drawCut(share: number, { width, height }: Size, random: Generator): Mix {
  const [[left, across], [top, down]] = [width, height].map((length) => {
    const [middle, reach] = [random.below(length), Math.trunc(0.5 * Math.sqrt(1 - share) * length)]
    const start = Math.max(0, middle - reach)
    return [start, Math.min(length, middle + reach) - start]
  })
  return { share: 1 - (across * down) / (width * height), box: { left, top, width: across, height: down } }
}

/** What the ops do to one batch of images of this size, with torchvision's draws. */
export function drawMixes(ops: readonly BatchOp[], size: Size, random: Generator): Mix[] {
  return ops.flatMap((config): Mix[] => {
    switch (config.op) {
      case 'mixUp':
        return [{ share: beta(random, config.alpha) }]
      case 'cutMix':
        return [drawCut(beta(random, config.alpha), size, random)]
      case 'randomApply':
        return random.float() < Math.fround(config.p) ? drawMixes(config.transforms, size, random) : []
      case 'randomChoice': {
        const { transforms, p = transforms.map(() => 1) } = config
        return drawMixes([transforms[choice(random, p)]], size, random)
      }
    }
  })
}
