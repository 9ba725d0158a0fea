import { unwatchFile, watchFile } from 'node:fs'

/** Follows one file at a time. It polls, which unlike the system's events outlasts an editor's rename and works on NFS. */
export class FileWatch {
  private file?: string

  constructor(private readonly onChange: () => void) {}

  follow(file: string | undefined): void {
    if (file === this.file) return
    if (this.file !== undefined) unwatchFile(this.file, this.onChange)
    this.file = file
    if (file !== undefined) watchFile(file, { interval: 1000, persistent: false }, this.onChange)
  }
}
