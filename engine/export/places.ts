import path from 'node:path'
import { isWithin, realLocation } from '../runtime/paths.js'
import { isUrl } from '../storage/location.js'

/**
 * How an export in `folder` names other files. Those nearby are likely to move with it, so they are relative.
 * The rest stay absolute, and so does everything when a link gives the folder two different parents.
 */
export async function placeFrom(folder: string | undefined): Promise<(file: string) => string> {
  if (folder === undefined || (await realLocation(folder)) !== folder) return (file) => file
  const nearby = ['.', '..', '../..'].map((up) => path.resolve(folder, up)).filter((at) => at !== path.dirname(at))
  return (file) =>
    !isUrl(file) && nearby.some((ancestor) => isWithin(ancestor, file))
      ? path.relative(folder, file).split(path.sep).join('/') || '.'
      : file
}
