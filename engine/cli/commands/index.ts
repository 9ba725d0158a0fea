import type { CommandDefinition } from '../command.js'
import { openCommand } from './open.js'

export const commands: CommandDefinition[] = [openCommand]
