import type { DecodeConfig } from '../../dataset/options.js'
import type { Field, RawValue } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault } from '../../errors/errors.js'
import { planar } from '../../hosted/pictures.js'
import { decodePicture } from '../../media/decode.js'
import { configuredField } from '../../media/field.js'
import { Tensor } from '../../tensor/tensor.js'
import { cornersIn, sizeOfBox } from '../objects/object-fields.js'
import { distributionOf } from './distribution.js'
import { ElementTally } from './element-tally.js'
import { hasElements, measuresOf } from '../measure/field-measures.js'
import { emptyColumn, setValue, type MeasureColumn } from '../query/measure-column.js'
import { measureValue } from '../measure/measure-value.js'
import type { Distribution, FieldStatistics } from './statistics-types.js'
import { isMissing } from '../preview/value-text.js'

const MOST_CATEGORIES = 50
const LONGEST_CATEGORY = 100

/** Gathers one field's statistics, sample by sample and in any order. */
export class FieldTally {
  readonly columns: MeasureColumn[]
  private readonly elements?: ElementTally
  /** Dropped once the text proves too varied to be a category. */
  private categories?: Map<string, number>
  private readonly sizes: number[] = []
  private readonly counts = { seen: 0, missing: 0, unreadable: 0, nonFinite: 0 }

  constructor(
    private readonly field: Field,
    length: number,
    private readonly decode: DecodeConfig,
  ) {
    this.columns = measuresOf(field).map((measure) => emptyColumn(field.name, measure, length))
    if (hasElements(field) && !field.objects) this.elements = new ElementTally(configuredField(field, decode))
    if (field.kind === 'text') this.categories = new Map()
  }

  add(index: number, value: RawValue | BatchscopeError): void {
    this.counts.seen++
    if (value instanceof BatchscopeError) this.counts.unreadable++
    else if (isMissing(value)) this.counts.missing++
    else {
      try {
        this.addValue(index, value)
      } catch (error) {
        rethrowUnlessSampleFault(error)
        this.counts.unreadable++
      }
    }
  }

  summary(): FieldStatistics {
    const { field, counts, columns, elements, categories } = this
    const parts = elements?.distribution() ?? this.sizeDistribution()
    const distributions = field.kind === 'label' ? [] : [...columns.map(distributionOf), parts]
    return {
      field: field.name,
      ...counts,
      nonFinite: counts.nonFinite + (elements?.nonFinite ?? 0),
      distributions: distributions.filter((distribution) => distribution !== undefined),
      channels: elements?.channelStatistics(),
      categories:
        categories && Array.from(categories, ([text, count]) => ({ text, count })).sort((a, b) => b.count - a.count),
    }
  }

  private sizeDistribution(): Distribution | undefined {
    const sizes = distributionOf({ field: this.field.name, measure: 'value', values: Float64Array.from(this.sizes) })
    return sizes && { ...sizes, measure: 'size' }
  }

  private addValue(index: number, value: RawValue): void {
    const measured = measureValue(value, this.field, this.decode)
    for (const column of this.columns) setValue(column, index, measured[column.measure])
    if (value === Infinity || value === -Infinity) this.counts.nonFinite++
    if (this.categories && typeof value === 'string') {
      this.categories.set(value, (this.categories.get(value) ?? 0) + 1)
      if (this.categories.size > MOST_CATEGORIES || value.length > LONGEST_CATEGORY) this.categories = undefined
    }
    if (this.field.objects?.holds === 'boxes')
      for (const box of cornersIn(value, this.field)) this.sizes.push(sizeOfBox(box))
    if (!this.elements) return
    const decoded = decodePicture(value, this.field, this.decode)
    if (decoded instanceof Tensor) this.elements.add(this.field.view ? planar(decoded, this.field) : decoded)
  }
}
