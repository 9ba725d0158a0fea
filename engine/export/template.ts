import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { packageRoot } from '../runtime/locations.js'

/** Templates are real source files, so that the linters and type checkers read them. */
export async function readTemplate(name: string): Promise<string> {
  const text = await readFile(path.join(packageRoot, 'engine/export/templates', name), 'utf8')
  return text.replaceAll('\r\n', '\n')
}

/** Replaces the values of one-line, top-level constants, in one pass so that no value is read as template. */
export function withConstants(template: string, literals: Record<string, string>): string {
  return template.replace(/^((?:const )?([A-Z_]+) = ).*$/gm, (line, start: string, name: string) => {
    return Object.hasOwn(literals, name) ? start + literals[name] : line
  })
}
