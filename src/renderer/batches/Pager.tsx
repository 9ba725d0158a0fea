import { ChevronLeft, ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../ui/index.js'

interface PagerProps {
  noun: string
  first: number
  total: number
  perPage: number
  onPage: (first: number) => void
}

export function Pager({ noun, first, total, perPage, onPage }: PagerProps): ReactNode {
  if (total <= perPage) return null
  return (
    <>
      <IconButton
        size="small"
        icon={ChevronLeft}
        label={`Earlier ${noun}`}
        repeats
        isDisabled={first === 0}
        onPress={() => onPage(first - perPage)}
      />
      <IconButton
        size="small"
        icon={ChevronRight}
        label={`Later ${noun}`}
        repeats
        isDisabled={first + perPage >= total}
        onPress={() => onPage(first + perPage)}
      />
    </>
  )
}
