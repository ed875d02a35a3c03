// Whether a label fits. One that does not is left out, since a part of a name can read as another name.

const LABEL_MARGIN = 4;
const labelWidths = new Map();
const labelPen = document.createElement("canvas").getContext("2d");
labelPen.font = `11px ${getComputedStyle(document.body).fontFamily}`;

/** `room` is in pixels. The font is that of the lanes' bars and of the ruler. */
function fits(label, room) {
  if (!labelWidths.has(label)) labelWidths.set(label, labelPen.measureText(label).width);
  return labelWidths.get(label) + 2 * LABEL_MARGIN <= room;
}
