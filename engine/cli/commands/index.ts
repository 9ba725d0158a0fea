import type { CommandDefinition } from '../command.js'
import { exportCommand } from './export.js'
import { openCommand } from './open.js'
import { serveCommand } from './serve.js'

export const commands: CommandDefinition[] = [exportCommand, serveCommand, openCommand]
