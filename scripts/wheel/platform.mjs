// The Node that goes into the wheel, and the oldest system that its binaries run on.
import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import path from 'node:path'

/** @type {Partial<Record<string, string>>} */
const MACHINES = {
  'linux x64': 'x86_64',
  'linux arm64': 'aarch64',
  'darwin x64': 'x86_64',
  'darwin arm64': 'arm64',
  'win32 x64': 'amd64',
  'win32 arm64': 'arm64',
}

/** The running Node, which must need no library of a package manager's. */
export function nodeRuntime() {
  const isLinked = Object.entries(process.config.variables).some(
    ([key, value]) => key.startsWith('node_shared') && String(value) === 'true',
  )
  const licence = ['../../LICENSE', '../LICENSE', '../../share/doc/nodejs/LICENSE']
    .map((file) => path.join(process.execPath, file))
    .find(existsSync)
  if (isLinked || !licence) {
    const cause = isLinked ? 'needs shared libraries that other machines lack' : 'has no licence file beside it'
    throw new Error(`${process.execPath} ${cause}.\nBuild the wheel with a Node from nodejs.org.`)
  }
  const name = process.platform === 'win32' ? 'node.exe' : 'node'
  return { name, title: `Node.js ${process.versions.node}`, licences: [licence] }
}

/** @param {Map<string, Buffer>} files */
function neededGlibc(files) {
  // libwebp needs a newer one, but WebP is decoded without it where it does not load.
  const minors = [...files]
    .flatMap(([name, bytes]) => (name.endsWith('.bare') ? [] : [bytes]))
    .filter((bytes) => bytes.toString('latin1', 0, 4) === '\x7fELF')
    .flatMap((bytes) => [...bytes.toString('latin1').matchAll(/\0GLIBC_2\.(\d+)/g)].map(([, minor]) => Number(minor)))
  if (minors.length === 0) throw new Error('This Linux has no glibc.\nBuild the wheel on Debian or Ubuntu.')
  return `2_${Math.max(...minors)}`
}

/** From macOS 11 on, pip knows only whole versions. */
function neededMacOs() {
  const commands = execFileSync('otool', ['-l', process.execPath], { encoding: 'utf8' })
  return `${Math.max(11, Math.ceil(Number(/minos (\d+\.\d+)/.exec(commands)?.[1] ?? 0)))}_0`
}

/** @param {Map<string, Buffer>} files */
export function platformTag(files) {
  const system = `${process.platform} ${process.arch}`
  const machine = MACHINES[system]
  if (!machine) throw new Error(`There is no wheel for ${system}.\nBuild it on ${Object.keys(MACHINES).join(', ')}.`)
  if (process.platform === 'linux') return `manylinux_${neededGlibc(files)}_${machine}`
  return process.platform === 'darwin' ? `macosx_${neededMacOs()}_${machine}` : `win_${machine}`
}
