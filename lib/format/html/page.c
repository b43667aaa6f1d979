/* What every page begins and ends with. */
#include "format/html/html.h"

/* The colours of the three shares stay distinct with any common colour blindness. */
static const char style[] =
    ":root{color-scheme:light dark;--page:#f4f5f7;--card:#fff;--ink:#1c2330;--soft:#5d6778;"
    "--rule:#e1e4ea;--compute:#2f6fd0;--comm:#e8872b;--idle:#c9ced8;--bad:#b3261e}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#14171c;--card:#1d2128;--ink:#e4e7ec;"
    "--soft:#9aa4b4;--rule:#323843;--compute:#5b94ea;--idle:#4a5261;--bad:#ff8a80}}\n"
    "body{font:14px/1.45 system-ui,sans-serif;background:var(--page);color:var(--ink);"
    "max-width:1120px;margin:0 auto;padding:24px 16px}\n"
    "h1{font-size:22px;margin:0;overflow-wrap:anywhere}h2{font-size:17px;margin:0 0 8px}\n"
    "h3{font-size:14px;margin:18px 0 4px}p{margin:4px 0 8px}a{color:var(--compute)}\n"
    "nav a{margin-right:16px;text-decoration:none;display:inline-block}\n"
    "section,.figures div{background:var(--card);border:1px solid var(--rule);border-radius:8px}\n"
    "section{padding:16px 20px;margin:14px 0}.soft,footer{color:var(--soft)}\n"
    ".figures{display:flex;flex-wrap:wrap;gap:12px;margin:14px 0}\n"
    ".figures div{flex:1 1 130px;padding:10px 16px;color:var(--soft)}\n"
    ".figures b{display:block;font-size:22px;color:var(--ink)}\n"
    "#losses{border-color:var(--bad)}#losses h2{color:var(--bad)}\n"
    ".advice{display:flex;gap:16px;padding:8px 0;border-top:1px solid var(--rule);"
    "overflow-wrap:anywhere}.advice>b{flex:0 0 90px;text-align:right;font-size:16px}\n"
    ".scroll{overflow:auto;max-height:440px}table{border-collapse:collapse;width:100%}\n"
    "#reports .scroll{max-height:none}\n"
    "th,td{padding:4px 8px;text-align:left;border-bottom:1px solid var(--rule)}\n"
    "th{position:sticky;top:0;background:var(--card);white-space:nowrap}\n"
    "th button{all:unset;cursor:pointer;font-weight:600;color:var(--soft)}\n"
    "th button:focus-visible{outline:2px solid var(--compute)}\n"
    "th[aria-sort=descending] button:after{content:' ▾'}\n"
    "th[aria-sort=ascending] button:after{content:' ▴'}\n"
    ".n{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\n"
    ".text{overflow-wrap:anywhere;min-width:110px}tbody tr:hover{background:var(--page)}\n"
    ".share{min-width:70px;background:linear-gradient(to left,#2f6fd038 var(--w),#0000 0)}\n"
    ".stack{display:flex;height:14px;min-width:160px}.stack i{flex:none}\n"
    ".key i{display:inline-block;width:10px;height:10px;margin-right:5px}\n"
    ".key span{margin-right:16px;white-space:nowrap}\n"
    ".s0{fill:var(--compute);background:var(--compute)}\n"
    ".s1{fill:var(--comm);background:var(--comm)}.s2{fill:var(--idle);background:var(--idle)}\n"
    "svg{display:block;width:100%}text{font-size:11px;fill:var(--soft)}\n"
    ".grid{stroke:var(--rule);fill:none}.range{fill:var(--compute);opacity:.3}\n"
    ".line{stroke:var(--compute);stroke-width:1.5;fill:none}\n"
    ".hit{fill:#0000}.hit:hover{fill:#8883}\n"
    ".pair{display:flex;flex-wrap:wrap;gap:24px}.pair>div{flex:1 1 400px;min-width:0}\n"
    "@media print{.scroll{max-height:none}nav{display:none}}\n";

static const char sorting[] =
    "for (const th of document.querySelectorAll('th')) th.onclick = () => {\n"
    "  const isNumber = th.classList.contains('n'), was = th.getAttribute('aria-sort');\n"
    "  const down = was ? was == 'ascending' : isNumber;\n"
    "  for (const other of th.parentNode.cells) other.removeAttribute('aria-sort');\n"
    "  th.setAttribute('aria-sort', down ? 'descending' : 'ascending');\n"
    "  const cell = row => row.cells[th.cellIndex], value = row => cell(row).dataset.v ?? -1;\n"
    "  const order = (a, b) => isNumber ? value(a) - value(b) :\n"
    "    cell(a).textContent.localeCompare(cell(b).textContent, 'en', {numeric: true});\n"
    "  const body = th.closest('table').tBodies[0];\n"
    "  body.append(...[...body.rows].sort((a, b) => down ? order(b, a) : order(a, b)));\n"
    "};\n";

void page_begin(struct buffer *out, const struct text *title)
{
    html_fill(out,
              "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
              "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
              "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
              "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
              "<title>{x}</title>\n<style>\n{s}</style></head><body>\n<h1>{x}</h1>\n",
              title, style, title);
}

void page_end(struct buffer *out)
{
    html_fill(out,
              "<footer>Made by profpipe " PROFPIPE_VERSION ". Click a heading to sort, and point "
              "at a chart for its figures.</footer>\n<script>\n{s}</script></body></html>\n",
              sorting);
}
