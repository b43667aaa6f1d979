/* What every page begins and ends with. */
#include "format/html/embedded.h"
#include "format/html/html.h"

void page_begin(struct buffer *out, const struct text *title)
{
    html_fill(out,
              "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
              "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
              "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
              "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
              "<title>{x}</title>\n<style>\n{s}</style></head><body>\n<h1>{x}</h1>\n",
              title, embedded_css, title);
}

void page_end(struct buffer *out)
{
    html_fill(out,
              "<footer>Made by profpipe " PROFPIPE_VERSION ". Click a heading to sort, and point "
              "at a chart for its figures.</footer>\n<script>\n{s}</script></body></html>\n",
              embedded_js);
}
