import { create } from 'zustand'
import type { ViewName } from '../../preload/messages.js'

interface Layout {
  view: ViewName
  /** A view is made on its first visit and then kept, so that its work goes on behind the others. */
  visited: ViewName[]
  sidebarOpen: boolean
  panelOpen: boolean
  shortcutsOpen: boolean
  urlOpen: boolean
  /** Present while the JSON editor is open. It applies the text, and says whether it could. */
  applyEditor?: () => boolean
}

export const useLayout = create<Layout>(() => ({
  view: 'Browse',
  visited: ['Browse'],
  sidebarOpen: true,
  panelOpen: true,
  shortcutsOpen: false,
  urlOpen: false,
}))

export function showView(view: ViewName): void {
  useLayout.setState(({ visited }) => ({ view, visited: visited.includes(view) ? visited : [...visited, view] }))
}

export function useViewActive(name: ViewName): boolean {
  return useLayout(({ view }) => view === name)
}

export function toggle(part: 'sidebarOpen' | 'panelOpen' | 'shortcutsOpen' | 'urlOpen'): void {
  useLayout.setState((layout) => ({ [part]: !layout[part] }))
}
