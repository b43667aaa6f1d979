// Sorts and filters the tables. Names are read from the page as text, and never become markup.
'use strict';

function sortByColumn(heading) {
  const isNumber = heading.classList.contains('n'), was = heading.getAttribute('aria-sort');
  const down = was ? was == 'ascending' : isNumber;
  for (const other of heading.parentNode.cells) other.removeAttribute('aria-sort');
  heading.setAttribute('aria-sort', down ? 'descending' : 'ascending');
  const cell = row => row.cells[heading.cellIndex], value = row => cell(row).dataset.v ?? -1;
  const order = (a, b) => isNumber ? value(a) - value(b) :
    cell(a).textContent.localeCompare(cell(b).textContent, 'en', {numeric: true});
  const body = heading.closest('table').tBodies[0];
  body.append(...[...body.rows].sort((a, b) => down ? order(b, a) : order(a, b)));
}

// A row stays if it has every word of the filter.
function addFilter(table) {
  const rows = [...table.tBodies[0].rows];
  const input = Object.assign(document.createElement('input'),
    {type: 'search', className: 'filter', placeholder: 'Filter rows', ariaLabel: 'Filter rows'});
  const count = Object.assign(document.createElement('span'), {className: 'soft'});
  input.oninput = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = [...row.cells].map(cell => cell.textContent).join(' ').toLowerCase();
      row.hidden = !words.every(word => text.includes(word));
    }
    const shown = rows.filter(row => !row.hidden).length;
    count.textContent = input.value ? `${shown} of ${rows.length} rows` : '';
  };
  table.parentNode.before(input, count);
}

const FILTER_ROWS_MIN = 12;
for (const heading of document.querySelectorAll('th')) heading.onclick = () => sortByColumn(heading);
for (const table of document.querySelectorAll('.scroll > table')) {
  if (table.tBodies[0].rows.length >= FILTER_ROWS_MIN) addFilter(table);
}
