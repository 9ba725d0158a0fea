import { cpSync, existsSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { projectRoot, python, run, runPython, scratchFolder } from '../testing/environment.js'
import { pytestCases } from './testing/pytest.js'

describe.skipIf(!python)('the Python client', () => {
  pytestCases(path.join(import.meta.dirname, 'testing/client_cases.py'))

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
