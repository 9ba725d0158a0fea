// AssemblyScript, compiled to WebAssembly SIMD. The caller lays out the memory, and leaves slack after each area:
// rows are read and written in whole vectors.

export { checksum } from '../../../runtime/assembly/checksum'
export { convolve, roundLevels, smooth } from './blur'
export { blend, countLevels, lookUp, luma, sumLevels } from './colour'
export { filterColumns, filterColumnsScaled, scaleLevels } from './columns'
export { fourierPass } from './fourier'
export { turnHue } from './hue'
export { mix } from './mix'
export { filterPlaneRows, filterRgbRows } from './rows'
export { polyphase, scaledLog } from './sound'
export { pairedPowers, powers, sumBands, windowColumns } from './spectrum'
export { numberPositions, toOffsets, weighTaps } from './taps'
export { warp } from './warp'
