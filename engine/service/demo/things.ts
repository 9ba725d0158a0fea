import { hsl, type Colour, type Point, type Random } from './canvas.js'

interface Part {
  corners: Point[]
  /** It fades from the first to the second, left to right. */
  colours: [Colour, Colour]
}

/** Something to detect, within about one unit of (0, 0). Its parts make up its mask. */
export interface Thing {
  parts: Part[]
  /** In the order of `KEYPOINTS`. */
  keypoints?: Point[]
}

export const KEYPOINTS = ['head', 'body', 'tail', 'left_wing', 'right_wing']
/** Numbered from 1, as COCO does. */
// prettier-ignore
export const SKELETON = [[1, 2], [2, 3], [2, 4], [2, 5]]

function part(hue: number, saturation: number, lightness: number, ...coordinates: number[]): Part {
  const corners = Array.from({ length: coordinates.length / 2 }, (_, at): Point => [
    coordinates[2 * at],
    coordinates[2 * at + 1],
  ])
  return { corners, colours: [hsl(hue, saturation, lightness + 0.06), hsl(hue, saturation, lightness - 0.08)] }
}

function balloon(random: Random): Thing {
  const hue = random(0, 360)
  // Half the envelope's width at each height: round above, and tapering below.
  const profile = Array.from({ length: 13 }, (_, at): Point => {
    const angle = (at / 12) * 0.72 * Math.PI
    return [0.7 * Math.sin(angle), -0.3 - 0.7 * Math.cos(angle)]
  }).concat([[0.15, 0.64]])
  const stripe = (share: number): number[] =>
    [...profile.map(([x, y]) => [share * x, y]), ...profile.map(([x, y]) => [-share * x, y]).reverse()].flat()
  return {
    parts: [
      part(
        30,
        0.3,
        0.25,
        -0.15,
        0.62,
        -0.11,
        0.62,
        -0.07,
        0.82,
        0.07,
        0.82,
        0.11,
        0.62,
        0.15,
        0.62,
        0.1,
        0.86,
        -0.1,
        0.86,
      ),
      part(28, 0.5, 0.35, -0.13, 0.8, 0.13, 0.8, 0.11, 1, -0.11, 1),
      part(hue, 0.85, 0.52, ...stripe(1)),
      part(hue + 50, 0.9, 0.84, ...stripe(0.68)),
      part(hue, 0.85, 0.52, ...stripe(0.26)),
    ],
  }
}

function bird(random: Random): Thing {
  const [lift, shade] = [random(-0.6, 0.15), random(0.1, 0.2)]
  const wing = (side: number): Part =>
    part(230, 0.2, shade, 0, -0.12, side * 0.42, lift / 2 - 0.26, side, lift, side * 0.45, lift / 2 + 0.08, 0, 0.2)
  const body = part(
    230,
    0.2,
    shade + 0.04,
    0,
    -0.5,
    0.1,
    -0.32,
    0.12,
    0.05,
    0.06,
    0.3,
    0.2,
    0.58,
    -0.2,
    0.58,
    -0.06,
    0.3,
    -0.12,
    0.05,
    -0.1,
    -0.32,
  )
  // prettier-ignore
  return { parts: [wing(-1), wing(1), body], keypoints: [[0, -0.38], [0, 0], [0, 0.5], [-0.93, lift], [0.93, lift]] }
}

function boat(random: Random): Thing {
  const hue = random(0, 360)
  return {
    parts: [
      part(30, 0.3, 0.25, -0.03, -1, 0.03, -1, 0.03, 0.6, -0.03, 0.6),
      part(45, 0.5, 0.92, 0.03, -0.95, 0.72, 0.42, 0.03, 0.42),
      part(hue, 0.8, 0.68, -0.03, -0.7, -0.03, 0.42, -0.62, 0.42),
      part(hue + 180, 0.55, 0.3, -0.85, 0.55, 0.85, 0.55, 0.58, 0.88, -0.62, 0.88),
    ],
  }
}

function kite(random: Random): Thing {
  const hue = random(0, 360)
  return {
    parts: [
      part(hue, 0.9, 0.55, 0, -1, 0.62, -0.35, 0, 1, -0.62, -0.35),
      part(hue + 140, 0.9, 0.7, 0, -1, 0.62, -0.35, 0, -0.35),
      part(hue + 140, 0.9, 0.7, -0.62, -0.35, 0, -0.35, 0, 1),
    ],
  }
}

/** The classes of the detection demo. `most` is in one scene, `radius` in pixels and `tilt` in radians either way. */
export const THINGS = [
  { name: 'balloon', make: balloon, most: 3, radius: [16, 70], tilt: 0.05, floats: false },
  { name: 'boat', make: boat, most: 2, radius: [16, 56], tilt: 0.1, floats: true },
  { name: 'kite', make: kite, most: 1, radius: [14, 36], tilt: 0.7, floats: false },
  { name: 'bird', make: bird, most: 3, radius: [12, 44], tilt: 0.6, floats: false },
]
