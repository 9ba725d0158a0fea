export interface Notice {
  tone: 'info' | 'success' | 'warning' | 'danger'
  /** The first line is shown as the title. */
  message: string
}
