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
