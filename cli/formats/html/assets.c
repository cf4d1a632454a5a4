#include "cli/formats/html/assets.h"

const unsigned char perfc_html_page[] = {
#embed "page.html" suffix(, )
    0
};

const unsigned char perfc_html_style[] = {
#embed "../../../third_party/uplot/uPlot.min.css" suffix(, )
#embed "page.css" suffix(, )
    0
};

/* They become one script, in this order. */
const unsigned char perfc_html_script[] = {
#embed "../../../third_party/uplot/uPlot.iife.min.js" suffix(, )
#embed "scripts/dom.js" suffix(, )
#embed "scripts/units.js" suffix(, )
#embed "scripts/table.js" suffix(, )
#embed "scripts/time-range.js" suffix(, )
#embed "scripts/chart.js" suffix(, )
#embed "scripts/overview.js" suffix(, )
#embed "scripts/history.js" suffix(, )
#embed "scripts/pauses.js" suffix(, )
#embed "scripts/distribution.js" suffix(, )
#embed "scripts/stacks.js" suffix(, )
#embed "scripts/frame-names.js" suffix(, )
#embed "scripts/flame.js" suffix(, )
#embed "scripts/filters.js" suffix(, )
#embed "scripts/profile-section.js" suffix(, )
#embed "scripts/profiles.js" suffix(, )
#embed "scripts/passes.js" suffix(, )
#embed "scripts/details.js" suffix(, )
#embed "scripts/heap.js" suffix(, )
#embed "scripts/diff.js" suffix(, )
#embed "scripts/main.js" suffix(, )
    0
};

const unsigned char perfc_html_licence[] = {
#embed "../../../third_party/uplot/LICENSE" suffix(, )
    0
};
