import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdtemp, readdir, readFile, rm, stat } from 'node:fs/promises'
import { homedir, tmpdir } from 'node:os'
import path from 'node:path'
import { unescape } from 'node:querystring'
import { text } from 'node:stream/consumers'
import { isFolder } from '../../runtime/paths.js'
import { MOST_LISTED, type Listing } from '../calls/machine.js'
import { CLI } from '../cli-path.js'
import type { ServiceContext } from '../context.js'
import type { HandlersOf } from '../contract.js'
import { refusal } from '../dispatch.js'

const byName = new Intl.Collator('en', { numeric: true }).compare

/** A relative path starts from home too, as it does for scp. */
function fromHome(location: string): string {
  return path.resolve(homedir(), location.replace(/^\/?~(?=\/|$)/, '.'))
}

async function list(typed: string): Promise<Listing> {
  const location = fromHome(typed)
  const isWhole = /(^~|\/)$/.test(typed)
  // Resolving would take away a lone dot, which is how a hidden name begins.
  const start = isWhole ? '' : path.basename(typed)
  const folder = isWhole ? location : fromHome(path.dirname(typed))
  const matching = (
    await readdir(folder, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return []
      throw error
    })
  ).filter(({ name }) => name.startsWith(start) && (start !== '' || !name.startsWith('.')))
  // Links are followed only once the list is cut: a dataset may be a million of them.
  matching.sort((a, b) => Number(a.isFile()) - Number(b.isFile()) || byName(a.name, b.name))
  const omitted = matching.splice(MOST_LISTED).length
  const entries = await Promise.all(
    matching.map(async ({ name }) => ({ name, isFolder: await isFolder(path.join(folder, name)) })),
  )
  const stats = await stat(location).catch(() => undefined)
  const found = stats && (stats.isDirectory() ? 'folder' : 'file')
  return { path: location, found, folder, entries, omitted }
}

export function machineHandlers({ onClose }: ServiceContext): HandlersOf<'machine'> {
  const drafts = new Set<string>()
  const discard = (draft: string): Promise<void> => rm(path.dirname(draft), { recursive: true, force: true })
  onClose(async () => void (await Promise.all([...drafts].map(discard))))
  return {
    'machine.ping': () => undefined,
    'machine.locate'(location) {
      // An address may be escaped as a URL is, and a file's name may have "%20" in it.
      const [asWritten, unescaped] = [location, unescape(location)].map(fromHome)
      return existsSync(asWritten) || !existsSync(unescaped.replace(/(?<=\.py):.*/i, '')) ? asWritten : unescaped
    },
    'machine.list': list,
    async 'machine.draft'() {
      const draft = path.join(await mkdtemp(path.join(tmpdir(), 'batchscope-')), 'draft')
      drafts.add(draft)
      return draft
    },
    'machine.takeDraft'(draft) {
      if (!drafts.delete(draft)) throw refusal(`${draft} is no draft.`)
      return readFile(draft).finally(() => discard(draft))
    },
    async 'machine.inspect'(args, { signal }) {
      const child = spawn(process.execPath, [CLI, 'inspect', ...args], { signal, stdio: ['ignore', 'pipe', 'pipe'] })
      const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
      return { status: child.exitCode ?? 1, stdout, stderr }
    },
  }
}
