import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { projectRoot, python, run, runPython, scratchFolder } from '../testing/environment.js'

const casesFile = path.join(import.meta.dirname, 'testing/client_cases.py')
const cases = [...readFileSync(casesFile, 'utf8').matchAll(/^def (test_\w+)/gm)].map(([, name]) => name)

describe.skipIf(!python)('the Python client', () => {
  let report = ''

  beforeAll(() => {
    const flags = ['-rA', '-p', 'no:cacheprovider', '--basetemp', scratchFolder()]
    const env = { ...process.env, PYTHONPATH: import.meta.dirname, PYTHONDONTWRITEBYTECODE: '1' }
    const { stdout, stderr } = run(python, ['-m', 'pytest', ...flags, casesFile], { env })
    report = stdout + stderr
  }, 300_000)

  test.each(cases)('%s', (name) => {
    const results = [...report.matchAll(new RegExp(`^([A-Z]+) \\S+::${name}\\b`, 'gm'))].map(([, result]) => result)
    expect(new Set(results), report).toEqual(new Set(['PASSED']))
  })

  test('installs with pip, finds the clone that it came from, and gives NumPy arrays without torch', () => {
    const folder = scratchFolder({ 'numbers.csv': 'x\n1\n2\n3\n' })
    const clone = path.join(folder, 'clone')
    cpSync(import.meta.dirname, path.join(clone, 'engine/python'), { recursive: true })
    symlinkSync(path.join(projectRoot, 'dist'), path.join(clone, 'dist'))
    const site = path.join(folder, 'site')
    const flags = ['--no-index', '--no-deps', '--no-build-isolation', '--disable-pip-version-check', '--target', site]
    const installed = run(python, ['-m', 'pip', 'install', ...flags, path.join(clone, 'engine/python')])
    expect(installed.status, installed.stderr).toBe(0)
    expect(existsSync(path.join(site, 'batchscope/py.typed'))).toBe(true)
    const script = `
import sys
sys.modules["torch"] = None
import batchscope
print(repr(next(iter(batchscope.Loader({"version": 1, "dataset": {"path": "numbers.csv"}})))["x"]))`
    const env = { ...process.env, PYTHONPATH: site }
    expect(runPython(script, [], { cwd: folder, env })).toBe('array([1, 2, 3])\n')
  })
})
