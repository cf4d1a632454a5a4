/* The files that the HTML report is made of, each ending in NUL. */
#pragma once

extern const unsigned char perfc_html_page[], perfc_html_style[], perfc_html_script[], perfc_html_licence[];
