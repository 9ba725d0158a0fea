import { fileURLToPath } from 'node:url'

/** The script behind this install's `batchscope` command. */
export const CLI = fileURLToPath(new URL('../cli/main.js', import.meta.url))
