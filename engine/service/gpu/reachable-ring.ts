import { spawn, type ChildProcess } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { constants, openSync, rmSync } from 'node:fs'
import path from 'node:path'
import { RingFile, ringFolder } from '../../runtime/ring-file.js'

/** libuv's UV_FS_O_TEMPORARY: Windows deletes the file with its last handle, however the processes end. */
const DELETE_ON_CLOSE = 0x40

/** A renderer inherits no descriptor, so it needs a path, and needs it again after a crash. */
export interface ReachableRing {
  ring: RingFile
  path: string
}

/** A ring whose name is removed by a shell that waits for this process's end of a pipe to close. */
class WatchedRing extends RingFile {
  private readonly watcher: ChildProcess

  constructor(private readonly file: string) {
    super(openSync(file, 'wx+', 0o600))
    // In a session of its own, it outlives a kill of the app's whole process group.
    this.watcher = spawn('/bin/sh', ['-c', 'read line; rm -f -- "$0"', file], {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    })
    this.watcher.on('error', () => undefined).unref()
  }

  override close(): void {
    super.close()
    rmSync(this.file, { force: true })
    this.watcher.stdin?.destroy()
  }
}

/** A ring that only this user can open, and that neither an exit nor a kill leaves behind. */
export function createReachableRing(expectedBytes: number, platform = process.platform): ReachableRing {
  if (platform === 'linux') {
    const ring = RingFile.create(expectedBytes)
    return { ring, path: `/proc/${process.pid}/fd/${ring.fd}` }
  }
  const file = path.join(ringFolder(expectedBytes), `batchscope-ring-${randomUUID()}`)
  if (platform !== 'win32') return { ring: new WatchedRing(file), path: file }
  const { O_CREAT, O_EXCL, O_RDWR } = constants
  return { ring: new RingFile(openSync(file, O_CREAT | O_EXCL | O_RDWR | DELETE_ON_CLOSE)), path: file }
}
