// Draws the pictures of steps on canvases, from the lists that pictures.c writes.
'use strict';

function readableTime(ns, digits = 4) {
  const [scale, unit] = ns >= 1e9 ? [1e9, 's'] : ns >= 1e6 ? [1e6, 'ms'] : ns >= 1e3 ? [1e3, 'µs'] : [1, 'ns'];
  return `${Number((ns / scale).toPrecision(digits))} ${unit}`;
}

class StepPicture {
  static LABELS = 170; // pixels
  static AXIS = 20;
  static PITCH = 22;
  static SPAN_MIN = 100; // nanoseconds

  constructor(element) {
    this.element = element;
    this.span = Number(element.dataset.span);
    const names = ['(no name)', ...[...element.querySelectorAll('ol li')].map(li => li.textContent)];
    this.lanes = [...element.querySelectorAll('ul li')].map(li => {
      let start = 0;
      const bars = li.dataset.bars.split(' ').filter(Boolean).map(bar => {
        const [offset, duration, name, count = 1, busy = duration] = bar.split(',').map(Number);
        return {start: start += offset, duration, name: names[name], count, busy};
      });
      return {label: li.textContent, kind: li.dataset.kind, bars};
    });
    const add = (tag, properties) => element.appendChild(Object.assign(document.createElement(tag), properties));
    add('button', {textContent: 'Zoom in', onclick: () => this.zoom(0.5, 0.5)});
    add('button', {textContent: 'Zoom out', onclick: () => this.zoom(2, 0.5)});
    add('button', {textContent: 'Show all', onclick: () => this.show(0, this.span)});
    this.range = add('output', {className: 'soft'});
    this.canvas = add('canvas', {role: 'img', ariaLabel: 'Lanes against time'});
    this.tip = add('div', {className: 'tip', hidden: true});
    this.listen();
    this.show(0, this.span);
    addEventListener('resize', () => this.draw());
  }

  get plotWidth() { return Math.max(this.canvas.clientWidth - StepPicture.LABELS, 1); }
  x(ns) { return StepPicture.LABELS + (ns - this.from) / this.length * this.plotWidth; }

  // Where the pointer is, from 0 at the left edge of the plot to 1 at the right edge.
  place(event) {
    const x = event.clientX - this.canvas.getBoundingClientRect().left - StepPicture.LABELS;
    return Math.min(Math.max(x / this.plotWidth, 0), 1);
  }

  limited(length) { return Math.min(Math.max(length, StepPicture.SPAN_MIN), this.span); }

  show(from, length) {
    this.length = this.limited(length);
    this.from = Math.min(Math.max(from, 0), this.span - this.length);
    this.range.value = `${readableTime(this.length)} from ${readableTime(this.from)}`;
    this.draw();
  }

  zoom(factor, place) {
    const length = this.limited(this.length * factor);
    this.show(this.from + (this.length - length) * place, length);
  }

  listen() {
    const canvas = this.canvas;
    let drag = null;
    canvas.addEventListener('wheel', event => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 0.8 : 1.25, this.place(event));
    }, {passive: false});
    canvas.ondblclick = () => this.show(0, this.span);
    canvas.onmouseleave = () => this.tip.hidden = true;
    canvas.onmousedown = event => {
      event.preventDefault();
      drag = {place: this.place(event), from: this.from, moves: event.shiftKey};
    };
    canvas.onmousemove = event => {
      if (!drag) this.describe(event);
      else if (drag.moves) this.show(drag.from + (drag.place - this.place(event)) * this.length, this.length);
      else this.draw([drag.place, this.place(event)]);
    };
    addEventListener('mouseup', event => {
      if (!drag) return;
      const place = this.place(event), part = Math.abs(place - drag.place);
      if (drag.moves || part * this.plotWidth < 4) this.draw();
      else this.show(this.from + Math.min(place, drag.place) * this.length, part * this.length);
      drag = null;
    });
  }

  describe(event) {
    const box = this.canvas.getBoundingClientRect(), outer = this.element.getBoundingClientRect();
    const lane = this.lanes[Math.floor((event.clientY - box.top - StepPicture.AXIS) / StepPicture.PITCH)];
    const ns = this.from + this.place(event) * this.length, pixel = this.length / this.plotWidth;
    const within = slack => lane?.bars.findLast(bar => bar.start - slack <= ns && ns <= bar.start + bar.duration + slack);
    const bar = within(0) ?? within(pixel);
    this.tip.hidden = !bar;
    if (!bar) return;
    const name = lane.kind == 'gap' ? `Cause: ${bar.name}` : bar.name;
    this.tip.textContent = (bar.count > 1 ? `${bar.count} events. The longest:\n` : '') +
      `${name}\n${readableTime(bar.busy)}${bar.count > 1 ? ' in all' : ''}, at ${readableTime(bar.start)}`;
    this.tip.style.top = `${event.clientY - outer.top + 16}px`;
    this.tip.style.left = `${Math.min(event.clientX - outer.left, outer.width - 360)}px`;
  }

  drawAxis(pen, colour, height) {
    const least = this.length / 8, power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find(factor => factor * power >= least);
    for (let i = 0; i <= 8; i++) {
      const ns = (Math.ceil(this.from / step) + i) * step;
      pen.fillStyle = colour('rule');
      pen.fillRect(this.x(ns), 4, 1, height);
      pen.fillStyle = colour('soft');
      const label = readableTime(ns, 12), x = this.x(ns) + 4;
      if (x + pen.measureText(label).width <= this.canvas.clientWidth) pen.fillText(label, x, 9);
    }
  }

  drawLane(pen, colour, lane, y) {
    const {LABELS, PITCH} = StepPicture, right = LABELS + this.plotWidth;
    pen.fillStyle = colour('soft');
    pen.fillText(lane.label, 0, y + PITCH / 2, LABELS - 8);
    const fill = colour(lane.kind == 'gap' ? 'idle' : lane.kind);
    const ink = {gap: colour('ink'), comm: '#111'}[lane.kind] ?? '#fff';
    for (const bar of lane.bars) {
      const x = Math.max(this.x(bar.start), LABELS), width = Math.min(this.x(bar.start + bar.duration), right) - x;
      if (width <= 0) continue;
      pen.fillStyle = fill;
      pen.globalAlpha = Math.min(0.25 + bar.busy / bar.duration, 1);
      pen.fillRect(x, y + 2, width > 4 ? width - 1 : Math.max(width, 0.3), PITCH - 4);
      pen.globalAlpha = 1;
      if (width < 36) continue;
      pen.fillStyle = ink;
      const text = bar.count > 1 ? `${bar.count} events` : bar.name;
      pen.fillText(text.slice(0, (width - 6) / 6), x + 3, y + PITCH / 2, width - 6);
    }
  }

  // `selection` is two places, while the user drags.
  draw(selection) {
    const {LABELS, AXIS, PITCH} = StepPicture, canvas = this.canvas;
    const height = AXIS + PITCH * this.lanes.length, style = getComputedStyle(canvas);
    const colour = name => style.getPropertyValue(`--${name}`);
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '11px system-ui, sans-serif';
    pen.textBaseline = 'middle';
    this.drawAxis(pen, colour, height);
    this.lanes.forEach((lane, i) => this.drawLane(pen, colour, lane, AXIS + PITCH * i));
    if (!selection) return;
    pen.fillStyle = '#8885';
    pen.fillRect(LABELS + selection[0] * this.plotWidth, 0, (selection[1] - selection[0]) * this.plotWidth, height);
  }
}

for (const element of document.querySelectorAll('.picture')) new StepPicture(element);
