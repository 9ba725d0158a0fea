import { once } from 'node:events'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { createServer, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

/** What ssh would have put to a terminal. A `notice` needs no answer, as when a security key waits for a touch. */
export interface Prompt {
  kind: 'confirm' | 'secret' | 'notice'
  text: string
  /** ssh says that an answer was wrong only by asking again. */
  again: boolean
}

/** Gives undefined to give up. `signal` says that ssh no longer waits. */
export type Asker = (prompt: Prompt, signal: AbortSignal) => Promise<string | undefined>

const SCRIPT =
  '#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec "$BATCHSCOPE_ASKPASS_NODE" "$BATCHSCOPE_ASKPASS" "$0.socket" "$1"\n'

function kindOf(text: string, hint: string): Prompt['kind'] {
  if (hint === 'none') return 'notice'
  return hint === 'confirm' || /\(yes\/no.*\)\?\s*$/.test(text) ? 'confirm' : 'secret'
}

/**
 * Lets an ssh that is started with `env` put its questions to `ask`. They come through a socket in a folder that only
 * this user can enter, so an answer is never in a file, a command line or the environment.
 */
export async function openAskpass(ask: Asker): Promise<{ env: NodeJS.ProcessEnv; close: () => Promise<void> }> {
  const folder = await mkdtemp(path.join(tmpdir(), 'batchscope-'))
  const script = path.join(folder, 'ask')
  await writeFile(script, SCRIPT, { mode: 0o700 })
  const sockets = new Set<Socket>()
  let lastText: string | undefined
  const server = createServer((socket) => {
    const gone = new AbortController()
    sockets.add(socket.on('close', () => gone.abort()))
    createInterface(socket)
      .on('error', () => undefined)
      .once('line', (line) => {
        const [text, hint] = JSON.parse(line) as [string, string]
        const prompt = { kind: kindOf(text, hint), text: text.trim(), again: text === lastText }
        lastText = text
        // With no answer the login is being ended. If the helper ended first, ssh would try an empty password.
        void ask(prompt, gone.signal).then((answer) => answer !== undefined && socket.end(`${answer}\n`))
      })
  })
  await once(server.listen(`${script}.socket`), 'listening')
  return {
    env: {
      SSH_ASKPASS: script,
      SSH_ASKPASS_REQUIRE: 'force',
      // OpenSSH before 8.4 asks only where this is set.
      DISPLAY: process.env.DISPLAY ?? 'none',
      BATCHSCOPE_ASKPASS_NODE: process.execPath,
      BATCHSCOPE_ASKPASS: fileURLToPath(new URL('./askpass-helper.js', import.meta.url)),
    },
    async close() {
      for (const socket of sockets) socket.destroy()
      server.close()
      await rm(folder, { recursive: true, force: true })
    },
  }
}
