import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import typescript from 'typescript'
import { expect, it } from 'vitest'
import { projectRoot } from '../engine/testing/environment.js'

const withoutEnding = (file: string) => file.replace(/\.(tsx?|js)$/, '')

/** What each module imports, types and lazy imports included. */
function importGraph(): Map<string, string[]> {
  const files = ['engine', 'src', 'bench']
    .flatMap((folder) =>
      readdirSync(path.join(projectRoot, folder), { recursive: true, encoding: 'utf8' }).map((file) =>
        path.join(folder, file),
      ),
    )
    .filter((file) => /\.tsx?$/.test(file))
  return new Map(
    files.map((file) => {
      const { importedFiles } = typescript.preProcessFile(readFileSync(path.join(projectRoot, file), 'utf8'))
      const local = importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
      return [withoutEnding(file), local.map(({ fileName }) => withoutEnding(path.join(file, '..', fileName)))]
    }),
  )
}

function circlesIn(graph: Map<string, string[]>): string[] {
  const circles: string[] = []
  const seen = new Set<string>()
  const visit = (module: string, trail: string[]) => {
    if (trail.includes(module)) circles.push([...trail.slice(trail.indexOf(module)), module].join(' → '))
    if (seen.has(module)) return
    seen.add(module)
    for (const imported of graph.get(module) ?? []) visit(imported, [...trail, module])
  }
  for (const module of graph.keys()) visit(module, [])
  return circles
}

it('has no circle of imports', () => {
  expect(circlesIn(new Map(Object.entries({ a: ['b'], b: ['c'], c: ['b'] })))).toEqual(['b → c → b'])
  expect(circlesIn(importGraph())).toEqual([])
})
