import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { app, protocol } from 'electron'

const SCHEME = 'batchscope'
/** Under `npm run dev` the page comes from Vite's server, which reloads it as it is edited. */
const devServer = app.isPackaged ? undefined : process.env.ELECTRON_RENDERER_URL
export const PAGE_URL = devServer ? `${devServer}/` : `${SCHEME}://app/index.html`

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self' blob: data:",
  'media-src blob:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

const TYPES: Partial<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.woff2': 'font/woff2',
}

/** Must run before the app is ready. Under file://, the policy's 'self' would cover every file on the disk. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }])
}

export function servePage(): void {
  const folder = path.join(import.meta.dirname, '../renderer')
  protocol.handle(SCHEME, async ({ url }) => {
    const name = path.basename(new URL(url).pathname)
    const type = TYPES[path.extname(name)]
    const body = type && (await readFile(path.join(folder, name)).catch(() => undefined))
    if (!body) return new Response(null, { status: 404 })
    return new Response(body, { headers: { 'content-type': type, 'content-security-policy': POLICY } })
  })
}
