import { chmodSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { projectRoot, runCli, scratchFolder } from '../../testing/environment.js'

/** Runs the CLI with a stand-in for Electron that prints its arguments. */
function open(args: string[], env: NodeJS.ProcessEnv = {}) {
  const cwd = scratchFolder({
    electron: '#!/bin/sh\nprintf "%s\\n" "$@" $ELECTRON_RUN_AS_NODE; exit 7',
    'my data/a': '',
  })
  chmodSync(path.join(cwd, 'electron'), 0o755)
  return { cwd, ...runCli(args, { cwd, env: { DISPLAY: ':0', ELECTRON_OVERRIDE_DIST_PATH: cwd, ...env } }) }
}

describe.runIf(process.platform === 'linux')('batchscope [PATH]', () => {
  it('starts the app on an absolute path, without its sandbox only as root, and ends as the app does', () => {
    const { cwd, stdout, status } = open(['my data', '--disable-gpu'], { ELECTRON_RUN_AS_NODE: '1' })
    const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : []
    expect(stdout.trim().split('\n')).toEqual([...sandbox, '--disable-gpu', projectRoot, path.join(cwd, 'my data')])
    expect(status).toBe(7)
  })

  it('points to the CLI when there is no display', () => {
    const { status, stdout, stderr } = open([], { DISPLAY: '' })
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' })
    expect(stderr).toMatch(/no display.*\n.*batchscope inspect/)
  })

  it.each([
    [['inspct', 'my data', '--json'], 2, 'Did you mean "inspect"?'],
    [['--jsn'], 2, 'Unknown option "--jsn"'],
    [['my data', 'electron'], 2, 'one path, and 2 were given'],
    [['inspect'], 2, 'Run "batchscope inspect --help"'],
    [['./gone'], 1, 'Cannot find'],
  ])('explains %j', (args, expected, message) => {
    const { status, stdout, stderr } = open(args)
    expect({ status, stdout }).toEqual({ status: expected, stdout: '' })
    expect(stderr).toContain(message)
  })
})
