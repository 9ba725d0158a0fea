import type { Answer, OpenQuestion, Question } from '../preload/questions.js'
import type { MainWindow } from './window.js'

/** The questions that the page is to put to the user. It shows the latest, and can answer only what is being asked. */
export class PageQuestions {
  private readonly open = new Map<OpenQuestion, (answer?: Answer) => void>()
  private lastId = 0

  constructor(private readonly window: MainWindow) {}

  get latest(): OpenQuestion | undefined {
    return [...this.open.keys()].at(-1)
  }

  /** Undefined if the user cancels it, or `signal` takes it back. */
  async ask(question: Question, signal?: AbortSignal): Promise<Answer | undefined> {
    const asked = { ...question, id: ++this.lastId }
    const answer = new Promise<Answer | undefined>((resolve) => this.open.set(asked, resolve))
    signal?.addEventListener('abort', () => this.answer(asked.id))
    this.show()
    return answer
  }

  answer(id: number, answer?: Answer): void {
    for (const [question, settle] of this.open) if (question.id === id && this.open.delete(question)) settle(answer)
    this.show()
  }

  cancelAll(): void {
    for (const { id } of this.open.keys()) this.answer(id)
  }

  private show(): void {
    this.window.send({ kind: 'question', question: this.latest })
  }
}
