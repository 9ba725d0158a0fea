import { realpath, stat } from 'node:fs/promises'
import path from 'node:path'

export async function isFolder(location: string): Promise<boolean> {
  return (await stat(location).catch(() => undefined))?.isDirectory() ?? false
}

/** Follows links as far as the path exists. */
export async function realLocation(location: string): Promise<string> {
  const parent = path.dirname(location)
  return realpath(location).catch(async () => {
    return parent === location ? location : path.join(await realLocation(parent), path.basename(location))
  })
}

export function isWithin(folder: string, location: string): boolean {
  const relative = path.relative(folder, location)
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative)
}

/**
 * How an export in `folder` names other files. Those nearby are likely to move with it, so they are relative.
 * The rest stay absolute, and so does everything when a link gives the folder two different parents.
 */
export async function placeFrom(folder: string | undefined): Promise<(file: string) => string> {
  if (folder === undefined || (await realLocation(folder)) !== folder) return (file) => file
  const nearby = ['.', '..', '../..'].map((up) => path.resolve(folder, up)).filter((at) => at !== path.dirname(at))
  return (file) =>
    nearby.some((ancestor) => isWithin(ancestor, file))
      ? path.relative(folder, file).split(path.sep).join('/') || '.'
      : file
}
