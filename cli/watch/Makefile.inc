DEPENDENCY_CFLAGS += $(NCURSES_CFLAGS)
cli_perfc_LDADD += $(NCURSES_LIBS)
cli_perfc_SOURCES += \
	cli/watch/follower.c \
	cli/watch/follower.h \
	cli/watch/interval.c \
	cli/watch/interval.h \
	cli/watch/panel.c \
	cli/watch/panel.h \
	cli/watch/roster.c \
	cli/watch/roster.h \
	cli/watch/screen.c \
	cli/watch/screen.h
