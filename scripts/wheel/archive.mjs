// The wheel format: https://packaging.python.org/specifications/binary-distribution-format/
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { deflateRawSync } from 'node:zlib'
import { Zip, ZipPassThrough } from 'fflate'
import { parse } from 'smol-toml'
import Papa from 'papaparse'
import { root } from '../setup.mjs'

const UNIX = 3
const DEFLATE = 8

/** A member that zlib compresses, which is faster and tighter than fflate. It takes its bytes in one piece. */
class Member extends ZipPassThrough {
  /** @override */
  compression = DEFLATE
  /** @override */
  os = UNIX

  /**
   * @override
   * @param {Uint8Array} bytes
   */
  process(bytes) {
    this.ondata(null, deflateRawSync(bytes), true)
  }
}

/** @typedef {Record<'name' | 'version' | 'description' | 'requires-python', string> & { dependencies: string[] }} Project */

/**
 * @param {Map<string, Buffer>} contents
 * @param {Record<'platform' | 'executable' | 'command' | 'notices', string>} options
 */
export function wheelArchive(contents, { platform, executable, command, notices }) {
  const settings = parse(readFileSync(path.join(root, 'engine/python/pyproject.toml'), 'utf8'))
  const project = /** @type {Project} */ (settings.project)
  const [release, tag] = [`${project.name}-${project.version}`, `py3-none-${platform}`]
  const information = {
    METADATA: [
      'Metadata-Version: 2.4',
      `Name: ${project.name}`,
      `Version: ${project.version}`,
      `Summary: ${project.description}`,
      `Requires-Python: ${project['requires-python']}`,
      ...project.dependencies.map((requirement) => `Requires-Dist: ${requirement}`),
      'License-File: NOTICES',
    ],
    WHEEL: ['Wheel-Version: 1.0', 'Generator: batchscope', 'Root-Is-Purelib: false', `Tag: ${tag}`],
    'entry_points.txt': ['[console_scripts]', `batchscope = ${command}`],
    'licenses/NOTICES': [notices],
  }
  const files = new Map(contents)
  for (const [name, lines] of Object.entries(information))
    files.set(`${release}.dist-info/${name}`, Buffer.from(`${lines.join('\n')}\n`))

  const record = `${release}.dist-info/RECORD`
  const rows = [...files].map(([name, bytes]) => [
    name,
    `sha256=${createHash('sha256').update(bytes).digest('base64url')}`,
    bytes.length,
  ])
  files.set(record, Buffer.from(Papa.unparse([...rows, [record, '', '']])))

  /** @type {Uint8Array[]} */
  const pieces = []
  const zip = new Zip((error, piece) => {
    if (error) throw error
    pieces.push(piece)
  })
  for (const [name, bytes] of files) {
    const member = Object.assign(new Member(name), { attrs: (name === executable ? 0o100755 : 0o100644) * 2 ** 16 })
    zip.add(member)
    member.push(bytes, true)
  }
  zip.end()
  return { name: `${release}-${tag}.whl`, bytes: Buffer.concat(pieces) }
}
