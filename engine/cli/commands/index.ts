import type { CommandDefinition } from '../command.js'

export const commands: CommandDefinition[] = []
