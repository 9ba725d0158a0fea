import type { Check } from './check.js'
import { annotations } from './annotations.js'
import { blank } from './blank.js'
import { boxes } from './boxes.js'
import { classes } from './classes.js'
import { clipForms } from './clip-forms.js'
import { clipping } from './clipping.js'
import { colourMode } from './colour-mode.js'
import { conversations } from './conversations.js'
import { duplicates } from './duplicates.js'
import { exifRotation } from './exif-rotation.js'
import { irregular } from './irregular.js'
import { labelConflicts } from './label-conflicts.js'
import { leaks } from './leaks.js'
import { missingValues } from './missing-values.js'
import { mixedMedia } from './mixed-media.js'
import { nonFinite } from './non-finite.js'
import { outliers } from './outliers.js'
import { tokens } from './tokens.js'
import { unreadable } from './unreadable.js'
import { unstackable } from './unstackable.js'
import { wrongExtension } from './wrong-extension.js'

/** Within a severity, findings are reported in this order. */
export const CHECKS: readonly Check[] = [
  unreadable,
  mixedMedia,
  annotations,
  boxes,
  unstackable,
  leaks,
  tokens,
  conversations,
  labelConflicts,
  nonFinite,
  missingValues,
  duplicates,
  blank,
  clipping,
  clipForms,
  classes,
  irregular,
  wrongExtension,
  colourMode,
  exifRotation,
  outliers,
]
