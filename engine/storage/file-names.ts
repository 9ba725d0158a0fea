import { isUtf8 } from 'node:buffer'

/*
 * A file name need not be UTF-8. As in Python, each stray byte is held as a lone surrogate from U+DC80,
 * so such a file still opens, and sorts where torchvision puts it.
 */
const ESCAPE_BASE = 0xdc00
const ESCAPED_BYTE = /([\udc80-\udcff])/u

export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString()
  let name = ''
  for (let at = 0; at < bytes.length;) {
    const length = [1, 2, 3, 4].find((count) => isUtf8(bytes.subarray(at, at + count)))
    name += length ? bytes.toString('utf8', at, at + length) : String.fromCharCode(ESCAPE_BASE + bytes[at])
    at += length ?? 1
  }
  return name
}

/** The name in a form that `fs` and `Buffer.from` turn back into its original bytes. */
export function encodeName(name: string): string | Buffer {
  if (!ESCAPED_BYTE.test(name)) return name
  const parts = name.split(ESCAPED_BYTE)
  return Buffer.concat(
    parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(part))),
  )
}
