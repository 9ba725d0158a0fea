import { readFileSync } from 'node:fs'
import path from 'node:path'
import { projectRoot } from './environment.js'

export const page = (name: string) => readFileSync(path.join(projectRoot, name), 'utf8')

/** A page's fenced code. A block that opens with `file=NAME` is one that the reader saves under that name. */
export function codeBlocks(name: string) {
  return [...page(name).matchAll(/^```(\w+)(?: file=(\S+))?\n([^]*?)^```/gm)].map(([, language, file, code]) => ({
    language,
    file,
    code,
  }))
}
