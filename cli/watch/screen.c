#include "cli/watch/screen.h"

#include <curses.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "counters/base/file.h"

constexpr int ESCAPE = 27;
constexpr int ESCAPE_DELAY_MS = 50;

static SCREEN *screen;

bool
perfc_screen_open (GError **error)
{
    if (!isatty (STDIN_FILENO) || !isatty (STDOUT_FILENO))
        return perfc_fail (error, PERFC_ERROR_USAGE,
                           "top needs a terminal; for a file or a pipe, use \"perfc stat\"");
    if (!(screen = newterm (nullptr, stdout, stdin)))
        return perfc_fail (error, PERFC_ERROR_FAILED,
                           "cannot use this terminal: its type, in TERM, is unknown");
    cbreak ();
    noecho ();
    curs_set (0);
    keypad (stdscr, TRUE);
    set_escdelay (ESCAPE_DELAY_MS);
    return true;
}

void
perfc_screen_close (void)
{
    endwin ();
    delscreen (screen);
}

int
perfc_screen_width (void)
{
    return COLS;
}

int
perfc_screen_height (void)
{
    return MAX (LINES - 1, 1);
}

/* What is too long runs on into the rows below, so rows are drawn from the top and each is cleared first. */
static void
draw_row (int row, const char *text, attr_t look, int marked_width)
{
    move (row, 0);
    clrtobot ();
    addstr (text);
    mvchgat (row, 0, marked_width, look, 0, nullptr);
}

void
perfc_screen_show (const char *text, int chosen, const char *hints)
{
    g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
    int count = (int) g_strv_length (lines), height = perfc_screen_height ();
    int hidden = MAX (chosen + 2 - height, 0);
    draw_row (0, lines[0], A_REVERSE, -1);
    for (int row = 1; row < height; row++) {
        const char *line = row + hidden < count ? lines[row + hidden] : "";
        const char *gap = strstr (line, "  ");
        if (chosen >= 0)
            draw_row (row, line, row + hidden == chosen + 1 ? A_BOLD | A_UNDERLINE : A_NORMAL, -1);
        else
            draw_row (row, line, A_BOLD, gap ? (int) (gap - line) : 0);
    }
    if (LINES > 1)
        draw_row (height, hints, A_DIM, -1);
    refresh ();
}

static bool
has_hung_up (void)
{
    struct pollfd input = { STDIN_FILENO, 0, 0 };
    return poll (&input, 1, 0) > 0;
}

PerfcKey
perfc_screen_wait (int64_t until_ns)
{
    timeout ((int) MIN (perfc_excess (until_ns, perfc_now_ns ()) / PERFC_MS, G_MAXINT - 1) + 1);
    switch (getch ()) {
    case 'q':
    case 'Q':
        return PERFC_KEY_QUIT;
    case KEY_UP:
    case 'k':
        return PERFC_KEY_UP;
    case KEY_DOWN:
    case 'j':
        return PERFC_KEY_DOWN;
    case KEY_ENTER:
    case '\n':
        return PERFC_KEY_OPEN;
    case ESCAPE:
    case 'l':
        return PERFC_KEY_BACK;
    case 'w':
        return PERFC_KEY_WHOLE_RUN;
    default:
        return has_hung_up () ? PERFC_KEY_QUIT : PERFC_KEY_NONE;
    }
}
