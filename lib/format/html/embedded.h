/* The Makefile joins the .css files of this folder into one string, and the .js files into another.
 */
#ifndef FORMAT_HTML_EMBEDDED_H
#define FORMAT_HTML_EMBEDDED_H

extern const char embedded_css[], embedded_js[];

#endif
