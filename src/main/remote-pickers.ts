import { posix } from 'node:path'
import { saveFileHere, type RemoteService } from '../../engine/service/index.js'
import type { Answer, PickQuestion } from '../preload/questions.js'
import type { Dialogs, FolderWriter, Pickers, SaveRequest, Wanted } from './dialogs.js'
import type { PageQuestions } from './page-questions.js'

/** The page's own picker, for another machine's files. A place on this computer is still chosen only natively. */
export class RemotePickers implements Pickers {
  constructor(
    private readonly remote: RemoteService,
    private readonly questions: PageQuestions,
    private readonly native: Dialogs,
  ) {}

  async chooseExisting({ title, isDataset }: Wanted): Promise<string | undefined> {
    return (await this.pick({ title, wants: isDataset ? 'dataset' : 'file' }))?.text
  }

  async saveAs(request: SaveRequest, write: (file: string) => Promise<void>): Promise<string | undefined> {
    const { title, defaultName, staysThere } = request
    const answer = await this.pick({ title, wants: 'newFile', offersHere: !staysThere }, defaultName)
    if (!answer) return undefined
    if (answer.here && !staysThere) return this.native.saveAs(request, (file) => saveFileHere(this.remote, file, write))
    const { path, found } = await this.remote.call('machine.list', answer.text)
    if (found && !(await this.native.confirm('Replace the file that is there?', this.named(path), 'Replace')))
      return undefined
    await write(path)
    return this.named(path)
  }

  async saveInFolder(title: string, write: FolderWriter, writeHere: FolderWriter): Promise<string | undefined> {
    const answer = await this.pick({ title, wants: 'destination', offersHere: true })
    if (answer?.here) return this.native.saveInFolder(title, writeHere)
    return answer && (await write(answer.text)) ? this.named(answer.text) : undefined
  }

  private named(path: string): string {
    return `${this.remote.link.machine}:${path}`
  }

  /** It starts beside what is open. */
  private async pick(
    question: Pick<PickQuestion, 'title' | 'wants' | 'offersHere'>,
    name = '',
  ): Promise<Answer | undefined> {
    const { path, recent } = await this.remote.call('workspace.state')
    const beside = recent.find((each) => each === path && posix.isAbsolute(each))
    const start = posix.isAbsolute(name) ? name : posix.join(beside ? posix.dirname(beside) : '~', '/', name)
    return this.questions.ask({ ...question, kind: 'pick', machine: this.remote.link.machine, start })
  }
}
