// Zooms the flame graph that details/flame.c draws. Names are set as text, and never become markup.
'use strict';

function makeFlameZoom(svg) {
  const LETTER_WIDTH = 6.6, LEAST_LETTERS = 4, width = svg.viewBox.baseVal.width;
  const frames = [...svg.querySelectorAll('g')].map(group => {
    const [from, length] = group.dataset.span.split(',').map(Number), rect = group.querySelector('rect');
    const tip = group.querySelector('title').textContent, y = rect.y.baseVal.value;
    const label = group.querySelector('text') ?? group.appendChild(document.createElementNS(svg.namespaceURI, 'text'));
    label.setAttribute('y', y + 13);
    return {group, rect, label, y, from, to: from + length, name: [...tip.slice(0, tip.lastIndexOf(': '))]};
  });
  const back = Object.assign(document.createElement('button'), {textContent: 'Show all', disabled: true});

  // The callers of the chosen frame stay above it, and lead back.
  function show(chosen) {
    const place = ns => width * Math.min(Math.max((ns - chosen.from) / (chosen.to - chosen.from), 0), 1);
    for (const {group, rect, label, y, from, to, name} of frames) {
      const x = place(from), size = place(to) - x, letters = Math.floor(size / LETTER_WIDTH);
      group.style.display = size > 0 ? '' : 'none';
      group.classList.toggle('caller', y < chosen.y);
      rect.setAttribute('x', x);
      rect.setAttribute('width', Math.max(size - 0.6, 0.4));
      label.setAttribute('x', x + 3);
      label.textContent = letters < LEAST_LETTERS ? '' :
        name.slice(0, letters - 2).join('') + (name.length > letters - 2 ? '…' : '');
    }
    back.disabled = chosen == frames[0];
  }

  for (const frame of frames) frame.group.onclick = () => show(frame);
  back.onclick = () => show(frames[0]);
  svg.before(back, Object.assign(document.createElement('span'),
    {className: 'soft hint', textContent: 'Click a frame to zoom in, or one above it to go back.'}));
}

for (const svg of document.querySelectorAll('#flame svg')) makeFlameZoom(svg);
