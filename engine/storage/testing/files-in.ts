import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'

/** The files below a folder, by the keys that a bucket would give them. */
export function filesIn(folder: string, wanted = /./): Record<string, Buffer> {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  const keys = files.map(({ parentPath, name }) =>
    path.relative(folder, path.join(parentPath, name)).replaceAll(path.sep, '/'),
  )
  return Object.fromEntries(
    keys.filter((key) => wanted.test(key)).map((key) => [key, readFileSync(path.join(folder, key))]),
  )
}
