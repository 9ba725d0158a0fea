import { spawnSync } from 'node:child_process'
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'
import { parseAddress } from '../calls/address.js'
import type { Service } from '../contract.js'
import { saveExportHere } from './save-here.js'
import { remoteCommand, sshCommand } from './ssh-command.js'

it.each([
  ['ssh://gpu', { machine: 'gpu', destination: 'gpu' }],
  ['SSH://me@gpu-1.lab:2222/', { machine: 'me@gpu-1.lab:2222', destination: 'me@gpu-1.lab', port: 2222 }],
  ['ssh://me@corp@[::1]:22/a b', { machine: 'me@corp@[::1]:22', destination: 'me@corp@::1', port: 22, path: '/a b' }],
  ['ssh://gpu/~/a#1?/t.py:make', { machine: 'gpu', destination: 'gpu', path: '/~/a#1?/t.py:make' }],
  [' gpu:/data', { machine: 'gpu', destination: 'gpu', path: '/data' }],
  ['gpu:~/data', { machine: 'gpu', destination: 'gpu', path: '~/data' }],
  ['ssh -p 2222 me@gpu', { machine: 'me@gpu:2222', destination: 'me@gpu', port: 2222 }],
  ['ssh me@gpu -p2222 ', { machine: 'me@gpu:2222', destination: 'me@gpu', port: 2222 }],
])('reads %s', (text, address) => {
  expect(parseAddress(text)).toEqual(address)
})

it.each([
  '',
  '-oProxyCommand=x',
  '-l@gpu',
  'me@-x',
  'a b',
  'a;b',
  '$(x)',
  '`x`@gpu',
  'gpu:0',
  'gpu:65536',
  'a\nb',
  '%h',
])('refuses the machine %j', (machine) => {
  expect(() => parseAddress(`ssh://${machine}/data`)).toThrow('is not the name of a machine')
})

it('takes no option from a pasted command, and repeats no password', () => {
  for (const text of ['ssh -oProxyCommand=x', 'ssh -v gpu']) expect(() => parseAddress(text)).toThrow('is not the name')
  expect(() => parseAddress('ssh://me:secret@gpu/data')).toThrow('"me:***@gpu" is not')
})

it('gives ssh nothing of a path, and a host only where no option can stand', () => {
  const property = fc.property(fc.string({ unit: 'binary' }), (text) => {
    const command = sshCommand(parseAddress(`ssh://me@gpu:22/${text}`), undefined, true)
    expect(command.slice(-5)).toEqual(['-p', '22', '--', 'me@gpu', remoteCommand()])
  })
  fc.assert(property, { seed: 1 })
})

it('runs the engine that is named, whatever its path holds', () => {
  const HOME = scratchFolder()
  const name = fc.string({ unit: fc.constantFrom(...`'"\\!$\`;&|*(){}~#é a-`), minLength: 1 })
  const property = fc.property(name, fc.boolean(), (folder, fromHome) => {
    const own = path.join(HOME, String(readdirSync(HOME).length), folder)
    mkdirSync(own, { recursive: true })
    symlinkSync('/bin/echo', path.join(own, 'echo'))
    const engine = path.join(fromHome ? own.replace(HOME, '~') : own, 'echo')
    const options = { cwd: HOME, env: { HOME }, encoding: 'utf8' } as const
    expect(spawnSync('/bin/sh', ['-c', remoteCommand(engine)], options).stdout).toBe('serve --remote\n')
  })
  fc.assert(property, { seed: 1, numRuns: 40 })
  expect(() => remoteCommand('conda run batchscope')).toThrow('is not a whole path')
})

it.each(['../loader.py', '/loader.py', '.bashrc', 'batchscope/../../x.py', 'batchscope\\x.py', 'sitecustomize.py'])(
  'saves nothing of an export from another machine that has a file named %s',
  async (name) => {
    const folder = scratchFolder()
    const files = ['loader.py', name].map((each) => ({ name: each, text: '' }))
    const service = { call: () => Promise.resolve({ files }) } as unknown as Service
    await expect(saveExportHere(service, 'python', path.join(folder, 'a/b'), {})).rejects.toThrow('refused')
    expect(readdirSync(folder)).toEqual([])
  },
)
