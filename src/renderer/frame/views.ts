import { FileOutput, Gauge, HeartPulse, Layers, LayoutGrid, Radar, type LucideIcon } from 'lucide-react'
import type { ComponentType } from 'react'
import type { ViewName } from '../../preload/messages.js'
import { BatchesView } from '../batches/BatchesView.js'
import { BrowseView } from '../browse/BrowseView.js'
import { CodeExport } from '../code/CodeExport.js'
import { CodeTune } from '../code/CodeTune.js'
import { ExportView } from '../export/ExportView.js'
import { HealthView } from '../health/HealthView.js'
import { TuneView } from '../tune/TuneView.js'
import { WatchView } from '../watch/WatchView.js'

interface ViewEntry {
  View: ComponentType
  /** Takes its place for the user's own Python. */
  CodeView?: ComponentType
  Icon: LucideIcon
  usesConfig: boolean
  /** It shows the split chosen in the sidebar, and not the whole dataset. */
  ofSplit?: true
  /** It has nothing to do with the dataset that is open, if any is. */
  standsAlone?: true
}

export const VIEWS: Record<ViewName, ViewEntry> = {
  Browse: { View: BrowseView, Icon: LayoutGrid, usesConfig: false, ofSplit: true },
  Health: { View: HealthView, Icon: HeartPulse, usesConfig: false },
  Batches: { View: BatchesView, Icon: Layers, usesConfig: true, ofSplit: true },
  Tune: { View: TuneView, CodeView: CodeTune, Icon: Gauge, usesConfig: true, ofSplit: true },
  Export: { View: ExportView, CodeView: CodeExport, Icon: FileOutput, usesConfig: true },
  Watch: { View: WatchView, Icon: Radar, usesConfig: false, standsAlone: true },
}
