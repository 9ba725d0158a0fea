import { closeSync, openSync, readSync, statSync } from 'node:fs'

/** Looks only at the file's start, and does so at once, because the next call must meet the dataset that opens otherwise. */
export function isWatchReport(file: string): boolean {
  const head = Buffer.alloc(4096)
  try {
    if (!statSync(file).isFile()) return false
    const descriptor = openSync(file, 'r')
    readSync(descriptor, head)
    closeSync(descriptor)
  } catch {
    // Opening it as a dataset says what is wrong.
    return false
  }
  // UTF-16 has a zero beside each of these characters.
  return /"format"\s*:\s*"batchscope-watch"/.test(head.toString('latin1').replaceAll('\0', ''))
}
